"""The one manifest reader: files, folders, globs and inline objects in, the objects that kubectl would see out."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..base.data import dig, plain, type_name
from ..base.errors import InputError, refuse
from ..base.objects import OWN_API_VERSION, Manifest, Source, group_of
from ..base.validation import Check, map_of, record, string, word
from ..secrets import vault, vaulted
from .document import Document, ParseError, RepeatedKey
from .exclude import Exclude
from .file_content import described, read_content
from .files import EmptyFolderError, Found, search, seems_meant_as_manifest
from .parsed import parsed
from .sops import SOPS, is_sops_encrypted, without_sops
from .unknowns import with_unknowns
from .warnings import warn, warn_empty, warn_not_read

_CHECKING_GROUPS = (
    "templates.gatekeeper.sh",
    "constraints.gatekeeper.sh",
    "test.gatekeeper.sh",
    "policy.kcloudlabs.io",
    "kyverno.io",
    "policies.kyverno.io",
    "cli.kyverno.io",
    group_of(OWN_API_VERSION),
)
_CHECKING_KINDS = ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
"""In policies, waivers and tests, a value that a repeated key drops would be a dropped check."""
_STARTS_AN_OBJECT = ("apiVersion", "kind")
_ENOUGH_PROBLEMS = 1000
"""The task fails anyway, and more would only take memory."""
_FIT_TO_SHOW = re.compile(r"[\w./-]{1,320}")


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
    """Yield the inline objects, then the files' objects, holding one file at a time. Nothing is built or rendered.

    Problems are collected and raised after the last object, so draw no conclusion before the iterator is spent.
    `option` is the name by which messages refer to `inline`.
    """
    problems: list[str] = []
    yield from inline_manifests(inline, option, problems)
    found = joined(searched(paths, root, Exclude(), problems).values(), root)
    warn_of_others(found.others, root)
    for file in found.files:
        yield from file_manifests(file, root, problems)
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


def distinct_files(patterns: Iterable[str], root: Path, problems: list[str]) -> list[str]:
    return joined(searched(patterns, root, Exclude(), problems).values(), root).files


def searched(
    patterns: Iterable[str], root: Path, exclude: Exclude, problems: list[str], empty: list[str] | None = None
) -> dict[str, Found]:
    """With `empty`, what is said of a folder that has no manifests goes there, and is no problem."""
    found = {}
    for pattern in patterns:
        try:
            found[pattern] = search(pattern, root, exclude)
        except EmptyFolderError as error:
            (problems if empty is None else empty).append(str(error))
        except (InputError, OSError, RuntimeError) as error:
            problems.append(described(error, pattern))
    return found


def joined(found: Iterable[Found], root: Path) -> Found:
    """A file that is found twice keeps its first name."""
    files: dict[str, str] = {}
    others: dict[str, str] = {}
    for one in found:
        for kept, names in ((files, one.files), (others, one.others)):
            for name in names:
                kept.setdefault(os.path.realpath(root / name), name)
    return Found(list(files.values()), [name for path, name in others.items() if path not in files])


def warn_of_others(others: Iterable[str], root: Path) -> None:
    for file in others:
        if seems_meant_as_manifest(file, root):
            warn_not_read(file, "its name does not end in .yaml, .yml or .json")


def inline_manifests(inline: Iterable[Any], option: str, problems: list[str]) -> Iterator[Manifest]:
    for index, value in enumerate(inline):
        origin = f"{option}[{index}]"
        try:
            yield from _objects(plain(value), origin, (), problems)
        except InputError as error:
            problems.append(f"{origin}: {error}")


def file_manifests(
    file: str,
    root: Path,
    problems: list[str],
    wanted: Callable[[Any], bool] = lambda value: True,
    *,
    sops: bool = False,
) -> Iterator[Manifest]:
    """`wanted` chooses among the file's documents. With `sops`, ciphertext is an unknown value, and no problem."""
    is_empty = True
    try:
        content = read_content(file, root)
        for document in parsed(content.text):
            is_empty = is_empty and document.value is None
            if not wanted(document.value):
                continue
            for manifest in document_manifests(document, file, problems, sops=sops):
                if content.was_encrypted:
                    vaulted.mark_whole(manifest.body)
                yield manifest
            if len(problems) >= _ENOUGH_PROBLEMS:
                return
    except ParseError as error:
        problems.append(f"{Source(file, error.line)}: {error}")
    except (InputError, OSError) as error:
        problems.append(described(error, file))
    else:
        if is_empty:
            warn_empty(file)


