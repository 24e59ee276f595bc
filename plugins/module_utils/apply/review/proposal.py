"""A change as a reviewer is to see it, together with what binds an approval to it."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from operator import is_
from typing import Any, NamedTuple

from ...base.data import Object
from ...base.objects import Manifest
from ...base.pointers import pointer
from ...kube.field_details import steps_of, value_at
from ...manifests.helm.release import ChartProvider
from ...report.changes import GENERATED, MOST_FIELDS, ObjectChange
from ...secrets import vaulted
from ...secrets.masking import holds_secrets, masked
from ..annotations import APPLY_SET, REWRITTEN
from ..change import SERVER_METADATA, Change
from ..ownership.deployers import deployers_of
from ..ownership.managers import Manager, managers_of, rollback_manager
from .digests import Digests
from .fields import ChangedField, FieldDiff, Side

NAME = "/metadata/name"

_UNREADABLE = (400, 500)
_NEVER_SHOWN = {
    *(pointer(name) for name in ("apiVersion", "kind")),
    *(pointer("metadata", name) for name in ("name", "namespace")),
    pointer("metadata", "annotations", REWRITTEN),
}


@dataclass
class Proposal:
    change: ObjectChange
    """It has no digests."""
    manifest: Any = None
    """All that is to be written, but for the values that a chart generates."""
    fields: Sequence[ChangedField] = field(default=(), repr=False)
    holds_secrets: bool = False
    lines: Sequence[str | None] = field(default=(), repr=False)
    """Those of the generated fields. The chart may have looked them up, so its values do not stand for them."""

    def fixed_lines(self, without: Collection[int] = ()) -> list[str]:
        return [line for at, line in enumerate(self.lines) if line and at not in without]

    @property
    def unseen(self) -> list[ChangedField]:
        """Those whose values a reader does not learn."""
        steady = [(at, one) for at, one in enumerate(self.fields) if not one.is_generated]
        return [one for at, one in steady if at >= MOST_FIELDS or not one.shown.exact]

    def sealed(self, digests: Digests) -> ObjectChange:
        """With the digests that an approval needs."""
        if self.change.action == "delete":
            return self.change
        digest = digests.of(self.manifest, is_secret=self.holds_secrets or any(one.is_secret for one in self.fields))
        unseen = [] if self.change.action == "create" or self.change.as_written else self.unseen
        value_digests = tuple(digests.of(one.content, is_secret=one.is_secret) for one in unseen)
        sealed = replace(self.change, digest=digest, value_digests=value_digests)
        if not (fixed := self.fixed_lines()):
            return sealed
        generated = tuple(at for at, line in enumerate(self.lines) if line is None)
        return replace(sealed, lines_digest=digests.of(fixed, is_secret=True), generated_lines=generated)


class _KeptFields(NamedTuple):
    bodies: tuple[Object | None, ...]
    terms: tuple[object, ...]
    """With the bodies, all that the rest depends on."""
    fields: list[ChangedField]
    holds_secrets: bool


def proposal_of(change: Change, own_manager: str, generated: Sequence[str] | None = None) -> Proposal:
    """`generated` are the paths to take for generated, if not those that this rendering has shown to be."""
    action, live = change.action, change.live
    described = ObjectChange(
        action,
        change.identity,
        written=change.written,
        rolled_back=change.rolled_back,
        left=change.left,
        doubt=change.doubt,
        uid=live["metadata"]["uid"] if live and action in ("delete", "recreate") else "",
    )
    # In an object that the server cannot read, a password may stand where nothing tells it for one.
    is_unreadable = change.refused and (not change.path or (change.refusal and change.refusal.code in _UNREADABLE))
    if action == "delete" or is_unreadable:
        return Proposal(described)
    paths = _generated_paths(change.manifest) if generated is None else generated
    as_written = action != "create" and change.stored is None
    fields, is_secret = _fields_and_secrecy(change, paths, own_manager)
    shown = tuple(one.shown for one in fields[:MOST_FIELDS])
    described = replace(described, fields=shown, as_written=as_written, generated=tuple(paths))
    # A value that the chart now finds with `lookup` is no longer generated, and so has no lines to tell apart.
    lines = change.manifest.lines if list(paths) == _generated_paths(change.manifest) else ()
    return Proposal(described, _steady(change, paths), fields, is_secret, lines)


def _fields_and_secrecy(change: Change, generated: Sequence[str], own_manager: str) -> tuple[list[ChangedField], bool]:
    """Each checkpoint and each verdict asks again, so the answer is kept for as long as it holds."""
    action, foreseen = change.action, change.stored or change.foreseen
    bodies = change.given, change.manifest.body, change.live, None if action == "create" else foreseen
    terms = action, bool(change.stored), bool(foreseen), tuple(generated), own_manager, vaulted.revision(change.given)
    kept: _KeptFields | None = change.memo.get("fields")
    if not (kept and kept.terms == terms and all(map(is_, kept.bodies, bodies))):
        fields = _changed_fields(change, generated, own_manager)
        kept = change.memo["fields"] = _KeptFields(bodies, terms, fields, holds_secrets(change.given))
    return kept.fields, kept.holds_secrets


def _changed_fields(change: Change, generated: Sequence[str], own_manager: str) -> list[ChangedField]:
    """A creation is told by its manifest, since the server may be unable to dry-run it before the first write."""
    live, is_new = change.live, change.action == "create"
    foreseen = change.stored or change.foreseen
    after = change.given if is_new else foreseen or change.manifest.body
    values = set()
    for steps in (steps_of(change.given, path) for path in generated):
        key = next(step for step in reversed(steps) if isinstance(step, str))
        values.add((key, json.dumps(value_at(change.given, steps))))
    diff = FieldDiff(values, _controllers(live, own_manager), has_defaults=bool(foreseen))
    # An update's dry run has another status only if the kind lets a manifest write it.
    with_status = change.action == "update" and bool(change.stored)
    old = _content(Side.of(live, live and masked(live)), with_status=with_status)
    new = _content(Side.of(after, masked(after, live), change.manifest.body), with_status=with_status)
    unshown = _NEVER_SHOWN | ({pointer("metadata", "annotations", APPLY_SET)} if is_new else set())
    return [one for one in diff.between(old, new) if one.shown.path not in unshown]


def _controllers(live: Object | None, own_manager: str) -> set[Manager]:
    """Not a tool that deploys, whatever its name: what that writes is someone's decision."""
    others = (one for one in managers_of(live) if one.name not in (own_manager, rollback_manager(own_manager)))
    return {one for one in others if one.is_controller} - deployers_of(live).keys()


def _content(side: Side, *, with_status: bool) -> Side:
    """Without what the server keeps for itself."""
    if side.value is None:
        return side
    metadata = {name: value for name, value in side.value["metadata"].items() if name not in SERVER_METADATA}
    body = {name: value for name, value in side.value.items() if with_status or name != "status"}
    return side._replace(field=side.field._replace(live=body | {"metadata": metadata}))


def _generated_paths(manifest: Manifest) -> list[str]:
    paths = {pointer(*("data" if keys[0] == "stringData" else keys[0], *keys[1:])) for keys in manifest.generated}
    # Such a hook is named after its content.
    return sorted(paths | {NAME} if paths and manifest.body["metadata"].get("generateName") else paths)


def _steady(change: Change, generated: Sequence[str]) -> Any:
    """The chart and its values stand in for the generated fields, which may have fixed parts too."""
    provider = change.manifest.provider
    if not generated:
        return change.given
    body: Object = deepcopy(change.given)
    for *steps, last in (steps_of(body, path) for path in generated):
        if value_at(holder := value_at(body, steps), [last]) is not None:
            holder[last] = GENERATED
    return [body, provider.fingerprint.inputs if isinstance(provider, ChartProvider) else None]
