from __future__ import annotations

from ..modules import hsts_evaluate
from ..plugin_utils.in_process import action_for

ActionModule = action_for(hsts_evaluate)
