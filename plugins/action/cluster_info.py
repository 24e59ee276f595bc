from __future__ import annotations

from ..modules import cluster_info
from ..plugin_utils.in_process import action_for

ActionModule = action_for(cluster_info)
