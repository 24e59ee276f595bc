"""Records a write that is not among a task's changes."""

from __future__ import annotations

from dataclasses import replace

from .task import Task


def note_write(task: Task, line: str) -> None:
    """Add to what is reported if the task ends early, and keep the changes that are already on record."""
    task.checkpoint(replace(task.so_far, lines=[*task.so_far.lines, line], changed=True))
