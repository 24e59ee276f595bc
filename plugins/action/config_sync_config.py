from __future__ import annotations

from ..modules import config_sync_config
from ..plugin_utils.in_process import action_for

ActionModule = action_for(config_sync_config)
