from __future__ import annotations

from ..modules import report_publish
from ..plugin_utils.in_process import action_for

ActionModule = action_for(report_publish)
