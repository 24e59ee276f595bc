"""Describes what a gated apply did, and what it did not."""

from __future__ import annotations

from ..base.data import dig
from ..base.findings import Verdict
from ..base.outcome import Outcome
from ..report.change_lines import change_lines
from ..report.changes import ObjectChange
from ..report.distinct_changes import distinct_changes
from .change import Change
from .releases.hook import Hook
from .review.digests import Digests
from .review.proposal import proposal_of


class ChangeSet:
    def __init__(
        self, changes: list[Change], verdict: Verdict, own_manager: str, digests: Digests | None, *, has_begun: bool
    ) -> None:
        """There are `digests` in check mode, whose changes someone may approve."""
        self.verdict, self._has_begun = verdict, has_begun
        self._own_manager, self._digests = own_manager, digests
        self._changes = [change for change in changes if change.action != "none"]
        self._unchanged = len(changes) - len(self._changes)
        self._lost = {one.identity: one for one in changes if isinstance(one, Hook) and one.takes_an_object_along}
        self._passed = verdict.passed
        self._only_predicted = bool(digests) and verdict.passed
        self._effective = [change for change in self._changes if self._only_predicted or change.written is not False]
        self.has_rolled_back = any(change.rolled_back for change in self._changes)
        self._tried_rollback = any(change.rolled_back or change.left for change in self._changes)

    @property
    def changed(self) -> bool:
        return bool(self._effective)

    def changes_kind(self, group_kind: tuple[str, str]) -> bool:
        return any(change.identity.group_kind == group_kind for change in self._effective)

    def outcome(self) -> Outcome:
        described = self._described()
        entries = [change.as_dict() for change in described]
        if self._tried_rollback:
            entries = [{"rolled_back": False, "left": None} | entry for entry in entries]
        details = {"changes": entries, "unchanged": self._unchanged}
        return Outcome(self.verdict, details, [self._headline()], self.changed, listing=self._listing(described))

    def diff(self, *, brief: bool) -> list[dict[str, str]]:
        """If it is to be `brief`, a new CRD takes one line, where its schema would take thousands."""
        return [change.diff(brief=brief) for change in self._effective if not change.rolled_back]

    def _described(self) -> list[ObjectChange]:
        proposals = (proposal_of(change, self._own_manager) for change in self._changes)
        digests = self._digests if self.verdict.is_approvable else None
        return [
            *(proposal.sealed(digests) if digests else proposal.change for proposal in proposals),
            *(
                ObjectChange("delete", identity, written=hook.was_deleted, uid=dig(hook.live, "metadata", "uid"))
                for identity, hook in self._lost.items()
            ),
        ]

    def _listing(self, changes: list[ObjectChange]) -> list[str]:
        if not self._passed and not self.changed:
            return []
        states = (("", change.state(check_mode=self._only_predicted, passed=True), change) for change in changes)
        return change_lines(distinct_changes(states), whole=False)

    def _headline(self) -> str:
        if not self._passed and not self.changed:
            is_late = self._has_begun and not self._changes
            has_waited = is_late or any(finding.rule == "wait" for finding in self.verdict.findings)
            return f"{'Not ready' if has_waited else 'Refused'}: nothing was written."
        total = len(self._changes)
        written = sum(bool(change.written) for change in self._changes)
        if self._passed and not self._only_predicted and written < total:
            return f"{total} to write, {self._unchanged} unchanged."
        if not self._passed:
            undone = sum(change.rolled_back for change in self._changes)
            headline = f"Stopped: {written} of {total} changes were written."
            if self._tried_rollback:
                headline += f" Rolled back {undone}, and left {len(self._effective) - undone}."
            return headline
        return f"{total} {'to change' if self._only_predicted else 'changed'}, {self._unchanged} unchanged."
