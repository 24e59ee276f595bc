"""The conversations with the server about one change: preview it, write it, wait for it."""

from __future__ import annotations

from collections.abc import Callable

from ...cluster.api import StatusError, UnreachableError
from ...cluster.store import Store
from ...core.data import dig
from ...core.interruption import postponing_interruptions
from .change import Change, is_terminating, same_content
from .wait import polls

__all__ = ["polls"]

ATTEMPTS = 5
"""How often an object that others keep changing is looked at afresh."""

POLICY_RELOAD_SECONDS = 10

_ESTABLISH_SECONDS = 30

Excuse = Callable[[Change, StatusError], str | None]
"""Names what the batch will write that may cure a failed dry run."""


def no_excuse(change: Change, error: StatusError) -> None:
    return None


class Steps:
    def __init__(self, store: Store, *, force_conflicts: bool) -> None:
        self._store = store
        self._force = force_conflicts

    def preview(self, change: Change, excuse: Excuse = no_excuse) -> None:
        """Read the live object and dry-run the change. If a refusal is excused, it is to be judged as written."""
        for attempts_left in reversed(range(ATTEMPTS)):
            change.findings, change.stored = [], None
            try:
                change.live = self._store.get(change.path)
                self._dry_run(change)
            except StatusError as error:
                if error.is_stale and attempts_left:
                    continue
                if awaited := excuse(change, error):
                    change.report("warn", "as-written", f"judged as written: a dry run needs {awaited} first")
                else:
                    _report_refusal(change, "dry-run", error)
            return

    def write(self, change: Change, *, may_retry: bool) -> None:
        """Write a previewed change. If the live object has moved on, it may end neither written nor refused."""
        with postponing_interruptions():
            self._write(change, may_retry=may_retry)

    def _write(self, change: Change, *, may_retry: bool) -> None:
        change.written = None
        try:
            reply = change.send(self._store, force=self._force, dry_run=False)
        except StatusError as error:
            change.written = False if error.is_refusal else None
            if may_retry and (error.is_stale or (change.deleting and error.code == 404)):
                return
            _report_refusal(change, "write", error)
        except UnreachableError as error:
            change.written = None if error.may_have_acted else False
            change.report("error", "write", str(error))
        else:
            change.written, change.created = True, reply.created
            change.stored = None if change.deleting else reply.body

    def wait_until_established(self, crd: Change) -> None:
        for _ in polls(_ESTABLISH_SECONDS):
            conditions = dig(self._store.get(crd.path), "status", "conditions") or []
            by_type = {condition["type"]: condition for condition in conditions}
            if dig(by_type, "NamesAccepted", "status") == "False":
                crd.report("error", "write", f"its names were not accepted: {dig(by_type, 'NamesAccepted', 'message')}")
                return
            if dig(by_type, "Established", "status") == "True":
                return
        crd.report("error", "write", f"was not established within {_ESTABLISH_SECONDS} seconds")

    def _dry_run(self, change: Change) -> None:
        if change.deleting and change.action == "none":
            return
        if change.live and is_terminating(change.live):
            change.report("error", "dry-run", "is being deleted, so what is applied now would not last")
            return
        try:
            reply = change.send(self._store, force=self._force, dry_run=True)
        except StatusError as error:
            if not error.conflicts or change.live is None:
                raise
            # The server compares before it normalises, so "0.5" conflicts with another manager's "500m".
            reply = change.send(self._store, force=True, dry_run=True)
            if not same_content(change.live, reply.body):
                raise
        change.stored = None if change.deleting else reply.body
        for warning in reply.warnings:
            change.report("warn", "warning", change.quoted(warning))


def _report_refusal(change: Change, rule: str, error: StatusError) -> None:
    if error.conflicts:
        message = f"another field manager owns {', '.join(f'{one.field} ({one.message})' for one in error.conflicts)}"
        change.report("error", "conflict", message, "Leave these fields out, or take them over with force_conflicts.")
    else:
        change.report("error", rule, change.quoted(error))
