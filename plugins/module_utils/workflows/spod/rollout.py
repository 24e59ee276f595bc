"""Tells when a change to the SPOD has reached every node. Its state alone does not: RUNNING may be stale."""

from __future__ import annotations

import time
from contextlib import suppress
from typing import NamedTuple

from ...cluster.api import StatusError, UnreachableError
from ...core.data import Object, dig
from ...core.errors import refuse
from ...core.findings import Finding
from ...core.lines import abridged
from ...core.schema import record, word
from ...spod.fields import FIELDS
from ...spod.layout import settings_of, with_defaults
from ...spod.status import is_ready, state_of
from ..gate.steps import polls
from .operator import Operator

_LONGEST_GRACE_SECONDS = 35  # The operator looks at least every 30.
_POLL_SECONDS = 1
_REFUSALS = ("CannotCreateSPOD", "CannotUpdateSPOD")
_EVENTS_SHOWN = 10
_COUNTS = {"desired": "desiredNumberScheduled", "updated": "updatedNumberScheduled", "available": "numberAvailable"}
_ANY_MAP = record({}, closed=False)
_SPOD = record(
    {"apiVersion": word, "kind": word, "metadata": _ANY_MAP}, ["apiVersion", "kind", "metadata"], closed=False
)
_INFO = record({"namespace": word, "object": _SPOD, "rollout": _ANY_MAP}, required=["namespace"], closed=False)


class Snapshot(NamedTuple):
    spod: Object | None
    rollout: Object | None
    """None if there is no DaemonSet."""

    @classmethod
    def of(cls, operator: Operator) -> Snapshot:
        return cls(operator.spod(), _rollout(operator.daemon_set()))

    @classmethod
    def from_info(cls, info: Object) -> Snapshot:
        refuse(_INFO(info, "previous"))
        return cls(info.get("object"), info.get("rollout"))

    @property
    def is_rolled_out(self) -> bool:
        return bool(dig(self.rollout, "complete")) and state_of(self.spod) == "Running" and is_ready(self.spod)

    def details(self) -> Object:
        return {
            "object": self.spod,
            "state": state_of(self.spod),
            "ready": is_ready(self.spod),
            "rollout": self.rollout,
        }


def _rollout(daemon_set: Object | None) -> Object | None:
    if daemon_set is None:
        return None
    counts = {name: dig(daemon_set, "status", field) or 0 for name, field in _COUNTS.items()}
    generation, observed = daemon_set["metadata"]["generation"], dig(daemon_set, "status", "observedGeneration") or 0
    complete = observed >= generation and len(set(counts.values())) == 1
    return {
        "uid": daemon_set["metadata"]["uid"],
        "generation": generation,
        "observed_generation": observed,
        **counts,
        "complete": complete,
    }


def wait_for_rollout(operator: Operator, before: Snapshot, seconds: float) -> tuple[Snapshot, list[Finding]]:
    """First let the operator stir, for a bounded time as it may not. Then wait for the DaemonSet and the state."""
    deadline = time.monotonic() + seconds
    now, findings = Snapshot.of(operator), []
    reach = _reach(operator, before, now)
    for _ in polls(min(seconds / 3, _LONGEST_GRACE_SECONDS), _POLL_SECONDS):
        now = _refreshed(operator, now)
        if _has_stirred(reach, before, now):
            break
    else:
        findings.append(_unmoved(operator, reach, now))
        if findings[0].blocks:
            return now, findings
    for _ in polls(deadline - time.monotonic(), _POLL_SECONDS):
        now = _refreshed(operator, now)
        if now.is_rolled_out:
            return now, [] if _has_stirred(reach, before, now) else findings
    message = f"did not roll out within {seconds:g} seconds: {'; '.join(_report(operator, now))}"
    return now, [
        *findings,
        Finding("error", "spod", "rollout", "high", message, operator.spod_identity, waivable=False),
    ]


def _unmoved(operator: Operator, reach: set[str], now: Snapshot) -> Finding:
    """The operator tells of a change that it cannot make only by an event, and leaves the state as it was."""
    entries = dig(now.spod, "metadata", "managedFields") or ()
    written = max((entry.get("time", "") for entry in entries if not entry.get("subresource")), default="")
    with suppress(StatusError, UnreachableError):
        for event in operator.warning_events():
            if event.get("reason") in _REFUSALS and _last_seen(event) >= written:
                message = f"the operator could not make the change: {event.get('message')}"
                return Finding("error", "spod", "rollout", "high", message, operator.spod_identity, waivable=False)
    unchanged = "the DaemonSet" if "daemonset" in reach else "the status"
    message = f"{unchanged} did not change, so the new settings may not be in force; is the operator running?"
    return Finding("warn", "spod", "not-rolled-out", "high", message, operator.spod_identity)


def _last_seen(event: Object) -> str:
    return str(event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])


def _reach(operator: Operator, before: Snapshot, now: Snapshot) -> set[str]:
    old, new = (with_defaults(settings_of(dig(one.spod, "spec")), operator.release) for one in (before, now))
    return {field.reaches for name, field in FIELDS.items() if old.get(name) != new.get(name)}


def _has_stirred(reach: set[str], before: Snapshot, now: Snapshot) -> bool:
    if "daemonset" in reach:
        return any(dig(before.rollout, name) != dig(now.rollout, name) for name in ("uid", "generation"))
    return "webhooks" not in reach or dig(before.spod, "status") != dig(now.spod, "status")


def _refreshed(operator: Operator, last: Snapshot) -> Snapshot:
    """One failed read does not end a wait, and is no proof of a rollout."""
    try:
        return Snapshot.of(operator)
    except (StatusError, UnreachableError):
        return last._replace(rollout=last.rollout and last.rollout | {"complete": False})


def _report(operator: Operator, now: Snapshot) -> list[str]:
    counts = "of {desired} pods {updated} are updated and {available} available"
    counts += ", at generation {observed_generation} of {generation}"
    lines = [
        f"the state is {state_of(now.spod) or 'empty'}",
        counts.format(**now.rollout) if now.rollout else "there is no DaemonSet",
    ]
    with suppress(StatusError, UnreachableError):
        events = sorted(operator.warning_events(), key=_last_seen, reverse=True)
        said = dict.fromkeys(f"{event.get('reason')}: {event.get('message')}" for event in events)
        lines += abridged(list(said), _EVENTS_SHOWN, "warnings")
    return lines
