"""One role's part in a run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from ..core.data import Object
from ..core.findings import Verdict
from ..core.objects import Manifest
from ..task.task import TaskResult
from .context import Run


class Component(ABC):
    role: ClassVar[str]
    inputs: ClassVar[tuple[str, ...]]
    """The variables that give it something to do."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.variables = run.variables

    @classmethod
    def is_in_use(cls, variables: Object, mode: str) -> bool:
        return any(variables.get(name) for name in cls.inputs)

    @abstractmethod
    def render(self) -> list[Manifest]:
        """Add to the run what only this component can check, and give its objects. It writes to no cluster."""

    def finish(self, applied: TaskResult) -> None:  # noqa: B027
        """Called once the batch of an apply has passed."""

    def add_offline_verdict(self, verdict: Verdict) -> None:
        """On a cluster only its errors count, since the gate checks the rest against what is already there."""
        errors = [finding for finding in verdict.findings if finding.result == "error"]
        self.run.add(TaskResult(verdict if self.run.mode == "plan" else Verdict(findings=errors)))
