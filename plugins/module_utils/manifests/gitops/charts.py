"""Fetches the charts that a repository names, if their origins are allowed, and renders them."""

from __future__ import annotations

import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...base.data import Object, dig, one_or_many
from ...base.errors import InputError, refuse
from ...base.memo import memoized
from ...base.objects import Manifest, Source
from ...secrets.logins import url_logins
from ..file_content import described, read_content
from ..files import all_files
from ..helm.charts import Chart
from ..helm.offline import OfflineCharts
from ..helm.template import ChartTemplate, helm_program
from ..layout import CHART_FILE
from ..reader import file_documents
from ..renderer import fit_to_show, run_renderer
from ..unknowns import with_unknowns
from ..writer import to_yaml
from .checkout import Checkout, within
from .origins import Origins

_DEEPEST_DEPENDENCY = 10
# A schema may name further schemas to fetch, and would refuse the stand-in for an unknown value.
_FLAGS = ["--skip-schema-validation"]


class RemoteChart(NamedTuple):
    repo: str
    name: str
    """Empty if the repository's URL is that of the chart itself."""
    version: str = ""
    plain_http: bool = False


@dataclass
class ChartInputs:
    """All that decides what a chart renders, but for the chart."""

    release: str
    namespace: str
    values: Object = field(default_factory=dict)
    defaults: Object | None = None
    """What takes the place of the chart's own values.yaml."""
    kubernetes_version: str | None = None
    api_versions: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    stand_ins: set[str] = field(default_factory=set)


class RepositoryCharts:
    def __init__(
        self,
        checkout: Checkout,
        origins: Origins,
        seconds: float,
        version: str | None,
        at_hand: list[Manifest],
    ) -> None:
        """`at_hand` are the objects whose CRDs a chart may ask about."""
        self._checkout, self._origins, self._seconds = checkout, origins, seconds
        self._version, self._at_hand = version, at_hand
        self._scratch = tempfile.TemporaryDirectory(prefix="bulwark-")
        self._top = Path(self._scratch.name).resolve()
        self.fetch = memoized(self._fetch)
        self._rendered: dict[tuple[Path, str], list[Manifest]] = {}

    def close(self) -> None:
        self._scratch.cleanup()

    def is_fetched(self, chart: Path) -> bool:
        return chart.is_relative_to(self._top)

    def render(self, top: Path, chart: Path, inputs: ChartInputs) -> list[Manifest]:
        """Each object names its template, which for a fetched chart is relative to the chart."""
        key = chart, repr(inputs)
        if key not in self._rendered:
            self._rendered[key] = self._render(top, chart, inputs)
        return [with_unknowns(manifest, inputs.stand_ins) for manifest in self._rendered[key]]

    def _render(self, top: Path, chart: Path, inputs: ChartInputs) -> list[Manifest]:
        folder = self._whole(top, chart, inputs.defaults)
        name = chart.name if self.is_fetched(chart) else self._checkout.name_of(chart)
        entry = {"chart": str(folder), "release": inputs.release, "values": inputs.values}
        given = Chart(entry, f"release {inputs.release}", self._checkout.root)
        template = ChartTemplate(given, inputs.namespace, self._seconds)
        template.secrets.update(inputs.secrets)
        flags = [*_FLAGS, *(f"--api-versions={api}" for api in inputs.api_versions)]
        renderer = OfflineCharts(inputs.kubernetes_version or self._version, lambda: self._at_hand, flags)
        problems: list[str] = []
        renderings = [rendering for _, rendering in renderer.render([template], [], problems)]
        refuse(problem.replace(str(folder), name) for problem in problems)
        return [_renamed(manifest, folder, name) for manifest in renderings[0].manifests]

    def _whole(self, top: Path, chart: Path, defaults: Object | None, depth: int = 0) -> Path:
        """The chart, or a copy of it that has its dependencies and these defaults."""
        if depth > _DEEPEST_DEPENDENCY:
            raise InputError(f"the dependencies of {chart.name} are nested more than {_DEEPEST_DEPENDENCY} deep")
        if not self.is_fetched(chart):
            for link in filter(Path.is_symlink, chart.rglob("*")):
                within(top, link)
        missing = [one for one in dependencies(chart) if not _is_vendored(chart, one)]
        if not missing and defaults is None:
            return chart
        copy = Path(tempfile.mkdtemp(dir=self._top), chart.name)
        _copy(chart, copy)
        if defaults is not None:
            (copy / "values.yaml").write_text(to_yaml([defaults]), encoding="utf-8")
        for index, dependency in enumerate(missing):
            found = self._dependency(top, chart, dependency)
            _copy(self._whole(top, found, None, depth + 1), copy / "charts" / f"dependency-{index}")
        return copy

    def _dependency(self, top: Path, chart: Path, dependency: Object) -> Path:
        name, repo = str(dependency.get("name")), str(dependency.get("repository") or "")
        if repo.startswith("file://"):
            return within(top, chart / repo.removeprefix("file://"))
        if "://" not in repo:
            raise InputError(f"{chart.name} depends on the chart {name}, which has no URL and is not in its charts/")
        locked = [
            one for one in _listed(chart / "Chart.lock") if one.get("name") == name and one.get("repository") == repo
        ]
        version = (locked[0] if len(locked) == 1 else dependency).get("version")
        return self.fetch(RemoteChart(repo, name, str(version or "")))

    def _fetch(self, chart: RemoteChart) -> Path:
        url = "/".join(filter(None, [chart.repo.rstrip("/"), chart.name]))
        if "://" not in chart.repo or "://" in chart.name:
            raise InputError("the chart's repository is no URL, or its name is one")
        self._origins.require(url, "the chart")
        folder = tempfile.mkdtemp(dir=self._top)
        flags = ["--untar", f"--destination={folder}"]
        if chart.version:
            flags.append(f"--version={chart.version}")
        if chart.plain_http:
            flags.append("--plain-http")
        where = ["--", url] if url.startswith("oci://") else [f"--repo={chart.repo}", "--", chart.name]
        output = run_renderer([helm_program(), "pull", *flags, *where], self._seconds)
        found = [file.parent for file in Path(folder).glob(f"*/{CHART_FILE}")]
        if output.failed or not found:
            raise InputError(f"helm cannot fetch the chart: {fit_to_show(output.complaint, url_logins(url))}")
        return found[0]


