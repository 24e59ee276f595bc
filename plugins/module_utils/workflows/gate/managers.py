"""Tells from a field manager's name whether a person or a controller is behind it. Kubernetes records no more."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...core.data import Object, dig
from .annotations import LAST_APPLIED

_CLIENT_SIDE_APPLY = "kubectl-client-side-apply"
_HAND_TOOLS = re.compile(
    r"(kubectl|oc)([-_.].*)?|k9s|curl|wget|httpie|postmanruntime|mozilla|dashboard|headlamp|(open|free)?lens"
    r"|node-fetch|rancher-ui|openapi-generator|swagger-codegen|python-.*",
    re.IGNORECASE,
)
_CONTROLLERS = re.compile(
    r"controller|operator|manager|injector|reconciler|scheduler|scaler|provisioner|webhook|certgen|kubelet|apiserver"
    r"|^(kube-|openshift-|k3s|rke2|csi-|keda|istiod|pilot-|kinitiras|kyverno|gatekeeper|reloader)",
    re.IGNORECASE,
)


class Manager(NamedTuple):
    """One entry of `managedFields`, without its fields."""

    name: str
    operation: str
    subresource: str
    api_version: str
    time: str

    @classmethod
    def of(cls, entry: Object) -> Manager:
        return cls(*(entry.get(key) or "" for key in ("manager", "operation", "subresource", "apiVersion", "time")))

    @property
    def is_by_hand(self) -> bool:
        return self.subresource != "status" and bool(_HAND_TOOLS.fullmatch(self.name))

    @property
    def is_controller(self) -> bool:
        return self.subresource == "status" or (not self.is_by_hand and bool(_CONTROLLERS.search(self.name)))

    def applies_as(self, name: str) -> bool:
        return (self.name, self.operation, self.subresource) == (name, "Apply", "")

    def __str__(self) -> str:
        return f'"{self.name}"' + (f" at {self.time}" if self.time else "")


def entries_of(live: Object | None) -> list[Object]:
    return dig(live, "metadata", "managedFields") or []


def managers_of(live: Object | None) -> list[Manager]:
    return list(map(Manager.of, entries_of(live)))


def client_side_appliers(live: Object | None) -> set[Manager]:
    """kubectl, and any other tool that keeps its annotation."""
    return {
        Manager.of(entry)
        for entry in entries_of(live)
        if entry.get("operation") == "Update"
        and not entry.get("subresource")
        and (
            entry.get("manager") == _CLIENT_SIDE_APPLY
            or dig(entry, "fieldsV1", "f:metadata", "f:annotations", f"f:{LAST_APPLIED}") is not None
        )
    }
