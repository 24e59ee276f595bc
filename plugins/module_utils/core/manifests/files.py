"""Finds manifest files and reads their text."""

from __future__ import annotations

import glob
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from ..errors import InputError

MAX_FILE_BYTES = 128 * 2**20

_EXTENSIONS = (".yaml", ".yml", ".json")


def find_files(pattern: str, root: Path) -> list[str]:
    """The files that a file name, folder or glob stands for: sorted, and relative to `root` if the pattern is."""
    if not pattern:
        raise InputError("a path is empty")
    if "\0" in pattern:
        raise InputError(f"{pattern!r}: a path cannot hold a NUL character")
    expanded = os.path.expanduser(pattern)
    is_literal = (root / expanded).exists()
    matches = [expanded] if is_literal else glob.glob(expanded, root_dir=root, recursive=True)
    files = sorted({file for match in matches for file in _files_under(match, root)})
    if not files:
        reason = f"holds no {', '.join(_EXTENSIONS)} file" if matches else "matches no file"
        raise InputError(f"{pattern}: {reason}" + ("" if Path(expanded).is_absolute() else f" in {root.absolute()}"))
    return files


def read_text(file: str, root: Path) -> str:
    with (root / file).open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{file}: is larger than {MAX_FILE_BYTES // 2**20} MiB; split it")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}:{line}: is not UTF-8 or UTF-16 text; save it as UTF-8") from None


def _files_under(match: str, root: Path) -> Iterator[str]:
    top = root / match
    if not top.is_dir():
        yield str(Path(match))
        return
    visited = set()
    # kubectl passes over a link to a folder. Here that would leave objects unchecked, or policies unused.
    for folder, subfolders, names in os.walk(top, onerror=_raise, followlinks=True):
        subfolders.sort()
        real_folder = Path(folder).resolve()
        if real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        relative = Path(match) / Path(folder).relative_to(top)
        yield from (str(relative / name) for name in names if name.endswith(_EXTENSIONS))


def _raise(error: OSError) -> NoReturn:
    """Without this, os.walk passes over a folder that it may not read."""
    raise error
