"""Keeps a batch with a SPOD from costing the cluster a profile."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ...cluster.api import Api, StatusError, UnreachableError
from ...cluster.discovery import Discovery
from ...cluster.listing import list_objects
from ...core.data import dig
from ...core.findings import Finding, own_error
from ...core.objects import Identity, Manifest
from ...spod import advice
from ...spod.findings import advice_findings, fatal_action_findings, loss_finding
from ...spod.layout import settings_of
from ...spod.losses import losses
from ...spod.releases import SECCOMP_PROFILE, SELINUX_PROFILE, SPOD
from ..gate.change import Change, is_terminating
from .change import layout_of
from .operator import manager_container

_PROFILE_KINDS = (SECCOMP_PROFILE, SELINUX_PROFILE)
_REMEDY = "Change the SPOD or the profile, waive this finding, or accept the loss of profiles."


class ProfileGuard:
    def __init__(self, changes: list[Change], api: Api, discovery: Discovery, *, accept_loss: bool) -> None:
        applied = [change for change in changes if not change.deleting]
        self._spods = [change for change in applied if change.identity.group_kind == SPOD]
        self._profiles = [change for change in applied if change.identity.group_kind in _PROFILE_KINDS]
        self._api = api
        self._discovery = discovery
        self._accept_loss = accept_loss

    def findings(self) -> list[Finding]:
        try:
            found = [finding for spod in self._spods if spod.path and not spod.refused for finding in self._on(spod)]
        except (StatusError, UnreachableError) as error:
            return [own_error("profiles", f"cannot tell which profiles the SPOD would delete: {error}")]
        return [replace(one, result="warn") if self._accept_loss else one for one in found]

    def _on(self, spod: Change) -> Iterator[Finding]:
        # One that could not be dry-run is judged as written, and again before its write.
        body = spod.stored or spod.manifest.body
        before, after, release = settings_of(dig(spod.live, "spec")), settings_of(body.get("spec")), layout_of(body)
        environment = {one["name"]: one.get("value", "") for one in self._manager.get("env") or ()}
        notes = [*advice.on_change(before, after), *advice.on_environment(after, environment)]
        yield from advice_findings(notes, spod.identity, release)
        written = {one.identity.key for one in self._profiles if one.action != "none"}
        if spod.action == "none" and not written:
            return
        yield from fatal_action_findings(after, spod.identity, release)
        selinux_moves = any(before.get(name) != after.get(name) for name in ("allowedSystemProfiles", "enableSelinux"))
        live = self._live_profiles if after.get("allowedSyscalls") or selinux_moves else []
        lost_already = (
            {(loss.profile.identity.key, loss.message) for loss in losses(before, live)} if spod.live else set()
        )
        profiles = {one.identity.key: one for one in live}
        profiles |= {one.identity.key: one.manifest._replace(body=one.stored) for one in self._profiles if one.stored}
        for loss in losses(after, profiles.values()):
            key = loss.profile.identity.key
            # Any write may restart the daemons, and each start sweeps. So a deletion counts even if it was due before.
            is_swept = loss.rule == "profile-deleted" and spod.action != "none"
            if is_swept or key in written or (key, loss.message) not in lost_already:
                blocks = loss.rule != "base-not-checked"
                yield replace(loss_finding(loss, blocks=blocks), remedy=_REMEDY * blocks)

    @cached_property
    def _manager(self) -> dict[str, list[dict[str, str]]]:
        return manager_container(self._api, self._spods[0].identity.namespace)

    @cached_property
    def _live_profiles(self) -> list[Manifest]:
        found = []
        for group_kind in _PROFILE_KINDS:
            for scope in self._served_as(group_kind):
                bodies = list_objects(self._api, self._discovery.endpoint(scope), scope)
                found += [Manifest(body, "the cluster") for body in bodies if not is_terminating(body)]
        return found

    def _served_as(self, group_kind: tuple[str, str]) -> list[Identity]:
        """In its preferred version, or not at all."""
        group, kind = group_kind
        versions = (one for one in self._discovery.api_versions() if one.startswith(f"{group}/"))
        return [Identity(one, kind, "", "") for one in versions if kind in self._discovery.served(one)][:1]
