"""A Kubernetes object, its identity, and where it came from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .data import Object, dig

CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
NAMESPACE = ("", "Namespace")
SECRET = ("", "Secret")

INLINE = "inline"

OWN_API_VERSION = "bulwark.k8s/v1"
"""The version of the files that users write for this collection: waivers and policy tests."""


def group_of(api_version: str) -> str:
    """Empty for the core group."""
    return api_version.rpartition("/")[0]


class Source(NamedTuple):
    file: str
    line: int = 0
    """0 for the whole file, such as a template, whose lines are not those of what it renders."""
    via: str = ""
    """The overlay or the release that has made the object from what the file holds."""

    @property
    def is_as_written(self) -> bool:
        return bool(self.line) and not self.via

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place} (via {self.via})" if self.via else place


class Identity(NamedTuple):
    api_version: str
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, body: Object) -> Identity:
        metadata = body.get("metadata") or {}
        name = metadata.get("name") or metadata.get("generateName") or ""
        return cls(body["apiVersion"], body["kind"], metadata.get("namespace") or "", name)

    @classmethod
    def from_dict(cls, written: Object) -> Identity:
        return cls(written["apiVersion"], written["kind"], written["namespace"], written["name"])

    @property
    def group_kind(self) -> tuple[str, str]:
        return group_of(self.api_version), self.kind

    @property
    def key(self) -> tuple[str, ...]:
        """Equal for the same stored object, whichever API version names it."""
        return *self.group_kind, self.namespace, self.name

    @property
    def home(self) -> str:
        """The namespace, where a Namespace counts as being in itself."""
        return self.name if self.group_kind == NAMESPACE else self.namespace

    @property
    def qualified_name(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    def as_dict(self) -> dict[str, str]:
        return {"apiVersion": self.api_version, "kind": self.kind, "namespace": self.namespace, "name": self.name}

    def __str__(self) -> str:
        """With no name, it stands for every object of its kind."""
        name = self.name or "*"
        return f"{self.kind} {self.namespace}/{name}" if self.namespace else f"{self.kind} {name}"


def _no_doubt(identity: Identity, file: str) -> str:
    return ""


@dataclass(frozen=True)
class Provider:
    """A whole source of manifests, such as a path or a chart."""

    name: str = INLINE
    """It is the same in every run and on every machine, since apply sets record it."""
    root: Path = field(default=Path(), compare=False)
    doubt: Callable[[Identity, str], str] = field(default=_no_doubt, compare=False, repr=False)
    """Why an object that it once gave, from that file, may now be missing by accident."""
    kustomization: str = field(default="", compare=False)
    """The file that was built. It stands for the files that it includes."""

    def file_of(self, manifest: Manifest) -> str:
        file = self.kustomization or (manifest.source and manifest.source.file)
        return os.path.relpath(self.root / file, self.root) if file else ""


class Unknown(NamedTuple):
    """A field whose value a check cannot know."""

    keys: tuple[str | int, ...]
    stand_in: str
    """What its text holds instead: a variable such as `${DOMAIN}`, or ciphertext."""


class Manifest(NamedTuple):
    body: Object
    origin: Source | str
    """A place in a file, or the option that held the object, such as `resources[2]`."""
    provider: Provider = Provider()
    unknowns: tuple[Unknown, ...] = ()
    generated: tuple[tuple[str | int, ...], ...] = ()
    """The fields to which its chart gives another value in every rendering."""
    lines: tuple[str | None, ...] = ()
    """The lines of those fields, with None for each that differs between renderings."""
    written_namespace: str | None = None
    """If the one in its body has been filled in or dropped."""

    @property
    def identity(self) -> Identity:
        return Identity.of(self.body)

    @property
    def group_kind(self) -> tuple[str, str]:
        return group_of(self.body["apiVersion"]), self.body["kind"]

    @property
    def source(self) -> Source | None:
        return self.origin if isinstance(self.origin, Source) else None

    def placed(self, *, namespaced: bool, default_namespace: str) -> Manifest:
        """The manifest with the namespace that the API server would give it."""
        written = dig(self.body, "metadata", "namespace") or ""
        wanted = (written or default_namespace) if namespaced else ""
        if wanted == written:
            return self
        metadata = {**(self.body.get("metadata") or {}), "namespace": wanted}
        if not wanted:
            del metadata["namespace"]
        return self._replace(body={**self.body, "metadata": metadata}, written_namespace=written)


def repeats(manifests: Iterable[Manifest]) -> Iterator[str]:
    first_seen: dict[tuple[str, ...], Manifest] = {}
    for manifest in manifests:
        first = first_seen.setdefault(manifest.identity.key, manifest)
        if first is not manifest:
            yield f"{manifest.origin}: {manifest.identity} is also given at {first.origin}"


def defined_kind(crd: Object) -> tuple[str, str]:
    """The group and kind that a CustomResourceDefinition adds."""
    return str(dig(crd, "spec", "group")), str(dig(crd, "spec", "names", "kind"))


def defines_namespaced_kind(crd: Object) -> bool:
    return bool(dig(crd, "spec", "scope") != "Cluster")
