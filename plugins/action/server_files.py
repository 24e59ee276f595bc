from __future__ import annotations

from ..modules import server_files
from ..plugin_utils.in_process import action_for

ActionModule = action_for(server_files)
