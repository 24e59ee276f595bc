"""The file that `dest` names: one task's whole result, as versioned JSON."""

from __future__ import annotations

import json
import uuid
from datetime import datetime, timezone
from pathlib import Path

from ..core.data import Object
from ..core.errors import BulwarkError

FORMAT = "bulwark.k8s/result"
VERSION = 1


def write_result(dest: Path, module: str, result: Object) -> None:
    """Replace the file in one step, so that a reader finds the old result or the new one."""
    finished = datetime.now(timezone.utc).isoformat(timespec="seconds")
    document = {"format": FORMAT, "version": VERSION, "module": module, "finished": finished, **result}
    draft = dest.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        dest.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(json.dumps(document) + "\n")
            draft.replace(dest)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BulwarkError(f"dest: cannot write {dest}: {error.strerror}") from None
