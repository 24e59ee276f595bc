"""Builds a kustomization with `kustomize`, or else with `kubectl kustomize`."""

from __future__ import annotations

import json
import re
import shutil

from ...base.errors import InputError
from ...base.objects import Manifest, Source
from ...base.options import named
from ...base.sharing import shared_in_step
from ..rendered import rendered_manifests
from ..renderer import fit_to_show, run_renderer
from ..warnings import warn
from .inputs import BuildInputs
from .kustomization import Kustomization
from .places import Places

_DUMP = re.compile(r" with config: `\n.*?\n`|: node contents:.*|(?<=at the same time)\n.*", re.DOTALL)
_QUOTED_PATCH = re.compile(r'\[patch: ("(?:[^"\\]|\\.)*")\]')


def build(
    kustomization: Kustomization, seconds: float, problems: list[str], *, sops: bool = False, unrestricted: bool = False
) -> list[Manifest]:
    """With `sops`, ciphertext is no problem. If it is `unrestricted`, it may use files outside its folder."""
    inputs = BuildInputs(kustomization, sops=sops)
    flags = ["--load-restrictor=LoadRestrictionsNone"] if unrestricted else []
    text = shared_in_step(
        ("kustomize", str(kustomization.folder), inputs.files, flags),
        lambda: _printed(kustomization, inputs, flags, seconds),
    )
    if not text.strip():
        warn("empty-file", "builds no objects", Source(kustomization.file))
    built = rendered_manifests(text, kustomization.file, inputs.vaulted, problems, sops=sops)
    places = Places(kustomization, inputs.objects_in)
    return [manifest._replace(origin=places.of(manifest)) for manifest in built]


def _printed(kustomization: Kustomization, inputs: BuildInputs, flags: list[str], seconds: float) -> str:
    with inputs.staged() as top:
        try:
            output = run_renderer([*_command(), *flags, f"{top}{kustomization.folder}"], seconds)
        except InputError as error:
            raise InputError(f"{kustomization.file}: {error}") from None
    if output.failed:
        said = fit_to_show(_without_dumps(output.complaint.replace(top, ""), inputs), list(inputs.quotable()))
        hint = ""
        if "--enable-helm" in said:
            hint = f"; helmCharts is not supported, so list the chart under {named('charts')}"
        raise InputError(f"{kustomization.file}: kustomize cannot build it: {said}{hint}")
    return output.text


def _without_dumps(complaint: str, inputs: BuildInputs) -> str:
    """kustomize quotes a patch in full, and does not say where it stands."""
    places = {json.dumps(text.strip(), ensure_ascii=False): place for place, text in inputs.inline_patches()}
    return _QUOTED_PATCH.sub(lambda quoted: f"[{places.get(quoted[1], 'an inline patch')}]", _DUMP.sub("", complaint))


def _command() -> list[str]:
    for program, verb in (("kustomize", "build"), ("kubectl", "kustomize")):
        if found := shutil.which(program):
            return [found, verb]
    raise InputError("is a kustomization, and there is neither kustomize nor kubectl on PATH to build it")
