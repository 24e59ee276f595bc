from __future__ import annotations

from ..modules import spod_info
from ..plugin_utils.in_process import action_for

ActionModule = action_for(spod_info)
