"""Renders the server config that some options name."""

from __future__ import annotations

from pathlib import Path

from ...core.data import Object, plain
from ...core.errors import refuse
from ...core.objects import Source
from ...core.schema import object_name, record
from ...core.waivers.register import Waivers
from ...core.waivers.waiver import Waiver
from ...openshift.server.config import ServerConfig, configure
from ...openshift.server.defaults import Setting
from ...openshift.server.tls import read_profile
from .delivery import FOLDER
from .machine import MACHINE
from .source import read_config

_SETTING = record({"directory": FOLDER, "server_name": object_name, "lease_namespace": object_name}, closed=False)


def render_config(options: Object) -> tuple[ServerConfig, Source | None]:
    given, source = read_config(options["config"], options["config_path"], Path(options["root"]))
    refuse(_SETTING(options, ""))
    setting = Setting(
        kind=options["kind"],
        directory=options["directory"],
        name=options["server_name"] or "",
        namespace=options["lease_namespace"] or "",
        single_node=options["single_node"],
        profile=read_profile(plain(options["tls_profile"])) if options["tls_profile"] else None,
    )
    return configure(given, setting, None if options["cis"] == "ignore" else options["cis"], source), source


def server_waivers(waivers: list[Waiver]) -> Waivers:
    """One that names only machines is not unused just because no machine is checked here."""
    ours = [waiver for waiver in waivers if any(resource.kind != MACHINE for resource in waiver.resources)]
    return Waivers(ours, ("server-config", "cis"))
