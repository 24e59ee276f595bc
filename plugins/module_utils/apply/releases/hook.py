"""One run of a hook."""

from __future__ import annotations

from enum import IntEnum

from ...manifests.helm.hooks import delete_policies, hook_events
from ...policy.request import Request
from ..change import Change
from ..readiness.kstatus import JOB, POD


class Moment(IntEnum):
    """In the writing of one release. Its other objects are written `DURING`."""

    PRE = 0
    DURING = 1
    POST = 2


class Hook(Change):
    """It is held back again if its release turns out not to change."""

    def __init__(self, change: Change, event: str, moment: Moment, earlier: Hook | None) -> None:
        """`earlier` is the same object at an earlier moment."""
        super().__init__(change.manifest, False, change.path)
        self.event, self.moment, self._earlier = event, moment, earlier
        self.is_held_back = False
        self.twin: Change | None = None
        """The ordinary object of the same name, which takes its place."""
        self.has_succeeded = self.is_cleared = self.was_deleted = False
        self.refusal = change.refusal

    @property
    def runs_to_an_end(self) -> bool:
        return self.identity.group_kind in (JOB, POD)

    @property
    def replaces_live(self) -> bool:
        return self.runs_to_an_end or (not self.twin and "before-hook-creation" in delete_policies(self.given))

    @property
    def is_to_be_deleted(self) -> bool:
        policy = "hook-succeeded" if self.has_succeeded else "hook-failed"
        return policy in delete_policies(self.given) and not (self.twin and self.twin.live)

    @property
    def meets_an_ordinary_object(self) -> bool:
        """One that is live, and that the batch does not give."""
        return self.live is not None and not hook_events(self.live) and not self.twin

    @property
    def takes_an_object_along(self) -> bool:
        """Whether its end deletes an object that was there before, and was no hook."""
        is_deleted = self.was_deleted or ("hook-succeeded" in delete_policies(self.given) and not self.twin)
        return is_deleted and not self.is_held_back and self.live is not None and not hook_events(self.live)

    def requests(self) -> list[Request]:
        """Policy speaks of the object once at a time."""
        earlier = self._earlier
        if earlier and (self.is_held_back or not (earlier.is_held_back or earlier.written)):
            return []
        return super().requests()


def moment_of(change: Change) -> Moment:
    return change.moment if isinstance(change, Hook) else Moment.DURING
