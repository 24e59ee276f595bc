from __future__ import annotations

from ..modules import policy_fix
from ..plugin_utils.in_process import action_for

ActionModule = action_for(policy_fix)
