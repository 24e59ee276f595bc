from __future__ import annotations

from ..plugin_utils.roles.steps import RoleStep


class ActionModule(RoleStep):
    pass
