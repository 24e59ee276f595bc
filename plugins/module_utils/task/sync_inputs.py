"""Turns the Config Sync options into what they name."""

from __future__ import annotations

from itertools import chain
from pathlib import Path

from ..config_sync.render import read_syncs
from ..config_sync.sync import Sync
from ..core.data import Object
from ..core.errors import InputError, refuse
from ..core.manifests.reader import read_manifests
from ..core.objects import Manifest
from ..core.schema import map_of, word
from .inputs import given_manifests


def given_syncs(params: Object) -> list[Sync]:
    lone = read_manifests([params["sync"]], option="sync")
    return read_syncs(chain(lone, given_manifests(params, "syncs", "sync_paths")), params["namespace"])


def given_templates(params: Object) -> dict[str, Manifest]:
    refuse(map_of(word)(params["templates"], "templates"))
    templates = {}
    for name, path in params["templates"].items():
        found = list(read_manifests(paths=[path], root=Path(params["root"])))
        if len(found) != 1:
            raise InputError(f"templates.{name}: {path} must hold one Deployment, and has {len(found)} objects")
        templates[name] = found[0]
    return templates
