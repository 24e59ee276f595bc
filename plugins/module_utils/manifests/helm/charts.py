"""An entry of `charts`: which chart, and with what values."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...base.data import Object, one_or_many, plain, type_name
from ...base.errors import InputError, refuse
from ...base.objects import Source
from ...base.options import named
from ...base.validation import anything, boolean, map_of, matching, one_or_list_of, record, satisfies, then, word
from ...secrets import vault
from ...secrets.fields import leaves
from ..file_content import described, read_content
from ..files import exists, with_home
from ..layout import CHART_FILE
from ..reader import file_documents, repetition
from ..warnings import warn, warn_empty

_ARGUMENT = then(word, satisfies(str.isprintable, "must be one line of printable text"))
_ENTRY = record(
    {
        **dict.fromkeys(["chart", "version", "repo", "release"], _ARGUMENT),
        "namespace": matching(r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?", "must be the name of a namespace"),
        "values": map_of(anything),
        "values_files": one_or_list_of(_ARGUMENT),
        "plain_http": boolean,
    },
    required=["chart"],
)
_URL = re.compile(r"[a-z][a-z0-9+.-]*://")
_IN_A_KNOWN_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.tgz)")


class Values(NamedTuple):
    merged: Object
    vaulted: list[str]
    """Those from files that were encrypted as a whole."""


class Chart(NamedTuple):
    entry: Object
    option: str
    """Such as `charts[0]`."""
    root: Path

    @property
    def path(self) -> Path | None:
        """Of a chart that is a folder or an archive."""
        path = self.root.absolute() / with_home(self.entry["chart"])
        return path if not self.entry.get("repo") and exists(path) else None

    @property
    def values_files(self) -> list[str]:
        return [with_home(file) for file in one_or_many(self.entry.get("values_files"))]

    @property
    def local_paths(self) -> list[Path]:
        return [*filter(None, [self.path]), *(self.root / file for file in self.values_files)]

    def contents(self) -> Iterator[bytes]:
        """Of each file of a local chart, but for hidden ones such as Git's."""
        if path := self.path:
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts):
                    yield file.read_bytes()

    def problems(self) -> Iterator[str]:
        chart, repo, path = self.entry["chart"], self.entry.get("repo"), self.path
        if repo and not _URL.match(repo):
            yield "repo: must be a URL; for a repository that `helm repo add` named, write chart: REPOSITORY/CHART"
        elif not (path or repo or _URL.match(chart) or _IN_A_KNOWN_REPOSITORY.fullmatch(chart)):
            yield f"chart: there is no {chart} in {self.root.absolute()}, and no repo is given"
        elif path and path.is_dir() and not (path / CHART_FILE).exists():
            yield f"chart: {chart} has no {CHART_FILE}"
        elif path and not (path.is_dir() or path.is_file()):
            yield f"chart: {chart} is neither a folder nor an archive"

    def values(self) -> Values:
        """As Helm merges them: each file over the one before, and `values` over all."""
        merged: Object = {}
        secret = []
        for file in (*self._own_vaulted_values(), *self.values_files):
            try:
                text, was_encrypted = read_content(file, self.root)
            except OSError as error:
                raise InputError(described(error, file)) from None
            if not (found := file_documents(text, file)):
                warn_empty(file)
            for value, line, _, repeated_keys in found:
                if not isinstance(value, dict):
                    raise InputError(f"{Source(file, line)}: values must be a map, not {type_name(value)}")
                for repeated in repeated_keys:
                    warn("repeated-key", repetition(repeated), Source(file, repeated.line))
                merged = merged_values(merged, value)
                if was_encrypted:
                    secret += [leaf.text for leaf in leaves(value)]
        return Values(merged_values(merged, self.entry.get("values") or {}), secret)

    def _own_vaulted_values(self) -> list[str]:
        """Helm would take a `!vault` value in the chart's values.yaml for text."""
        file = str(Path(with_home(self.entry["chart"]), "values.yaml"))
        is_there = self.path and (self.root / file).is_file()
        return [file] if is_there and vault.HEADER.encode() in (self.root / file).read_bytes() else []


def read_charts(entries: Iterable[Any], root: Path, problems: list[str]) -> list[Chart]:
    charts = []
    for index, given in enumerate(entries):
        option = f"{named('charts')}[{index}]"
        try:
            chart = Chart(plain(given), option, root)
            refuse(_ENTRY(chart.entry, option))
            refuse(f"{option}.{problem}" for problem in chart.problems())
            charts.append(chart)
        except InputError as error:
            problems += error.problems
    return charts


def merged_values(under: Object, over: Object) -> Object:
    return under | {
        key: merged_values(under[key], value) if isinstance(value, dict) and isinstance(under.get(key), dict) else value
        for key, value in over.items()
    }
