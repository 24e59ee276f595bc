"""Holds a cluster's changes to those that a review has shown."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...base.data import dig
from ...base.errors import BulwarkError
from ...base.findings import NOT_APPROVED, Finding
from ...base.objects import Identity
from ...base.options import named
from ...report.change_lines import field_lines
from ...report.changes import MOST_FIELDS, FieldChange, ObjectChange
from ...report.review import ClusterAddress, Review
from ..change import Change
from ..releases.hook import Hook
from .digests import Digests
from .fields import ChangedField
from .proposal import NAME, Proposal, proposal_of

_DIFFERENCES_SHOWN = 3


def approved_changes(review: Review, name: str | None, identify: Callable[[], ClusterAddress]) -> list[ObjectChange]:
    """It refuses a cluster that the review was not of. A host with only machines has none to `identify`."""
    option, reviewed = named("approved"), review.of(name or identify())
    if reviewed is None:
        who = name or identify().server
        raise BulwarkError(f"{who} is not in the report that {option} names, so nothing is approved for it")
    then, another = reviewed.address, f"this is another cluster than the one in the report that {option} names"
    if then.uid and then.uid != (uid := identify().uid):
        raise BulwarkError(f"{another}: its UID is {uid or 'not readable'}, and not {then.uid}")
    if not reviewed.is_approvable:
        raise BulwarkError(
            f"this cluster did not pass in the report that {option} names, so nothing is approved for it"
        )
    if then.server and not then.uid and then.server != (server := identify().server):
        raise BulwarkError(f"{another}: it is at {server}, and not at {then.server}")
    return reviewed.changes


class Approval:
    def __init__(self, approved: Sequence[ObjectChange], digests: Digests, own_manager: str) -> None:
        self._digests, self._own_manager = digests, own_manager
        self._approved: dict[tuple[str, ...], list[ObjectChange]] = defaultdict(list)
        for change in approved:
            self._approved[change.resource.key].append(change)
            if NAME in change.generated:
                self._approved[_nameless(change.resource)].append(change)

    def deletes(self, identity: Identity) -> bool:
        return any(change.action == "delete" for change in self._approved.get(identity.key, ()))

    @property
    def confirms_a_lost_source(self) -> bool:
        return any(change.doubt for changes in self._approved.values() for change in changes)

    def findings(self, change: Change, *, is_hooks_name: bool) -> Iterator[Finding]:
        """Hooks come and go while a batch is written, so under a hook's name only the manifest has to be the same."""
        if change.action == "none" or change.written is not False or change.refused:
            return
        identity, differences = change.identity, []
        if isinstance(change, Hook) and change.meets_an_ordinary_object:
            is_hooks_name = False
            deleted = [one.uid for one in self._approved.get(identity.key, ()) if one.action == "delete"]
            if change.takes_an_object_along and dig(change.live, "metadata", "uid") not in deleted:
                yield _refusal(identity, "would delete an object of the hook's name, and the review does not")
                return
        for approved in self._approved.get(identity.key) or self._approved.get(_nameless(identity), []):
            proposal = proposal_of(change, self._own_manager, approved.generated)
            differences.append(self._difference(proposal, approved, is_hooks_name))
            if not differences[-1]:
                return
        if difference := differences[0] if differences else _unreviewed(proposal_of(change, self._own_manager).change):
            yield _refusal(identity, difference)

    def findings_on_machines(self, proposals: Iterable[Proposal]) -> Iterator[Finding]:
        digests = Digests()
        for proposal in proposals:
            approved = self._approved.get(proposal.change.resource.key)
            if not approved:
                yield _refusal(proposal.change.resource, _unreviewed(proposal.change))
            elif difference := _in_the_fields(proposal, approved[0], digests, proposal.fields):
                yield _refusal(proposal.change.resource, difference)

    def _difference(self, proposal: Proposal, approved: ObjectChange, is_hooks_name: bool) -> str:
        """Empty if the approved change covers the proposed one."""
        action = proposal.change.action
        another_action = f"would {action} it, and the review would {approved.action} it"
        if "delete" in (action, approved.action):
            return another_action if action != approved.action else _another_object(proposal.change, approved)
        if is_hooks_name or (action == "create" and approved.action in ("create", "recreate")):
            return self._in_the_manifest(proposal, approved)
        if action == "update" and approved.action != "update":
            # A controller has made it since, such as a new Namespace's ServiceAccount.
            lost = [one for one in proposal.fields if one.values[0] is not None]
            is_theirs = all(one.is_a_controllers and one.values[1] is not None for one in lost)
            return self._in_the_manifest(proposal, approved) if is_theirs else another_action
        if action != approved.action:
            return another_action
        return _another_object(proposal.change, approved) or self._in_the_change(proposal, approved)

    def _in_the_change(self, proposal: Proposal, approved: ObjectChange) -> str:
        """Another manifest may change no value. Even the reviewed fields could mean something else in it."""
        fields = proposal.fields
        if difference := self._in_the_manifest(proposal, approved):
            if approved.action != "update" or proposal.change.as_written or any(one.is_generated for one in fields):
                return difference
            return (_in_the_fields(proposal, approved, self._digests, fields) or difference) if fields else ""
        # The manifest binds the new values. What a controller or a chart's chance has written is no one's decision.
        paths = {field.path for field in approved.fields}
        fields = [
            one
            for one in fields
            if not ((one.is_a_controllers or one.is_generated) and one.shown.path in paths)
            and not (one.is_a_controllers and approved.action == "recreate")
        ]
        if proposal.change.as_written or approved.as_written:
            return _in_the_old_values(fields, approved)
        return _in_the_fields(proposal, approved, self._digests, fields)

    def _in_the_manifest(self, proposal: Proposal, approved: ObjectChange) -> str:
        if self._digests.matches(approved.digest, proposal.manifest):
            if self._has_the_reviewed_lines(proposal, approved):
                return ""
            return f"would {proposal.change.action} it with other text around a generated value than the review"
        lacking = _not_among(proposal.change.fields, approved.fields)
        if lacking and proposal.change.action == approved.action:
            return f"would {approved.action} it with other values than the review{_listed(lacking, approved)}"
        if dropped := _not_among(approved.fields, proposal.change.fields):
            return f"would {proposal.change.action} it from another manifest; the review has{_listed(dropped)[1:]}"
        cause = "a hidden value or its chart's values have" if approved.generated else "a hidden value or an order has"
        return f"would {proposal.change.action} it from another manifest than the review: {cause} changed"

    def _has_the_reviewed_lines(self, proposal: Proposal, approved: ObjectChange) -> bool:
        """A line that was generated looks fixed once the chart finds its value with `lookup`."""
        if not (approved.lines_digest and proposal.fixed_lines()):
            return True
        readings = proposal.fixed_lines(), proposal.fixed_lines(without=set(approved.generated_lines))
        return any(self._digests.matches(approved.lines_digest, lines) for lines in readings)