def read_map(path: Path, name: str) -> Object:
    """A chart's own file, or a file of values."""
    try:
        return parsed_map(read_content(str(path), Path()).text, name)
    except OSError as error:
        raise InputError(described(error, name)) from None


def parsed_map(text: str, name: str) -> Object:
    found = [document.value for document in file_documents(text, name, sops=True)]
    if len(found) > 1 or not all(isinstance(value, dict) for value in found):
        raise InputError(f"{name}: must hold one map")
    return found[0] if found else {}


def dependencies(chart: Path) -> list[Object]:
    if not (chart / CHART_FILE).is_file():
        raise InputError(f"{chart.name} has no {CHART_FILE}")
    return [*_listed(chart / CHART_FILE), *_listed(chart / "requirements.yaml")]


def _listed(file: Path) -> list[Object]:
    listed = dig(read_map(file, f"{file.parent.name}/{file.name}"), "dependencies") if file.is_file() else None
    return [one for one in one_or_many(listed) if isinstance(one, dict)]


def _is_vendored(chart: Path, dependency: Object) -> bool:
    name = str(dependency.get("name"))
    entries = list((chart / "charts").iterdir()) if (chart / "charts").is_dir() else []
    return any(re.fullmatch(rf"{re.escape(name)}(?:-v?[0-9].*)?", one.name) for one in entries)


def _copy(chart: Path, copy: Path) -> None:
    """Without the modes, since the checkout may be read-only."""
    for file in all_files(".", chart):
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(chart / file, copy / file)


def _renamed(manifest: Manifest, folder: Path, name: str) -> Manifest:
    source = manifest.source or Source(str(folder))
    return manifest._replace(origin=source._replace(file=str(Path(name, Path(source.file).relative_to(folder)))))
