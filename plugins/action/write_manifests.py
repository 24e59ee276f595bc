from __future__ import annotations

from ..modules import write_manifests
from ..plugin_utils.in_process import action_for

ActionModule = action_for(write_manifests)
