from __future__ import annotations

from ..plugin_utils.in_process import load_the_client
from ..plugin_utils.roles.cluster_run import ClusterRun

load_the_client()


class ActionModule(ClusterRun):
    pass
