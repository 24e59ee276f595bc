"""Follows an Application of Argo CD to its folders, kustomizations and charts."""

from __future__ import annotations

import glob
import json
import re
from fnmatch import fnmatchcase
from pathlib import Path

from ...base.data import Object, dig, one_or_many
from ...base.errors import InputError, refuse
from ...base.objects import Manifest
from ...base.validation import anything, boolean, list_of, map_of, string, word
from ...kube.scopes import Scopes
from ..envsubst import stand_in
from ..file_content import read_text
from ..files import globbed
from ..helm.charts import merged_values
from ..layout import CHART_FILE
from .charts import ChartInputs, RemoteChart, parsed_map
from .checkout import ElsewhereError, within
from .flux_kustomization import PATCHES, kustomize_changes
from .pointer import Pointer, shape
from .values import typed, with_value

_HELM = shape(
    {
        **dict.fromkeys(["releaseName", "namespace", "values", "kubeVersion"], string),
        **dict.fromkeys(["valueFiles", "apiVersions"], list_of(word)),
        "valuesObject": map_of(anything),
        "parameters": list_of(shape({"name": word, "value": string, "forceString": boolean}, "name")),
        "fileParameters": list_of(shape({"name": word, "path": word}, "name", "path")),
    }
)
_KUSTOMIZE = shape(
    {
        **dict.fromkeys(["namePrefix", "nameSuffix", "namespace"], string),
        **dict.fromkeys(["commonLabels", "commonAnnotations"], map_of(string)),
        **dict.fromkeys(["images", "components"], list_of(word)),
        "replicas": list_of(shape({"name": word}, "name", "count")),
        "patches": PATCHES,
    }
)
_SOURCE = shape(
    {
        **dict.fromkeys(["repoURL", "path", "chart", "targetRevision", "ref"], string),
        "helm": _HELM,
        "kustomize": _KUSTOMIZE,
        "directory": shape({"recurse": boolean, "include": string, "exclude": string}),
    },
    "repoURL",
)
_SPEC = {
    "source": _SOURCE,
    "sources": list_of(_SOURCE),
    "sourceHydrator": shape({"drySource": _SOURCE}),
    "destination": shape({"namespace": string}),
}
_CHANGES = {
    "helm": ("values", "valuesObject", "parameters"),
    "kustomize": ("patches", "images", "components"),
}
_ENVIRONMENT = re.compile(r"\$(?:\{(ARGOCD_\w+)\}|(ARGOCD_\w+))")
_ENVIRONMENT_LEFT = re.compile(r"\$\{ARGOCD_\w+\}")
_IMAGE = re.compile(r"(?:([^=]+)=)?([^@]+?)(?::([^:/@]+))?(?:@(.+))?")


def follow_application(pointer: Pointer) -> list[Manifest]:
    spec = pointer.spec(_SPEC)
    sources = spec.get("sources") or list(
        filter(None, [dig(spec, "sourceHydrator", "drySource") or spec.get("source")])
    )
    if not sources:
        raise InputError("spec: has neither source nor sources")
    application = _Application(pointer, dig(spec, "destination", "namespace") or pointer.tools.namespace, sources)
    manifests = []
    for source in sources:
        try:
            manifests += application.manifests_of(source)
        except ElsewhereError as error:
            pointer.leave(error, changes_it=changes_its_files(source))
        except InputError as error:
            pointer.gaps += error.problems
    return Scopes(application.namespace).place_in_order(manifests)


