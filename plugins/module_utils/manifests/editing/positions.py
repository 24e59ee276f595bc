"""Gives findings the line and column of their fields. Only the documents that have a finding are parsed for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...base.errors import InputError
from ...base.findings import Finding
from ...base.libraries import yaml
from ...base.objects import Identity
from ...base.pointers import words_of
from ..document import ParseError
from ..file_content import read_text
from .syntax import File, YamlNode

_FEW_FINDINGS = 200


class _Wanted(NamedTuple):
    """A finding's field."""

    number: int
    line: int
    resource: Identity
    path: str


_InDocument = tuple[File, list[_Wanted]]


def located(findings: Iterable[Finding], root: Path, busy_forks: int = 0) -> list[Finding]:
    """The fields of a rendered object may come from anywhere, and those of an encrypted file have no lines."""
    placed = list(findings)
    by_file: dict[str, list[_Wanted]] = defaultdict(list)
    for number, one in enumerate(placed):
        source = one.source
        if source and source.is_as_written and one.resource and one.path and one.is_in_object and not one.position:
            by_file[source.file].append(_Wanted(number, source.line, one.resource, one.path))
    documents = _by_document(by_file, root)
    if sum(map(len, by_file.values())) <= _FEW_FINDINGS:
        shares = [_positions(documents)]
    else:
        from ...base.workers import in_shares  # A small check does not pay for it.

        shares = in_shares(_positions, documents, busy_forks)
    for positions in shares:
        for number, position in positions.items():
            placed[number] = replace(placed[number], position=position)
    return placed


def _by_document(by_file: dict[str, list[_Wanted]], root: Path) -> Iterator[_InDocument]:
    for name, wanted in by_file.items():
        with _unless_changed():
            file = File(read_text(name, root))
            by_document: dict[int, list[_Wanted]] = defaultdict(list)
            for one in wanted:
                by_document[file.index_at(one.line)].append(one)
            for together in by_document.values():
                yield file.around(min(one.line for one in together)), together


def _positions(documents: Iterable[_InDocument]) -> dict[int, tuple[int, int]]:
    positions = {}
    for file, wanted in documents:
        with _unless_changed():
            for one in wanted:
                if found := file.find(one.line, one.resource):
                    document, steps = found
                    offset = _offset(document.root, [*map(str, steps), *words_of(one.path)])
                    positions[one.number] = document.position(offset)
        for document in file.documents:
            document.release()
    return positions


def _unless_changed() -> suppress:
    """The file may have changed since it was checked. Its findings then keep the object's line."""
    return suppress(InputError, ParseError, OSError, ValueError, KeyError, RecursionError, yaml.YAMLError)


def _offset(node: YamlNode, words: Iterable[str]) -> int:
    """Of the field's key, or else of the nearest parent's. Behind an alias, that is where the anchor has it."""
    offset = node.start
    for word in words:
        if entry := node.entry(word):
            offset, node = entry.key.start, entry.value
        elif word.isascii() and word.isdecimal() and (item := node.child(int(word))):
            offset, node = item.start, item
        else:
            break
    return offset
