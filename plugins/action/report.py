from __future__ import annotations

from ..modules import report
from ..plugin_utils.in_process import action_for

ActionModule = action_for(report)