class _Application:
    def __init__(self, pointer: Pointer, namespace: str, sources: list[Object]) -> None:
        self._pointer, self.namespace = pointer, namespace
        self._references = {f"${source['ref']}": source["repoURL"] for source in sources if source.get("ref")}

    def manifests_of(self, source: Object) -> list[Manifest]:
        pointer, url = self._pointer, source["repoURL"]
        if source.get("chart") or (url.startswith("oci://") and source.get("helm")):
            # Argo CD names a registry without a scheme.
            repo = url if "://" in url else f"oci://{url}"
            chart = pointer.tools.charts.fetch(
                RemoteChart(repo, source.get("chart") or "", source.get("targetRevision") or "")
            )
            return self._rendered(chart, chart, source.get("helm") or {})
        if source.get("ref") and not source.get("path"):
            return []
        top, folder = pointer.located(url, source.get("path") or ".")
        if not folder.is_dir():
            raise InputError(f"path: {source['path']} is no folder")
        source = self._overridden(top, folder, source)
        if source.get("plugin") is not None:
            # What lies there is the plugin's input, and need not stand by itself.
            pointer.claim(folder.rglob("*") if folder != top else ())
            raise InputError("a plugin of Argo CD renders it, which cannot be run here")
        if not any((source.get("directory") or {}).values()):
            if (folder / CHART_FILE).exists() and source.get("kustomize") is None:
                return self._rendered(top, folder, source.get("helm") or {})
            if pointer.tools.folders.kustomization_in(folder):
                return pointer.substituted(self._built(top, folder, source.get("kustomize") or {}))
        return pointer.substituted(self._read(top, folder, source.get("directory") or {}))

    def _overridden(self, top: Path, folder: Path, source: Object) -> Object:
        for name in (".argocd-source.yaml", f".argocd-source-{self._pointer.manifest.identity.name}.yaml"):
            if (folder / name).is_file():
                source = merged_values(source, self._pointer.values_in(top, folder / name))
                refuse(_SOURCE(source, name))
        return source

    def _read(self, top: Path, folder: Path, settings: Object) -> list[Manifest]:
        files = []
        for file in self._pointer.tools.folders.entries(top, folder, recurse=bool(settings.get("recurse"))):
            name = str(file.relative_to(folder) if file.is_relative_to(folder) else file)
            if _matches(name, settings.get("include") or "*") and not _matches(name, settings.get("exclude") or ""):
                files.append(file)
        if any(file.suffix == ".jsonnet" for file in files):
            self._pointer.gaps.append("it deploys Jsonnet, which is not supported")
        return self._pointer.read([file for file in files if file.suffix in (".yaml", ".yml", ".json")])

    def _built(self, top: Path, folder: Path, settings: Object) -> list[Manifest]:
        same = ("namePrefix", "nameSuffix", "namespace", "commonLabels", "commonAnnotations", "components")
        changes = kustomize_changes({"patches": settings.get("patches")}) | {name: settings.get(name) for name in same}
        changes["images"] = list(map(_image, settings.get("images") or ()))
        changes["replicas"] = [one | {"count": typed(str(one["count"]))} for one in settings.get("replicas") or ()]
        return self._pointer.build(top, self._pointer.tools.folders.edited(folder, [], changes))

    def _rendered(self, top: Path, chart: Path, settings: Object) -> list[Manifest]:
        pointer = self._pointer
        pointer.claim_chart(chart)
        values: Object = {}
        for name in map(self._with_environment, settings.get("valueFiles") or ()):
            for its_top, file in self._files(top, chart, name):
                if file.exists() or not settings.get("ignoreMissingValueFiles"):
                    values = merged_values(values, pointer.values_in(its_top, file))
        inline = settings.get("valuesObject") or parsed_map(settings.get("values") or "", "helm.values")
        values = merged_values(values, inline)
        for parameter in settings.get("parameters") or ():
            text = self._with_environment(parameter.get("value") or "")
            values = with_value(values, parameter["name"], text if parameter.get("forceString") else typed(text))
        for parameter in settings.get("fileParameters") or ():
            for its_top, file in self._files(top, chart, parameter["path"]):
                values = with_value(values, parameter["name"], read_text(str(within(its_top, file)), Path()))
        release = settings.get("releaseName") or pointer.manifest.identity.name
        inputs = ChartInputs(release, settings.get("namespace") or self.namespace, values)
        inputs.kubernetes_version, inputs.api_versions = settings.get("kubeVersion"), settings.get("apiVersions") or []
        inputs.stand_ins.update(_ENVIRONMENT_LEFT.findall(json.dumps(values)))
        return pointer.render(top, chart, inputs)

    def _with_environment(self, text: str) -> str:
        """A variable of Argo CD's that only a cluster has is left as an unknown one."""
        known = {"ARGOCD_APP_NAME": self._pointer.manifest.identity.name, "ARGOCD_APP_NAMESPACE": self.namespace}
        return _ENVIRONMENT.sub(lambda match: known.get(match[1] or match[2], stand_in(match[1] or match[2])), text)

    def _files(self, top: Path, chart: Path, name: str) -> list[tuple[Path, Path]]:
        """Those that a name or a glob stands for, each with the top of its repository."""
        first, _, rest = name.partition("/")
        if "://" in name:
            raise InputError("its values are in a file at a URL, which is not fetched")
        if unknown := _ENVIRONMENT_LEFT.search(name):
            raise InputError(f"the name of a file of its values has {unknown[0]}, which only Argo CD knows")
        if first in self._references:
            start = rest.partition("/")[0]
            try:
                top, _ = self._pointer.located(self._references[first], "." if glob.has_magic(start) else start)
            except ElsewhereError as error:
                raise InputError(f"its values are in {error}, which is another repository and is not fetched") from None
            name = f"/{rest}"
        folder, name = top if name.startswith("/") else chart, name.lstrip("/")
        return [(top, folder / file) for file in globbed(name, folder) or [name]]


def changes_its_files(source: Object) -> bool:
    has_our_values = any(str(name).startswith("$") for name in one_or_many(dig(source, "helm", "valueFiles")))
    return has_our_values or any(dig(source, tool, name) for tool, names in _CHANGES.items() for name in names)


def _matches(name: str, pattern: str) -> bool:
    """A pattern may have choices in braces."""
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        return fnmatchcase(name, pattern)
    return any(_matches(name, pattern.replace(braces[0], choice, 1)) for choice in braces[1].split(","))


def _image(written: str) -> Object:
    """Such as `old=new:1.2`."""
    if not (parts := _IMAGE.fullmatch(written)):
        raise InputError(f"kustomize.images: {written!r} is no image")
    old, name, tag, digest = parts.groups()
    fields = {"name": old or name, "newName": old and name, "newTag": tag, "digest": digest}
    return {field: value for field, value in fields.items() if value}
