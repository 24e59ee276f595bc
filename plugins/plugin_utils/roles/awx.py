"""What is different about a run in AWX."""

from __future__ import annotations

import base64
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ...module_utils.base.data import Object

REVIEW = "bulwark_review"
PROGRESS = "bulwark_progress"
"""Both are artifacts. The second is null unless an apply was killed."""

_EVENT_BYTES = 1000
"""AWX shows 1,024 of each event's output."""
_LONGEST_CHARACTER = 4

Variables = Mapping[str, Any]


def is_a_job(variables: Variables) -> bool:
    return "awx_job_id" in variables or "awx_workflow_job_id" in variables


def is_a_slice(variables: Variables) -> bool:
    """AWX runs a template's slices as a workflow of the template's own name."""
    is_named_alike = variables.get("awx_workflow_job_name") == variables.get("awx_job_template_name")
    return "awx_workflow_job_id" in variables and is_named_alike


def job_folder() -> Path:
    """It holds the project and the inventory, and is deleted with the job."""
    artifacts = os.environ.get("AWX_ISOLATED_DATA_DIR")
    return Path(artifacts).resolve().parent.parent if artifacts else Path.cwd()


def in_events(text: str) -> Iterator[str]:
    """Pieces that AWX shows whole."""
    lines: list[str] = []
    size = 0
    for line in (part for whole in text.split("\n") for part in _wrapped(whole)):
        if lines and size + _size(line) > _EVENT_BYTES:
            yield "\n".join(lines)
            lines, size = [], 0
        lines.append(line)
        size += _size(line)
    yield "\n".join(lines)


def _wrapped(line: str) -> list[str]:
    width = _EVENT_BYTES // (1 if line.isascii() else _LONGEST_CHARACTER)
    return [line[at : at + width] for at in range(0, len(line), width)] if _size(line) > _EVENT_BYTES else [line]


def _size(line: str) -> int:
    return len(f"{line}\r\n".encode())


def artifacts_event(artifacts: Object) -> str:
    """Once this is printed, they are the job's artifacts until it sets others.

    Those of `set_stats` leave Ansible only when it ends, so a cancelled job loses them. But AWX takes them from any
    event, and this is how ansible-runner marks an event in the output.
    """
    if "AWX_ISOLATED_DATA_DIR" not in os.environ:
        return ""
    event = {"uuid": str(uuid.uuid4()), "event": "verbose", "event_data": {"artifact_data": artifacts}}
    encoded = base64.b64encode(json.dumps(event).encode()).decode()
    return f"\x1b[K{encoded}\x1b[{len(encoded)}D\x1b[K"
