"""Sorts what the paths hold into plain files, kustomizations to build, and charts that must be listed as such."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ..base.errors import InputError
from ..base.lines import abridged
from ..base.options import named
from .exclude import Exclude
from .file_content import read_bytes
from .files import Found, exists, with_home
from .kustomize.kustomization import Kustomization, Kustomizations
from .reader import joined, searched, warn_of_others
from .warnings import warn, warn_not_read

CHART_FILE = "Chart.yaml"

_FOLDERS_OF_HELM = ("charts", "crds", "templates")
_OVERLAYS_SHOWN = 5


class Layout:
    def __init__(
        self,
        paths: Iterable[str],
        root: Path,
        exclude: Exclude,
        taken: Iterable[Path],
        empty: list[str] | None,
        *,
        opens_charts: bool,
    ) -> None:
        """`taken` are the charts, values files and templates that are given as such. `empty` is as for `searched`.

        If it `opens_charts`, what Helm does not read in a chart's folder counts like anything else.
        """
        self._opens_charts = opens_charts
        self.chart_folders: set[Path] = set()
        self.problems: list[str] = []
        self._root = root
        self._taken = {os.path.realpath(path) for path in taken}
        self.reader = Kustomizations(root)
        self._kustomizations: dict[str, list[Kustomization]] = {}
        """By the path that holds them."""
        self.beside: list[str] = []
        """The files in the folders of kustomizations."""
        self.charts: list[str] = []
        """The folders of those that are not given as charts."""
        self._charts_beside: set[str] = set()
        found = searched(paths, root, exclude, self.problems, empty)
        self.passed_over = [name for one in found.values() for name in one.passed_over]
        parts = {path: self._plain_part(path, one) for path, one in found.items()}
        plain = joined(parts.values(), root)
        paths_by_file = {file: path for path, part in reversed(parts.items()) for file in part.files}
        self.files = {file: paths_by_file[file] for file in plain.files}
        """With the path that holds each."""
        self.named_files = {file for path in parts if (root / with_home(path)).is_file() for file in parts[path].files}
        """Those that a path names by themselves."""
        warn_of_others(plain.others, root)
        for pattern in exclude.unused:
            warn("unused-exclude", f"{named('exclude')}: {pattern!r} matches no file or folder")

    def held(self) -> list[Kustomization]:
        return list(dict.fromkeys(one for found in self._kustomizations.values() for one in found))

    def named(self) -> list[Kustomization]:
        return [one for path in self._kustomizations for one in self._named(path)]

    def chart_problems(self) -> list[str]:
        return [as_a_chart(chart) for chart in self.charts if chart not in self._charts_beside]

    def kustomizations(self, *, writing: bool) -> list[tuple[Kustomization, str]]:
        """The one that a path names, or else each under it that no other includes. Each comes with its path."""
        named = {path: self._named(path) for path in self._kustomizations}
        included = _included([one for path, held in self._kustomizations.items() for one in named[path] or held])
        chosen: dict[Path, tuple[Kustomization, str]] = {}
        for path, held in self._kustomizations.items():
            tops = named[path] or [one for one in held if not (one.folder in included or one.is_component)]
            if writing and len(tops) > 1:
                raise InputError(_several(path, tops))
            chosen |= {one.folder: (one, path) for one in tops}
        self._warn_of_unused(one for one, _ in chosen.values())
        return list(chosen.values())

    def _plain_part(self, path: str, found: Found) -> Found:
        charts = chart_folders(found.files) | set(filter(None, map(self._chart_of_template, found.files)))
        self.chart_folders |= charts
        closed = {chart / name for chart in charts for name in _FOLDERS_OF_HELM} if self._opens_charts else charts
        files, others = (
            [one for one in names if not (is_under(one, closed) or _is_helms(one, charts) or self._is_taken(one))]
            for names in (found.files, found.others)
        )
        folders = self._find_kustomizations(path, files)
        self.beside += [file for file in files if is_under(file, folders)]
        for chart in map(str, sorted(charts)):
            if not (chart in self.charts or is_under(chart, closed) or self._is_taken(chart)):
                self.charts.append(chart)
                if is_under(chart, folders):
                    self._charts_beside.add(chart)
        return Found(*([one for one in names if not is_under(one, folders)] for names in (files, others)))

    def _chart_of_template(self, file: str) -> Path | None:
        """For a path inside a chart. A template that has its `{{ }}` in quotes would pass for a manifest."""
        if "templates" not in file:
            return None
        for folder in Path(file).parents:
            if folder.name == "templates" and exists(self._root / folder.parent / CHART_FILE):
                with suppress(InputError, OSError):  # Reported when the file is read.
                    return folder.parent if b"{{" in read_bytes(file, self._root) else None
        return None

    def _find_kustomizations(self, path: str, files: list[str]) -> set[Path]:
        """Gives their folders, those of unreadable ones too."""
        folders, held = set(), {}
        for file in files:
            try:
                if not (kustomization := self.reader.at(file)):
                    continue
                held[kustomization.folder] = kustomization
            except InputError as error:
                self.problems += error.problems
            folders.add(Path(file).parent)
        self._kustomizations[path] = list(held.values())
        return folders

    def _is_taken(self, path: str) -> bool:
        return bool(self._taken) and os.path.realpath(self._root / path) in self._taken

    def _named(self, path: str) -> list[Kustomization]:
        given = self._root / with_home(path)
        folder = os.path.realpath(given.parent if given.is_file() else given)
        return [one for one in self._kustomizations[path] if str(one.folder) == folder]

    def _warn_of_unused(self, built: Iterable[Kustomization]) -> None:
        """Of a kustomization that is not built, one warning stands for its files too."""
        parts = [part for one in built for part in one.tree()]
        held = self.held()
        used = {os.path.realpath(path) for one in (*parts, *held) for path in (*one.documents, *one.data)}
        used |= {os.path.realpath(self._root / file) for file in self.files}
        if not self.problems:
            for file in (*self.beside, *(f"{chart}/{CHART_FILE}" for chart in sorted(self._charts_beside))):
                if os.path.realpath(self._root / file) not in used:
                    warn_not_read(file, "it is in the folder of a kustomization that does not use it")
        for file in sorted({one.file for one in held} - {part.file for part in parts}):
            warn_not_read(file, "no kustomization that is built includes it")


def chart_folders(files: Iterable[str]) -> set[Path]:
    return {Path(file).parent for file in files if Path(file).name == CHART_FILE}


def _is_helms(file: str, charts: set[Path]) -> bool:
    return (
        bool(charts)
        and Path(file).parent in charts
        and Path(file).name.startswith(("Chart.", "requirements.", "values"))
    )


def is_under(file: str, folders: set[Path]) -> bool:
    return bool(folders) and not folders.isdisjoint(Path(file).parents)


def as_a_chart(path: str) -> str:
    return f"{path}: is a Helm chart, which has to be rendered; list it as `{chart_entry(path)}`, or exclude it"


def chart_entry(path: str) -> str:
    return f"{named('charts')}: [{{chart: {json.dumps(path)}}}]"


def outermost(kustomizations: Collection[Kustomization]) -> list[Kustomization]:
    included = _included(kustomizations)
    return [one for one in kustomizations if not (one.folder in included or one.is_component)]


def _included(kustomizations: Collection[Kustomization]) -> set[Path]:
    """Those in a cycle do not count, so that they are built and kustomize reports it."""
    trees = {one.folder: {part.folder for part in one.tree()} for one in kustomizations if not one.is_component}
    return {part for folder, parts in trees.items() for part in parts if folder not in trees.get(part, ())}


def _several(path: str, tops: list[Kustomization]) -> str:
    shown = ", ".join(abridged([Path(one.file).parent for one in tops], _OVERLAYS_SHOWN, "folders"))
    return (
        f"{path}: holds {len(tops)} kustomizations that no other includes ({shown}), which may be meant for "
        "different clusters; give the folder of each one that this cluster should get"
    )
