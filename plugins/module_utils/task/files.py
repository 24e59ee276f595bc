"""Writes the files that `dest` names."""

from __future__ import annotations

import shutil
import uuid
from pathlib import Path

from ..core.errors import BulwarkError


def present_text(dest: Path) -> str | None:
    try:
        return dest.read_text(encoding="utf-8", errors="replace") if dest.is_file() else None
    except OSError as error:
        raise BulwarkError(f"dest: cannot read {dest}: {error.strerror}") from None


def replace_file(dest: Path, text: str) -> None:
    """Replace the file in one step, so that a reader finds the old text or the new."""
    try:
        target = dest.resolve()
        if target.exists() and not target.is_file():
            raise BulwarkError(f"dest: cannot write {dest}: it is not a regular file")
        draft = target.parent / f".{uuid.uuid4().hex}.tmp"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8")
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BulwarkError(f"dest: cannot write {dest}: {error.strerror}") from None
