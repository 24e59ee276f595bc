"""Reads what the options of `options.INPUTS` name."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.data import Object
from ..core.manifests.reader import read_manifests
from ..core.objects import Manifest
from ..policy.loader import load_policies
from ..policy.model import PolicySet


def given_policies(params: Object) -> PolicySet:
    return load_policies(_read(params, "policies", "policy_paths"))


def given_resources(params: Object) -> Iterator[Manifest]:
    return _read(params, "resources", "resource_paths")


def _read(params: Object, inline: str, paths: str) -> Iterator[Manifest]:
    return read_manifests(params[inline], params[paths], Path(params["root"]), inline)
