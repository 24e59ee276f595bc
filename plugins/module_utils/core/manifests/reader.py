"""The one manifest reader: files, folders, globs and inline objects in, the objects that kubectl would see out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..data import plain, type_name
from ..errors import InputError, refuse
from ..objects import Manifest, Source
from ..schema import Check, map_of, record, string, word
from .document import ParseError
from .files import find_files, read_text
from .stream import documents


def _text_or_null(value: Any, path: str) -> Iterator[str]:
    return string("" if value is None else value, path)


_METADATA = {
    **dict.fromkeys(["name", "generateName", "namespace"], string),
    **dict.fromkeys(["labels", "annotations"], map_of(_text_or_null)),
}
_OBJECT = record(
    {"apiVersion": word, "kind": word, "metadata": record(_METADATA, closed=False)},
    required=["apiVersion", "kind"],
    closed=False,
)


def read_manifests(
    inline: Iterable[Any] = (), paths: Iterable[str] = (), root: Path = Path(), option: str = "resources"
) -> Iterator[Manifest]:
    """Yield the inline objects, then the files' objects, holding one file at a time.

    Problems are collected and raised after the last object, so draw no conclusion before the iterator is spent.
    `option` is the name by which messages refer to `inline`.
    """
    problems: list[str] = []
    for index, value in enumerate(inline):
        origin = f"{option}[{index}]"
        try:
            yield from _objects(plain(value), origin, (), problems)
        except InputError as error:
            problems.append(f"{origin}: {error}")
    for file in distinct_files(paths, root, problems):
        try:
            for value, line, item_lines in documents(read_text(file, root)):
                yield from _objects(value, Source(file, line), [Source(file, at) for at in item_lines], problems)
        except ParseError as error:
            problems.append(f"{Source(file, error.line)}: {error}")
        except (InputError, OSError) as error:
            problems.append(_described(error, file))
    refuse(problems)


def validated(manifests: Iterable[Manifest], schema: Check) -> list[Manifest]:
    """All the manifests, or an error with the reader's problems and the schema's together."""
    problems: list[str] = []
    read = []
    try:
        for manifest in manifests:
            problems += [f"{manifest.origin}: {problem}" for problem in schema(manifest.body, "")]
            read.append(manifest)
    except InputError as error:
        problems += error.problems
    refuse(problems)
    return read


def distinct_files(patterns: Iterable[str], root: Path, problems: list[str]) -> Iterable[str]:
    files: dict[Path, str] = {}
    for pattern in patterns:
        try:
            for file in find_files(pattern, root):
                files.setdefault((root / file).resolve(), file)
        except (InputError, OSError, RuntimeError) as error:
            problems.append(_described(error, pattern))
    return files.values()


def _described(error: Exception, path: str) -> str:
    return str(error) if isinstance(error, InputError) else f"{path}: cannot be read: {error}"


def _objects(
    value: Any, origin: Source | str, item_origins: Sequence[Source], problems: list[str]
) -> Iterator[Manifest]:
    if value is None:
        return
    # To kubectl, `items` makes a list. The kind's name does not.
    if not (isinstance(value, dict) and "items" in value and isinstance(value.get("kind"), str)):
        yield from _checked(value, origin, problems)
        return
    items = [] if value["items"] is None else value["items"]
    if not isinstance(items, list):
        problems.append(f"{origin}: items: must be a list, not {type_name(items)}")
        return
    implied_type = {"apiVersion": value.get("apiVersion"), "kind": value["kind"].removesuffix("List")}
    for index, item in enumerate(items):
        item_origin = item_origins[index] if len(item_origins) == len(items) else origin
        if isinstance(item, dict) and isinstance(item.get("items"), list):
            problems.append(f"{item_origin}: kubectl does not read a list inside a list")
        elif isinstance(item, dict) and not item.get("apiVersion") and not item.get("kind"):
            yield from _checked({**item, **implied_type}, item_origin, problems)
        else:
            yield from _checked(item, item_origin, problems)


def _checked(value: Any, origin: Source | str, problems: list[str]) -> Iterator[Manifest]:
    if not isinstance(value, dict):
        problems.append(f"{origin}: expected a Kubernetes object, found {type_name(value)}")
    elif found := [f"{origin}: {problem}" for problem in _OBJECT(value, "")]:
        problems.extend(found)
    else:
        yield Manifest(value, origin)
