"""Reads the paths of a check as the repository that they are, and says what it could not see."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.decoding import searchable
from ...base.errors import InputError
from ...base.objects import CRD, OWN_API_VERSION, Identity, Manifest, Source
from ...base.options import named
from ...secrets import vault
from ..file_content import read_bytes
from ..kustomize.kustomization import GROUP, Kustomization
from ..layout import CHART_FILE, as_a_chart, chart_entry, is_under
from ..passing_over import is_our_output, is_plainly_no_manifest
from ..reader import file_manifests
from ..sops import CIPHERTEXT
from ..sources import OpenSources
from ..warnings import warn_not_read
from .charts import ChartInputs, RepositoryCharts, read_map
from .checkout import Checkout
from .coverage import Coverage, not_rendered
from .expansion import Expansion
from .folders import Folders, NotRenderableError
from .kinds import POINTERS, pointers_among
from .origins import Origins
from .parts import Parts

_HIDING_WORDS = (vault.HEADER, "!!binary", "\\u", "\\U", "\\x", *(f"\\{one}" for one in "\n\r\x85\u2028\u2029"))
"""With one of these, a file may spell any word in another way."""


@dataclass(frozen=True)
class CheckSettings:
    coverage: Coverage
    origins: Origins
    follows: bool = True
    """Otherwise pointers and charts that are not listed are only counted."""
    kubernetes_version: str | None = None
    references: Callable[[], Iterable[Manifest]] = list


@dataclass
class Repository:
    opened: OpenSources
    settings: CheckSettings

    def manifests(self) -> Iterator[Manifest]:
        coverage = self.settings.coverage
        coverage.passed_over.update(self.opened.layout.passed_over)
        for manifest in self._manifests():
            body, source = manifest.body, manifest.source
            is_sealed = manifest.unknowns and CIPHERTEXT.search(f"{body['apiVersion']} {body['kind']}")
            if not source or not (is_sealed or body["apiVersion"] == OWN_API_VERSION):
                yield manifest
            elif is_sealed and ("spec" in body or "items" in body):
                reason = "even its kind is encrypted with SOPS; encrypt only data and stringData"
                coverage.findings.append(not_rendered(_identity("File", source.file), source, reason))
            else:
                coverage.passed_over.add(source.file)

    def _manifests(self) -> Iterator[Manifest]:
        opened, parts = self.opened, self._parts
        given = Expansion(manifests=list(self._substituted(opened.given(), opened.problems)))
        roots = [given, *map(self._built, parts.kustomizations)]
        # Without values, a lone $ is only a shell's or a container's own variable.
        sigil = "$" if opened.sources.variables.are_in_force else "${"
        signs = {file: _Signs.in_file(file, self._root, sigil) for file in parts.files}
        may_point = any(one.pointer for one in signs.values()) or any(pointers_among(one.manifests) for one in roots)
        if may_point or parts.charts or opened.charts:
            yield from self._followed([*(self._whole_file(file, signs[file]) for file in parts.files), *roots])
            return
        # With nothing to follow, the objects of a large file can be let go one by one.
        yield from given.manifests
        for file in parts.files:
            yield from self._file(file, signs[file], opened.problems)
        yield from self._concluded(roots[1:])

    def _followed(self, roots: list[Expansion]) -> Iterator[Manifest]:
        opened, settings, sources = self.opened, self.settings, self.opened.sources
        crds = [manifest for root in roots for manifest in root.manifests if manifest.group_kind == CRD]
        roots.append(Expansion(manifests=list(opened.of_charts([crd.body for crd in crds]))))
        if not settings.follows:
            settings.coverage.not_followed = len(self._parts.charts) + sum(
                len(pointers_among(one.manifests)) for one in roots
            )
            return self._concluded(roots)
        from .pointer import Toolkit
        from .walk import Walk  # A check of plain files does not pay for these.

        references = Expansion(manifests=list(settings.references()))
        at_hand = [*crds, *references.manifests]
        charts = RepositoryCharts(
            self._checkout, settings.origins, sources.seconds, settings.kubernetes_version, at_hand
        )
        with closing(charts):
            roots += (self._with_defaults(chart, charts) for chart in self._parts.charts)
            tools = Toolkit(self._checkout, self._folders, charts, sources.variables, sources.namespace)
            return self._concluded(Walk(roots, references, tools).expansions())

    def _concluded(self, expansions: list[Expansion]) -> Iterator[Manifest]:
        claims = set[str]().union(*(one.claims for one in expansions))
        self.settings.coverage.bases = self._parts.bases(claims)
        for file in self._parts.unused_components(claims):
            if self.settings.follows:
                warn_not_read(file, "no kustomization that is built includes it")
        for expansion in expansions:
            self.opened.problems.extend(expansion.problems)
            self.settings.coverage.findings += expansion.findings
            yield from expansion.manifests

    def _whole_file(self, file: str, signs: _Signs) -> Expansion:
        expansion = Expansion(os.path.realpath(self._root / file))
        expansion.manifests = list(self._file(file, signs, expansion.problems))
        return expansion

    def _file(self, file: str, signs: _Signs, problems: list[str]) -> Iterator[Manifest]:
        is_named = file in self.opened.layout.named_files
        if file.endswith(".tgz"):
            problems.append(as_a_chart(file))
            return
        found: list[str] = []
        is_passed_over = not is_named and is_our_output(file, self._root)
        if not is_passed_over:
            manifests = file_manifests(file, self._root, found, sops=True)
            yield from self._substituted(manifests, problems) if signs.variable else manifests
        if is_passed_over or (found and not is_named and self._is_no_manifest(file)):
            self.settings.coverage.passed_over.add(file)
        else:
            problems += found

    def _is_no_manifest(self, file: str) -> bool:
        """A chart may take in any of its files as a template."""
        is_in_a_chart = is_under(file, self.opened.layout.chart_folders)
        return is_plainly_no_manifest(file, self._root, may_be_a_template=is_in_a_chart)

    def _built(self, kustomization: Kustomization) -> Expansion:
        expansion = Expansion(os.path.realpath(kustomization.path))
        try:
            built = self._folders.build(self._checkout.tops(kustomization.file)[0], kustomization)
            expansion.manifests = list(self._substituted(built, expansion.problems))
        except InputError as error:
            # In a chart's folder, it may be meant for what the chart renders.
            if isinstance(error, NotRenderableError) or is_under(kustomization.file, self.opened.layout.chart_folders):
                identity = _identity("Kustomization", str(Path(kustomization.file).parent), f"{GROUP}/v1beta1")
                expansion.findings.append(not_rendered(identity, Source(kustomization.file), str(error)))
            else:
                expansion.problems += error.problems
        return expansion

    def _with_defaults(self, chart: str, charts: RepositoryCharts) -> Expansion:
        """It counts only if no pointer deploys the chart. Its real values are then unknown."""
        folder, file = (self._root / chart).resolve(), str(Path(chart, CHART_FILE))
        expansion, seen = Expansion(str(folder / CHART_FILE)), "so it was checked only with its default values"
        try:
            about = read_map(folder / CHART_FILE, file)
            if about.get("type") == "library":
                return expansion
            inputs = ChartInputs(str(about.get("name")), self.opened.sources.namespace)
            expansion.manifests = charts.render(self._checkout.tops(file)[0], folder, inputs)
        except (InputError, OSError) as error:
            seen = f"and its default values do not render it ({error})"
        advice = f"list it as `{chart_entry(chart)}`, or add it to {named('exclude')}"
        reason = f"is a Helm chart that nothing here deploys, {seen}; {advice}"
        expansion.findings.append(not_rendered(_identity("Chart", chart), Source(file), reason))
        return expansion

    def _substituted(self, manifests: Iterable[Manifest], problems: list[str]) -> Iterator[Manifest]:
        return self.opened.sources.variables.put_into(manifests, problems)

    @property
    def _root(self) -> Path:
        return self.opened.sources.root

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.opened.layout, self._root)

    @cached_property
    def _checkout(self) -> Checkout:
        return Checkout(self._root, self.opened.sources.paths)

    @cached_property
    def _folders(self) -> Folders:
        return Folders(self._checkout, self.opened.layout.reader, self.settings.origins, self.opened.sources.seconds)


class _Signs(NamedTuple):
    """What a file may hold, by its words alone."""

    pointer: bool = False
    variable: bool = False

    @classmethod
    def in_file(cls, file: str, root: Path, sigil: str) -> _Signs:
        try:
            text = searchable(read_bytes(file, root))
        except (InputError, OSError):
            return cls()  # Reported when it is read.
        is_opaque = any(mark in text for mark in _HIDING_WORDS)
        return cls(is_opaque or any(group in text for group, _ in POINTERS), is_opaque or sigil in text)


def _identity(kind: str, name: str, api_version: str = "v1") -> Identity:
    """What a waiver can name, for a thing that is no object."""
    return Identity(api_version, kind, "", name)
