"""Turns the policy options into policies, and the engines that they run on."""

from __future__ import annotations

from pathlib import Path

from ..core.data import Object
from ..core.errors import refuse
from ..engines import cue, web
from ..policy.loader import load_policies
from ..policy.model import Policy
from ..policy.request import Engines
from ..schema.built_in import parse_version
from .inputs import given_manifests
from .options import ArgumentSpec

ENGINES: ArgumentSpec = {
    "http_allow": {"type": "list", "elements": "str", "default": []},
    "http_timeout": {"type": "float", "default": web.SECONDS},
    "cue_timeout": {"type": "float", "default": cue.SECONDS},
    "kubernetes_version": {"type": "str"},
}

_LONGEST_SECONDS = 3600


def given_engines(params: Object) -> Engines:
    refuse(
        f"{name}: must be more than 0 and at most {_LONGEST_SECONDS} seconds"
        for name in ("cue_timeout", "http_timeout")
        if not 0 < params[name] <= _LONGEST_SECONDS
    )
    fetch = web.Web(params["http_allow"], params["http_timeout"]).fetch
    return Engines(cue.Cue(params["cue_timeout"]), fetch, parse_version(params.get("kubernetes_version")))


def given_policies(params: Object, engines: Engines, *, required: bool = True) -> list[Policy]:
    manifests = given_manifests(params, "policies", "policy_paths")
    return load_policies(manifests, engines.cue, required=required, root=Path(params["root"]))
