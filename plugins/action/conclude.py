from __future__ import annotations

from ..modules import conclude
from ..plugin_utils.in_process import action_for

ActionModule = action_for(conclude)
