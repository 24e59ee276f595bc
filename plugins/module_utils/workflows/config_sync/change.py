"""A sync's way through the gate. What Config Sync's manager respelled or filled in is no one's edit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...cluster.api import Reply, StatusError
from ...cluster.store import Store
from ...config_sync.credentials import SOURCE_TYPES
from ...config_sync.spelling import RESPELLED, meaning, spelled_like
from ...config_sync.sync import GROUP, MANAGER, is_sync
from ...core.data import Object, dig, plain
from ...core.objects import Manifest
from ..gate.change import Change

_MANAGERS = (f"{GROUP}/{MANAGER}", MANAGER)
_REQUIRED = ("auth", "repo", "image", "chart")

_Path = tuple[str, ...]
"""From the spec down."""


class SyncChange(Change):
    @classmethod
    def claims(cls, manifest: Manifest) -> bool:
        return is_sync(manifest.identity)

    def desired(self, live: Object | None, own_manager: str = "") -> Object:
        body = self.manifest.body
        return {**body, "spec": spelled_like(body["spec"], live.get("spec"))} if live and body.get("spec") else body

    def send(self, store: Store, *, force: bool, dry_run: bool) -> Reply:
        body, live = self.desired(self.live), self.live
        if live is None or not isinstance(body.get("spec"), dict):
            return store.apply(self.path, body, seen=live, force=force, dry_run=dry_run)
        owners = _Owners(live, store.field_manager)
        changed, dropped = list(owners.changed_in(body["spec"])), list(owners.dropped_from(body["spec"]))
        if not (changed or dropped):
            return store.apply(self.path, body, seen=live, force=force, dry_run=dry_run)
        if not force:
            # Only the manager's fields are to be forced, so first ask whether anything else conflicts.
            store.apply(self.path, _keeping(changed + dropped, body, live), seen=live, force=False, dry_run=True)
            if conflicts := list(owners.conflicts(dropped)):
                raise StatusError(409, {"details": {"causes": conflicts}})
        if dropped and dry_run:
            return self._dry_run_without(dropped, body, live, store)
        if dropped:
            # An apply removes only what its own manager has. This write changes nothing else.
            live = store.set_owners(self.path, owners.after_taking(dropped), seen=live).body
        return store.apply(self.path, body, seen=live, force=True, dry_run=dry_run)

    def _dry_run_without(self, dropped: list[_Path], body: Object, live: Object, store: Store) -> Reply:
        """A dry run cannot take fields over first, so the server merges with them kept, and then judges the rest."""
        merged = store.apply(self.path, _keeping(dropped, body, live), seen=live, force=True, dry_run=True).body
        for path in dropped:
            _remove(merged, ("spec", *path))
        metadata = {name: merged["metadata"].get(name) for name in ("labels", "annotations", "finalizers")}
        return store.overwrite(self.path, merged["spec"], metadata, seen=live, dry_run=True)


class _Owners:
    """Who has which field of a live sync's spec."""

    def __init__(self, live: Object, own_manager: str) -> None:
        self._spec = live.get("spec")
        self._entries: list[Object] = live["metadata"].get("managedFields") or []
        self._ours = [one for one in self._entries if (one["manager"], one["operation"]) == (own_manager, "Apply")]
        self._managers = [one for one in self._entries if one["manager"] in _MANAGERS and one["operation"] == "Update"]
        self._others = [one for one in self._entries if one not in self._ours + self._managers]

    def changed_in(self, spec: Object) -> Iterator[_Path]:
        """The manager's fields to which `spec` gives another value."""
        return (path for path in self._respelled() if dig(spec, *path) not in (None, dig(self._spec, *path)))

    def dropped_from(self, spec: Object) -> Iterator[_Path]:
        """What we gave and `spec` no longer does, and an apply would leave behind."""
        sources = [source for source in SOURCE_TYPES if spec.get(source) is None and self._upholds(source)]
        yield from ((source,) for source in sources if _having(self._managers + self._others, (source,)))
        # In a sync that someone else wrote too, a respelled value may have been theirs.
        if any(self._is_only_ours((source, "auth")) for source in SOURCE_TYPES):
            for path in self._respelled():
                if path[0] not in sources and dig(spec, *path) is None and meaning(dig(self._spec, *path), path[-1]):
                    yield path

    def conflicts(self, dropped: Iterable[_Path]) -> Iterator[Object]:
        for path in dropped:
            for entry in _having(self._others, path):
                for step in sorted(dig(entry, "fieldsV1", *_steps(path)).keys() - {"."}):
                    field = ".".join(["", "spec", *path, step.removeprefix("f:")])
                    message = f'conflict with "{entry["manager"]}"'
                    yield {"reason": "FieldManagerConflict", "field": field, "message": message}

    def after_taking(self, paths: list[_Path]) -> list[Object]:
        entries: list[Object] = plain(self._entries)
        for entry, original in zip(entries, self._entries, strict=True):
            for steps in map(_steps, paths):
                if original in self._ours:
                    # With the map that holds it, which would otherwise be left as a null.
                    _branch(entry["fieldsV1"], steps[:-1]).setdefault(".", {})
                    _branch(entry["fieldsV1"], steps)
                else:
                    _remove(entry["fieldsV1"], steps)
        return [entry for entry in entries if entry["fieldsV1"]]

    def _respelled(self) -> list[_Path]:
        return [path for path in RESPELLED if _having(self._managers, path) and not _having(self._others, path)]

    def _upholds(self, source: str) -> bool:
        """Whether the block would not be valid without us."""
        return any(self._is_only_ours((source, name)) for name in _REQUIRED)

    def _is_only_ours(self, path: _Path) -> bool:
        return bool(_having(self._ours, path)) and not _having(self._others, path)


def _steps(path: _Path) -> _Path:
    return tuple(f"f:{key}" for key in ("spec", *path))


def _having(entries: list[Object], path: _Path) -> list[Object]:
    return [entry for entry in entries if dig(entry, "fieldsV1", *_steps(path)) is not None]


def _keeping(paths: list[_Path], body: Object, live: Object) -> Object:
    kept: Object = plain(body)
    for *parents, name in paths:
        _branch(kept["spec"], parents)[name] = dig(live, "spec", *parents, name)
    return kept


def _branch(tree: Object, keys: Iterable[str]) -> Object:
    for key in keys:
        tree[key] = tree.get(key) or {}
        tree = tree[key]
    return tree


def _remove(tree: Object, keys: _Path) -> None:
    """With the maps that it leaves empty."""
    key, rest = keys[0], keys[1:]
    if rest and tree.get(key):
        _remove(tree[key], rest)
        if not tree[key]:
            del tree[key]
    elif not rest:
        tree.pop(key, None)