def _in_the_fields(proposal: Proposal, approved: ObjectChange, digests: Digests, fields: Sequence[ChangedField]) -> str:
    """Only these `fields` of the proposal count."""
    counted = set(map(id, fields))
    shown = [one.shown for one in proposal.fields[:MOST_FIELDS] if id(one) in counted]
    if lacking := _not_among(shown, approved.fields):
        return f"would make a change that the review lacks{_listed(lacking, approved)}"
    for one in proposal.unseen:
        if id(one) in counted and not digests.is_among(one.content, approved.value_digests, is_secret=one.is_secret):
            return f"would change a hidden or long value in another way than the review, at {one.shown.path}"
    return ""


def _in_the_old_values(fields: Sequence[ChangedField], approved: ObjectChange) -> str:
    """Without a dry run, the new values lack the server's defaults. But nothing may be lost that was not shown."""
    reviewed = {field.path: field.old for field in approved.fields}
    replaced = (one.shown for one in fields if one.values[0] is not None)
    lacking = [field for field in replaced if (field.path, field.old) not in reviewed.items()]
    return f"would make a change that the review lacks{_listed(lacking, approved)}" if lacking else ""


def _unreviewed(proposed: ObjectChange) -> str:
    """Empty for an update that changes no value."""
    if proposed.action != "update":
        return f"would {proposed.action} it, and the review has no change to it"
    if proposed.fields or proposed.as_written:
        return f"would update it, and the review has no change to it{_listed(proposed.fields)}"
    return ""


def _refusal(identity: Identity, difference: str) -> Finding:
    message, remedy = f"not approved: this run {difference}", "Review the changes again with --check."
    return Finding("error", "bulwark", NOT_APPROVED, "high", message, identity, remedy=remedy, waivable=False)


def _nameless(identity: Identity) -> tuple[str, ...]:
    return identity._replace(name="").key


def _another_object(proposed: ObjectChange, approved: ObjectChange) -> str:
    return "" if proposed.uid == approved.uid else f"would {proposed.action} an object that was made after the review"


def _not_among(fields: Sequence[FieldChange], others: Sequence[FieldChange]) -> list[FieldChange]:
    known = {json.dumps(field, sort_keys=True) for field in others}
    return [field for field in fields if json.dumps(field, sort_keys=True) not in known]


def _listed(fields: Sequence[FieldChange], approved: ObjectChange | None = None) -> str:
    """To end a sentence. Each is set beside what was approved for the same field."""
    reviewed, texts = {field.path: field for field in approved.fields} if approved else {}, []
    for field in fields[:_DIFFERENCES_SHOWN]:
        text = field_lines(field)[0]
        if not field.diff and (other := reviewed.get(field.path)):
            text += f" (reviewed: {field_lines(other)[0].removeprefix(text[:2] + field.path + ': ')})"
        texts.append(text.rstrip(":"))
    rest = [f"and {len(fields) - len(texts)} more"] if len(fields) > len(texts) else []
    return f": {'; '.join(texts + rest)}" if texts else ""
