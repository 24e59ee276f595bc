"""Notices input that changes during a run, which would give its clusters different baselines."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from ..base.errors import InputError
from ..base.objects import Source
from ..base.sharing import digest_of, do_not_share, first_in_step, shared, shared_store
from .warnings import warn

_CHANGED = "has changed during this run, so the clusters may not all get the same baseline"


def is_watched() -> bool:
    store = shared_store()
    return bool(store and store.on_change != "ignore")


def expect_unchanged(name: str, root: Path, content: object, aspect: object = "content") -> None:
    """`content` is plain data. An `aspect` tells apart several things that are known of one name."""
    if is_watched() and _earlier_digest(name, root, aspect, digest_of(content)):
        _report(name, _CHANGED)


def expect_same_files(
    name: str, root: Path, files: Mapping[str, object], aspect: object, matters: Callable[[str], bool] = bool
) -> None:
    """Of a folder, a glob or a chart. Each file may come with a digest, and counts if it `matters` to this host."""
    if not is_watched():
        return
    digest = digest_of(sorted(files.items()))
    shared(("files", digest), lambda: files)
    if earlier_digest := _earlier_digest(name, root, aspect, digest):
        earlier = shared(("files", earlier_digest), lambda: files)
        different = sorted(file for file, _ in files.items() ^ earlier.items())
        if different in ([], ["."]):
            _report(name, _CHANGED)
        elif file := next(filter(matters, different), None):
            _report(name, f"{_CHANGED} (see {file})")


def without_output(files: Iterable[str], root: Path, source: Path) -> list[str]:
    """The run's own results may lie within a source, and grow with each cluster."""
    store = shared_store()
    if not (store and store.output) or source.resolve().is_relative_to(store.output):
        return list(files)
    is_output = cache(lambda folder: (root / folder).resolve().is_relative_to(store.output))
    return [file for file in files if not is_output(file.rpartition("/")[0])]


def _earlier_digest(name: str, root: Path, aspect: object, digest: bytes) -> bytes | None:
    """If it was another. A link may have been moved, and two hosts may reach one file by different names."""
    places = dict.fromkeys([str(root.absolute() / name), os.path.realpath(root / name)])
    firsts = [first_in_step(("input", place, aspect), digest) for place in places]
    return next((one for one in firsts if one != digest), None)


def _report(name: str, message: str) -> None:
    do_not_share()
    store = shared_store()
    if store and store.on_change == "refuse":
        raise InputError(f"{name}: {message}; run it again")
    # A play may write the file anew for each batch of hosts.
    warn("file-changed", message, Source(name))
