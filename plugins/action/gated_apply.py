from __future__ import annotations

from ..modules import gated_apply
from ..plugin_utils.in_process import action_for

ActionModule = action_for(gated_apply)
