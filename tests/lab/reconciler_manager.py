"""Plays Config Sync's reconciler-manager, which cannot run here, as far as it writes to a sync.

It shares no code with the collection. A test holds it to a recording of the real one.
"""

import base64
import hashlib
import json
import re
from fractions import Fraction

MANAGER = "configsync.gke.io/reconciler-manager"

_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DECIMAL = {"G": 10**9, "M": 10**6, "k": 10**3, "": 1, "m": Fraction(1, 1000)}
_BINARY = {"Gi": 2**30, "Mi": 2**20, "Ki": 2**10, "": 1}
_AMOUNTS = ("cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit")
_POINTERS = ("enableShellInRendering", "gitSyncDepth", "logLevel", "values")
"""Go keeps these even when they are false or 0."""


def reconcile(lab, *syncs):
    """Add the finalizer with an Update of the whole typed object, which respells the spec."""
    names = {(one["kind"], one["metadata"]["namespace"], one["metadata"]["name"]) for one in syncs}
    live = lab.get("rootsyncs.v1beta1.configsync.gke.io,reposyncs.v1beta1.configsync.gke.io", "-A")["items"]
    updated = [
        _updated(one) for one in live if (one["kind"], one["metadata"]["namespace"], one["metadata"]["name"]) in names
    ]
    lab.kubectl("replace", "--validate=false", f"--field-manager={MANAGER}", "-f-", objects=updated)


def _updated(sync):
    metadata = sync["metadata"]
    digest = hashlib.sha256(json.dumps([metadata["name"], metadata["namespace"], sync["kind"]]).encode()).digest()
    apply_set = f"applyset-{base64.urlsafe_b64encode(digest).decode().rstrip('=')}-v1"
    metadata.setdefault("labels", {})["applyset.kubernetes.io/id"] = apply_set
    metadata.setdefault("annotations", {})["applyset.kubernetes.io/tooling"] = "configsync.gke.io/v1"
    metadata["finalizers"] = [MANAGER]
    spec = _without_empty_fields(sync["spec"])
    for source in {"git", "oci", "helm"} & spec.keys():
        spec[source]["period"] = _duration(spec[source].get("period", "0s"))
    override = spec.get("override", {})
    for name in {"apiServerTimeout", "reconcileTimeout"} & override.keys():
        override[name] = _duration(override[name])
    for entry in override.get("resources", ()):
        entry.update({name: _quantity(entry.get(name, 0)) for name in _AMOUNTS})
    return {**sync, "spec": spec}


def _without_empty_fields(value):
    if isinstance(value, list):
        return list(map(_without_empty_fields, value))
    if not isinstance(value, dict):
        return value
    return {
        name: field if name in _POINTERS else _without_empty_fields(field)
        for name, field in value.items()
        if field or field == {} or name in _POINTERS
    }


def _duration(text):
    total = sum(int(number) * _SECONDS[unit] for number, unit in re.findall(r"(\d+)([hms])", text))
    hours, minutes, seconds = total // 3600, total // 60 % 60, total % 60
    return f"{hours}h" * (total >= 3600) + f"{minutes}m" * (total >= 60) + f"{seconds}s"


def _quantity(value):
    number, unit = re.fullmatch(r"([\d.]+)(\w*)", str(value)).groups()
    units = _BINARY if unit.endswith("i") else _DECIMAL
    amount = Fraction(number) * units[unit]
    return next(f"{amount / size}{name}" for name, size in units.items() if amount % size == 0) if amount else "0"
