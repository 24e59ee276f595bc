"""From two renderings of a chart, makes the one that changes nothing but what the chart and its values change."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator

from ....base.data import Object, dig
from ....base.errors import InputError
from ....base.objects import Manifest
from ....manifests.helm.hooks import hook_events
from ....manifests.helm.release import Fingerprint, RenderedChart
from ....secrets.masking import is_secret, with_string_data_encoded
from ...deletion.uses import as_use, used_by
from ...ownership.live_fields import Field
from ...readiness.kstatus import JOB, POD
from .fields import VaryingField, differences
from .pattern import Pattern
from .values import GeneratedValues

_NAME = ("metadata", "name")


class Retention:
    def __init__(
        self,
        first: RenderedChart,
        second: RenderedChart,
        inputs: str,
        last: Fingerprint,
        read: Callable[[Manifest], Object | None],
    ) -> None:
        """`last` is of the rendering that was last written, and `read` gives a manifest's live object."""
        self._manifests, self._inputs, self._last, self._read = first.manifests, inputs, last, read
        if [one.group_kind for one in first.manifests] != [one.group_kind for one in second.manifests]:
            raise InputError("it gives other objects in every rendering, so their live values cannot be kept")
        pairs = zip(first.manifests, second.manifests, strict=True)
        self._fields = [field for one, other in pairs for field in differences(one, other.body)]
        self._names: dict[str, str] = {}
        self.problems: list[str] = []
        """Why the objects must not be written."""

    def keep(self, *, writing: bool, is_unfinished: bool) -> Fingerprint:
        """Changes the bodies of the first rendering. If the last run `is_unfinished`, its objects may be old."""
        hooks = self._digest_of_hooks()
        name_parts = self._keep_names()
        fields = [field for field in (*self._fields, *self._former_checksums()) if field.keys != _NAME]
        # With no record, nothing says that the live objects were made from these values.
        has_new_inputs = is_unfinished or (self._last.inputs != self._inputs and bool(self._last.inputs or writing))
        values = GeneratedValues(fields, self._live, name_parts, has_new_inputs=has_new_inputs)
        values.keep()
        self.problems += values.problems
        checksums = [field for field in fields if field.is_pod_annotation]
        for field in checksums:
            if writing and self._uses_what_changes(field.manifest):
                field.set(field.first)
        return Fingerprint(self._inputs, hooks, self._names, sorted(map(str, checksums)))

    def marked(self) -> list[Manifest]:
        """The manifests, each with the fields that are generated."""
        keys, lines = defaultdict(list), defaultdict(list)
        for field in (*self._fields, *self._former_checksums()):
            keys[id(field.manifest)].append(field.keys)
            lines[id(field.manifest)].extend(field.lines)
        return [one._replace(generated=tuple(keys[id(one)]), lines=tuple(lines[id(one)])) for one in self._manifests]

    def _live(self, manifest: Manifest) -> Object | None:
        """A hook's Job is made anew each time, so it has nothing to keep."""
        return None if manifest.group_kind in (JOB, POD) and hook_events(manifest.body) else self._read(manifest)

    def _digest_of_hooks(self) -> str:
        for field in self._fields:
            field.set("")
        digest = digest_of_hooks(self._manifests)
        for field in self._fields:
            field.set(field.first)
        return digest

    def _keep_names(self) -> dict[str, str]:
        """A generated name stands for a revision, so it lasts until the chart or its values change."""
        parts: dict[str, str] = {}
        for index, field in enumerate(one for one in self._fields if one.keys == _NAME):
            last = self._last.names.get(str(index)) if self._last.inputs == self._inputs else None
            name = self._names[str(index)] = last or str(field.first)
            pattern = Pattern.of(str(field.first), str(field.second))
            pairs = zip(pattern.fresh, pattern.values_in(name), strict=True)
            parts.update((fresh, kept or fresh) for fresh, kept in pairs)
            field.set(name)
        return parts

    def _former_checksums(self) -> Iterator[VaryingField]:
        """Once `lookup` finds a password, the checksum of its template is steady, but is not that of the install."""
        if self._last.inputs != self._inputs:
            return
        generated = set(map(str, self._fields))
        for manifest in self._manifests:
            keys = ("spec", "template", "metadata", "annotations")
            annotations = dig(manifest.body, *keys)
            for name, value in annotations.items() if isinstance(annotations, dict) else ():
                field = VaryingField(manifest, (*keys, name), value, "")
                if str(field) in self._last.checksums and str(field) not in generated:
                    yield field

    def _uses_what_changes(self, workload: Manifest) -> bool:
        uses = used_by(workload.body)
        used = (one for one in self._manifests if as_use(one.identity) in uses and not hook_events(one.body))
        return any(self._changes_data(one) for one in used if one.identity.kind in ("ConfigMap", "Secret"))

    def _changes_data(self, manifest: Manifest) -> bool:
        if not (live := self._read(manifest)):
            return True
        body = with_string_data_encoded(manifest.body) if is_secret(manifest.body) else manifest.body
        for name in ("data", "binaryData"):
            given, keys = dig(body, name), list(Field.root(live, body).entry(name).parts())
            if isinstance(given, dict) and any(dig(live, name, key) != value for key, value in given.items()):
                return True
            # A key that the chart's own writer has, and the chart no longer gives.
            writers = {manager for key in keys if key.wanted is not None for manager in key.managers}
            if any(key.wanted is None and key.managers & writers for key in keys):
                return True
        return False


def digest_of_hooks(manifests: list[Manifest]) -> str:
    """Of those that an upgrade runs."""
    hooks = [one.body for one in manifests if any(event.endswith("-upgrade") for event in hook_events(one.body))]
    return hashlib.sha256(json.dumps(hooks, sort_keys=True).encode()).hexdigest()