def file_documents(text: str, file: str, *, sops: bool = False) -> list[Document]:
    """Those that are not empty, of a file that need not hold objects."""
    try:
        found = [document for document in parsed(text) if document.value is not None]
    except ParseError as error:
        raise InputError(f"{Source(file, error.line)}: {error}") from None
    if sops:
        return [one._replace(value=without_sops(one.value)) for one in found]
    refuse(f"{Source(file, one.line)}: {SOPS}" for one in found if is_sops_encrypted(one.value))
    return found


def document_manifests(
    document: Document, file: str, problems: list[str], *, with_lines: bool = True, sops: bool = False
) -> Iterator[Manifest]:
    def at(line: int) -> Source:
        return Source(file, line if with_lines else 0)

    value = without_sops(document.value) if sops else document.value
    manifests = _objects(value, at(document.line), list(map(at, document.item_lines)), problems)
    if value is not document.value:
        manifests = map(with_unknowns, manifests)
    if not document.repeated_keys:
        yield from manifests
        return
    listed = list(manifests)
    kinds = (one.group_kind for one in listed)
    is_error = not listed or any(group in _CHECKING_GROUPS or kind in _CHECKING_KINDS for group, kind in kinds)
    for repeated in document.repeated_keys:
        if is_error or repeated.key in _STARTS_AN_OBJECT:
            problems.append(f"{at(repeated.line)}: {repetition(repeated)}")
        else:
            resource = listed[0].identity if len(listed) == 1 else None
            warn("repeated-key", repetition(repeated), at(repeated.line), resource)
    yield from listed


def repetition(repeated: RepeatedKey) -> str:
    key = f"the key {repeated.key}" if _FIT_TO_SHOW.fullmatch(repeated.key) else "a key"
    hint = "; is a --- missing between two documents?" if repeated.key in _STARTS_AN_OBJECT else ""
    return f"{key} is repeated, so its earlier value is lost{hint}"


def _objects(
    value: Any, origin: Source | str, item_origins: Sequence[Source], problems: list[str]
) -> Iterator[Manifest]:
    if value is None:
        return
    if not (isinstance(value, dict) and "items" in value and isinstance(value.get("kind"), str)):
        yield from checked_manifest(value, origin, problems)
        return
    # To kubectl, `items` makes a list of any kind, and the object itself vanishes. Here both readings are checked.
    is_list = value["kind"].endswith("List")
    if not is_list:
        yield from checked_manifest(value, origin, problems)
    items = [] if value["items"] is None else value["items"]
    if not isinstance(items, list):
        if is_list:
            problems.append(f"{origin}: items: must be a list, not {type_name(items)}")
        return
    implied_type = {"apiVersion": value.get("apiVersion"), "kind": value["kind"].removesuffix("List")}
    for index, item in enumerate(takewhile(lambda _: len(problems) < _ENOUGH_PROBLEMS, items)):
        item_origin = item_origins[index] if len(item_origins) == len(items) else origin
        if not (is_list or dig(item, "apiVersion") or dig(item, "metadata")):
            continue
        if isinstance(item, dict) and isinstance(item.get("items"), list):
            problems.append(f"{item_origin}: kubectl does not read a list inside a list")
        elif isinstance(item, dict) and not item.get("apiVersion") and not item.get("kind"):
            yield from checked_manifest({**item, **implied_type}, item_origin, problems)
        else:
            yield from checked_manifest(item, item_origin, problems)


def checked_manifest(value: Any, origin: Source | str, problems: list[str]) -> Iterator[Manifest]:
    if isinstance(value, str) and vault.HEADER in value:
        problems.append(f"{origin}: is Ansible Vault text, which is decrypted only if the file starts with it")
    elif not isinstance(value, dict):
        problems.append(f"{origin}: expected a Kubernetes object, found {type_name(value)}")
    elif "sops" in value and is_sops_encrypted(value):
        problems.append(f"{origin}: {SOPS}")
    elif found := [f"{origin}: {problem}" for problem in _OBJECT(value, "")]:
        problems.extend(found)
    else:
        vaulted.mark_known(value)
        yield Manifest(value, origin)
