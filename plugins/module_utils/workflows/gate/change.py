"""One object's way through the gate."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol

from ...cluster.api import Reply, StatusError
from ...cluster.store import Store
from ...core.data import Object
from ...core.findings import Finding, Result
from ...core.manifests.writer import to_yaml
from ...core.objects import CRD, NAMESPACE, Identity, Manifest
from ...core.secrets import masked, scrubbed
from ...policy.request import Request
from .respelling import in_live_spelling

_SERVER_METADATA = frozenset(["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"])
_ADMISSION_GROUP = "admissionregistration.k8s.io"
_ADMISSION_DEFAULTS = ("IngressClass", "LimitRange", "PriorityClass", "RuntimeClass", "ServiceAccount", "StorageClass")


@dataclass(eq=False)
class Change:
    manifest: Manifest
    deleting: bool
    path: str = ""
    """Empty if the cluster does not serve the kind."""
    live: Object | None = None
    stored: Object | None = None
    """What the server would store, or has stored. None until a dry run has succeeded."""
    written: bool | None = False
    """None if a write was sent and its outcome is unknown."""
    created: bool = False
    """Whether the write made the object, rather than joining one that someone else had just made."""
    rolled_back: bool = False
    left: str = ""
    """Why a rollback did not undo the write, or not all of it."""
    findings: list[Finding] = field(default_factory=list)
    """What the server had to say."""

    is_enforcer: ClassVar[bool] = False
    """A policy that the cluster is to enforce. It is written first."""
    is_judged: ClassVar[bool] = True

    @classmethod
    def claims(cls, manifest: Manifest) -> bool:
        """Whether the object is to be applied in this class's way."""
        return True

    @classmethod
    def problems(cls, body: Object) -> Iterator[str]:
        """What must be ruled out before `send` may see the object."""
        yield from ()

    def send(self, store: Store, *, force: bool, dry_run: bool) -> Reply:
        if self.deleting:
            return store.delete(self.path, seen=self.live, dry_run=dry_run)
        body = self.desired(self.live, store.field_manager)
        return store.apply(self.path, body, seen=self.live, force=force, dry_run=dry_run)

    def desired(self, live: Object | None, own_manager: str = "") -> Object:
        """What to apply over the live object, and what an audit compares it with."""
        return in_live_spelling(self.manifest.body, live, own_manager) if live else self.manifest.body

    def may_have_denied(self, error: StatusError) -> bool:
        """Whether writing this may lift the server's refusal of another object."""
        return False

    @property
    def identity(self) -> Identity:
        return self.manifest.identity

    @property
    def is_foundation(self) -> bool:
        """Other objects may need this one before the server will look at them."""
        return self.identity.group_kind in (NAMESPACE, CRD)

    @property
    def shapes_admission(self) -> bool:
        """Once this is written, the server may store other objects differently than their dry runs showed."""
        group, kind = self.identity.group_kind
        return group == _ADMISSION_GROUP or kind in _ADMISSION_DEFAULTS

    @property
    def refused(self) -> bool:
        return any(finding.blocks for finding in self.findings)

    @property
    def action(self) -> Literal["create", "update", "delete", "none"]:
        if self.deleting:
            return "delete" if self.refused or (self.live and not is_terminating(self.live)) else "none"
        if self.live is None:
            return "create"
        return "none" if self.stored and same_content(self.live, self.stored) else "update"

    def request(self) -> Request | None:
        """What policy is asked: about the dry run's result if there is one, otherwise about the object as written."""
        if self.deleting:
            return Request(self.manifest._replace(body=self.live), "DELETE") if self.live else None
        proposed = self.manifest._replace(body=self.stored) if self.stored else self.manifest
        return Request(proposed, "UPDATE", self.live) if self.live else Request(proposed, "CREATE")

    def requests(self) -> list[Request]:
        return [request] if (request := self.request()) else []

    def report(self, result: Result, rule: str, message: str, remedy: str = "") -> None:
        self.findings.append(
            Finding(
                result=result,
                policy="api-server",
                rule=rule,
                severity="low" if result == "warn" else "high",
                message=message,
                resource=self.identity,
                source=self.manifest.source,
                remedy=remedy,
                # No waiver makes the server take an object.
                waivable=result == "warn",
            )
        )

    def quoted(self, said_by_server: object) -> str:
        return scrubbed(str(said_by_server), self.manifest.body, self.live, self.stored)

    def diff(self, *, brief: bool = False) -> dict[str, str]:
        if brief and self.action == "create" and self.identity.group_kind == CRD:
            return {"prepared": f"+ {self.identity} is new; run with -v to see all of it"}
        before = self.live and _comparable(self.live)
        after = None if self.deleting else _comparable(self.stored or self.manifest.body)
        return {
            "before_header": str(self.identity),
            "after_header": str(self.identity) + ("" if self.stored or self.deleting else " (as written)"),
            "before": to_yaml([masked(before)]) if before else "",
            "after": to_yaml([masked(after, before)]) if after else "",
        }


class Guard(Protocol):
    """A check of the objects of some kinds, on the cluster as the batch will leave it."""

    def watches(self, change: Change) -> bool:
        """Such a change is written last, and checked again just before, since its verdict rests on other objects."""

    def findings(self, before_writing: Change | None = None) -> list[Finding]:
        """With a change, it reads the cluster afresh, and may leave out what has no bearing on that change."""


def is_terminating(live: Object) -> bool:
    return bool(live["metadata"].get("deletionTimestamp"))


def without_server_metadata(body: Object) -> Object:
    return {
        **body,
        "metadata": {name: value for name, value in body["metadata"].items() if name not in _SERVER_METADATA},
    }


def _comparable(body: Object) -> Object:
    """A status is not ours to change, and an operator's errors in it may quote a credential."""
    return {name: value for name, value in without_server_metadata(body).items() if name != "status"}


def same_content(first: Object, second: Object) -> bool:
    # Compared as JSON, because to Python true equals 1.
    left, right = (json.dumps(without_server_metadata(body), sort_keys=True) for body in (first, second))
    return left == right
