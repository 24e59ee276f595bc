"""Turns the options that several modules share into what they name."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..cluster.api import Api
from ..cluster.capabilities import served_apis, server_version
from ..cluster.connection import Connection
from ..core.data import Object
from ..core.objects import Manifest
from ..core.waivers.register import Waivers
from ..core.waivers.waiver import read_waivers
from ..engines.helm import Capabilities
from ..engines.renderer import SECONDS
from ..engines.sources import Sources
from .options import ArgumentSpec

SOURCES: ArgumentSpec = {
    "charts": {"type": "list", "elements": "dict", "default": []},
    "exclude": {"type": "list", "elements": "str", "default": []},
    "render_timeout": {"type": "float", "default": SECONDS},
}


def given_manifests(params: Object, inline: str, paths: str) -> Iterator[Manifest]:
    """For a pair of options other than the task's resources. References alone may come from several overlays."""
    seconds = params.get("render_timeout", SECONDS)
    sources = Sources(params[inline], params[paths], root=Path(params["root"]), option=inline, seconds=seconds)
    return sources.read(writing=inline != "references")


def given_resources(
    params: Object, connection: Connection | None = None, inline: str = "resources", paths: str = "resource_paths"
) -> Iterator[Manifest]:
    """The task's own objects, with the options of SOURCES.

    With a connection, they are what that cluster should hold: charts are rendered for it, and a folder of several
    overlays is refused. Without one they are only checked.
    """
    sources = Sources(
        inline=params[inline],
        paths=params[paths],
        charts=params.get("charts", ()),
        exclude=params.get("exclude", ()),
        root=Path(params["root"]),
        namespace=params["namespace"],
        option=inline,
        seconds=params.get("render_timeout", SECONDS),
    )
    if connection:
        return sources.read(writing=True, capabilities=partial(_capabilities, Api(connection)))
    return sources.read(writing=False, capabilities=partial(Capabilities, params.get("kubernetes_version")))


def given_waivers(params: Object, *checks: str) -> Waivers:
    """`checks` are those that the task makes: a waiver for any other is not unused just because it is idle here."""
    return Waivers(read_waivers(params["waivers"], params["waiver_paths"], Path(params["root"])), checks)


def _capabilities(api: Api) -> Capabilities:
    return Capabilities(server_version(api), served_apis(api))
