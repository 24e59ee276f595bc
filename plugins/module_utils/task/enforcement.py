"""The options that say how policies are to be enforced in a cluster."""

from __future__ import annotations

from pathlib import Path

from ..core.data import Object
from ..core.waivers.register import Waivers
from ..core.waivers.waiver import read_waivers
from ..policy.compile.output import ACTIONS, TARGETS, Settings
from .options import ArgumentSpec

ENFORCEMENT: ArgumentSpec = {
    "target": {"type": "str", "required": True, "choices": list(TARGETS)},
    "action": {"type": "str", "choices": list(ACTIONS)},
    "accept_unsupported": {"type": "bool", "default": False},
    "exempt_namespaces": {"type": "list", "elements": "str", "default": []},
    "set_name": {"type": "str", "default": Settings.set_name},
}


def given_settings(params: Object) -> Settings:
    waivers = read_waivers(params["waivers"], params["waiver_paths"], Path(params["root"]))
    return Settings(
        target=params["target"],
        action=params["action"] or ("Warn" if params["target"] == "vap" else "Deny"),
        exempt_namespaces=params["exempt_namespaces"],
        set_name=params["set_name"],
        # They go to the cluster, where objects that no task sees will need them.
        waivers=Waivers(waivers, report_unused=False),
    )
