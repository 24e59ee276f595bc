"""Turns the options that several modules share into what they name."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.data import Object
from ..core.manifests.reader import read_manifests
from ..core.objects import Manifest
from ..core.waivers.register import Waivers
from ..core.waivers.waiver import read_waivers


def given_manifests(params: Object, inline: str, paths: str) -> Iterator[Manifest]:
    return read_manifests(params[inline], params[paths], Path(params["root"]), inline)


def given_resources(params: Object) -> Iterator[Manifest]:
    return given_manifests(params, "resources", "resource_paths")


def given_waivers(params: Object, *checks: str) -> Waivers:
    """`checks` are those that the task makes: a waiver for any other is not unused just because it is idle here."""
    return Waivers(read_waivers(params["waivers"], params["waiver_paths"], Path(params["root"])), checks)
