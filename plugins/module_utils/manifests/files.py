"""Finds the files that a name, a folder or a glob stands for."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, NoReturn

from ..base.decoding import searchable
from ..base.errors import InputError
from .exclude import Exclude
from .steadiness import expect_same_files, is_watched, without_output

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

_EXTENSIONS = (".yaml", ".yml", ".json")
_OF_OTHER_TOOLS = frozenset([".chainsaw-test", ".github", ".kyverno-test", "artifacthub-pkg.yml"])
_PROSE = (".md", ".rst", ".adoc", ".html")
_LOOKS_LIKE_A_MANIFEST = re.compile(r'^(?:apiVersion *:|[{ \t]*"apiVersion" *:)', re.MULTILINE)
_BYTES_LOOKED_AT = 4096


class EmptyFolderError(InputError):
    pass


class Found(NamedTuple):
    """Sorted, and relative to the root if the path is."""

    files: list[str]
    others: list[str]
    """In a folder, and without the name of a manifest."""
    passed_over: Sequence[str] = ()
    """The files and folders that belong to other tools."""


def find_files(pattern: str, root: Path) -> list[str]:
    return search(pattern, root, Exclude()).files


def all_files(pattern: str, root: Path) -> list[str]:
    """Whatever their names."""
    files: set[Path] = set()
    for match in matches_of(pattern, root):
        if (root / match).is_dir():
            files.update(files_under(match, root, lambda path: path.name != ".git"))
        else:
            files.add(match)
    return sorted(map(str, files))


def search(pattern: str, root: Path, exclude: Exclude) -> Found:
    """What a file name, folder or glob stands for."""
    matches, expanded = matches_of(pattern, root), with_home(pattern)
    is_literal = (root / expanded).exists()
    # `exclude` is not tried on the folders above the one that the user named.
    named = len(list(takewhile(lambda name: is_literal or not glob.has_magic(name), Path(expanded).parts)))
    left_out: list[Path] = []
    passed_over: set[str] = set()

    def is_wanted(path: Path) -> bool:
        if exclude.matches(path):
            left_out.append(path)
            return False
        if belongs_to_another_tool(path) and len(path.parts) > named:
            passed_over.add(str(path))
            return False
        return path.name != ".git"

    files: set[str] = set()
    others: set[str] = set()
    folders: list[Path] = []
    for match in matches:
        if not all(is_wanted(one) for one in (match, *match.parents) if one.parts and len(one.parts) >= named):
            continue
        if not (root / match).is_dir():
            files.add(str(match))
            continue
        for file in files_under(match, root, is_wanted, folders.append):
            (files if has_a_manifests_name(file) else others).add(str(file))
    if is_watched():
        _expect_same_finds(expanded, root, files, exclude, folders)
    if not files and not left_out:
        raise EmptyFolderError(f"{pattern}: holds no {', '.join(_EXTENSIONS)} file{_where(pattern, root)}")
    return Found(sorted(files), sorted(others - files), sorted(passed_over))


def _expect_same_finds(pattern: str, root: Path, found: set[str], exclude: Exclude, walked: list[Path]) -> None:
    files = without_output(found, root, root / pattern)
    expect_same_files(pattern, root, dict.fromkeys(files), ("finds", str(root), pattern, exclude.patterns))
    if (root / pattern).is_file():
        return
    # Other hosts may reach its folders by other names and globs, and exclude other files.
    taken = {path for file in files for path in (Path(file), *Path(file).parents)}
    above, last = os.path.split(pattern)
    searched = [] if (root / pattern).is_dir() else globbed(f"{above or '.'}/", root)
    wanted = dict.fromkeys(map(Path, searched), last) | dict.fromkeys(walked, "*")

    def matters(folder: Path, name: str) -> bool:
        path = folder / name
        if (root / path).exists():
            return path in taken
        was_searched = "**" in above and not has_a_manifests_name(path)
        return (was_searched or fnmatchcase(name, wanted[folder])) and not exclude.matches(path)

    for folder in sorted(one for one in wanted if not exclude.matches(one) and os.access(root / one, os.R_OK)):
        entries = (one for one in os.scandir(root / folder) if one.is_dir() or has_a_manifests_name(Path(one)))
        names = dict.fromkeys(one.name for one in entries)
        expect_same_files(str(folder), root, names, "entries", partial(matters, folder))


def matches_of(pattern: str, root: Path) -> list[Path]:
    """There is at least one."""
    if not pattern:
        raise InputError("a path is empty")
    if "\0" in pattern:
        raise InputError(f"{pattern!r}: a path cannot hold a NUL character")
    expanded = with_home(pattern)
    matches = globbed(expanded, root)
    if not matches:
        raise InputError(f"{pattern}: matches no file{_where(pattern, root)}")
    return list(map(Path, matches))


def globbed(pattern: str, root: Path) -> list[str]:
    return [pattern] if (root / pattern).exists() else sorted(glob.glob(pattern, root_dir=root, recursive=True))


def _where(pattern: str, root: Path) -> str:
    return "" if Path(with_home(pattern)).is_absolute() else f" in {root.absolute()}"


def belongs_to_another_tool(path: Path) -> bool:
    return path.name in _OF_OTHER_TOOLS


def has_a_manifests_name(file: Path) -> bool:
    return file.name.lower().endswith(_EXTENSIONS) or file.name in KUSTOMIZATION_NAMES


def with_home(path: str) -> str:
    return os.path.expanduser(path)


def exists(path: str | Path) -> bool:
    """Also for text that is no name. Before Python 3.14, `Path.exists` raises an error that quotes a long one."""
    return "\0" not in str(path) and os.access(path, os.F_OK)


def seems_meant_as_manifest(file: str, root: Path) -> bool:
    """For one of `Found.others`."""
    path = Path(file)
    if path.name.lower().rstrip().endswith(_EXTENSIONS):
        return True
    if path.name.lower().endswith(_PROSE) or not (root / file).is_file():
        return False
    try:
        with (root / file).open("rb") as stream:
            start = stream.read(_BYTES_LOOKED_AT)
    except OSError:
        return False
    return bool(_LOOKS_LIKE_A_MANIFEST.search(searchable(start)))


def files_under(
    match: Path, root: Path, is_wanted: Callable[[Path], bool], on_folder: Callable[[Path], object] = str
) -> Iterator[Path]:
    top = root / match
    visited = set()
    # kubectl passes over a link to a folder. Here that would leave objects unchecked, or policies unused.
    for folder, subfolders, names in os.walk(top, onerror=_raise, followlinks=True):
        real_folder = Path(folder).resolve()
        if real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        relative = match / Path(folder).relative_to(top)
        on_folder(relative)
        subfolders[:] = sorted(name for name in subfolders if is_wanted(relative / name))
        yield from filter(is_wanted, (relative / name for name in names))


def _raise(error: OSError) -> NoReturn:
    """Without this, os.walk passes over a folder that it may not read."""
    raise error
