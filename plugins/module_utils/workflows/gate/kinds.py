"""The kinds that need more than a dry run and policy. The rest of the gate names none of them."""

from __future__ import annotations

from collections.abc import Iterator

from ...cluster.api import Api
from ...cluster.discovery import Discovery
from ...core.objects import Manifest
from ..changes.change import BatchGuard, Change
from ..config_sync.change import SyncChange
from ..config_sync.guard import SyncGuard
from ..hsts.change import MergedIngress, MergedRoute
from ..spod.change import PartialSpod, SpodChange
from ..spod.guard import ProfileGuard

_SPECIAL_CHANGES: tuple[type[Change], ...] = (PartialSpod, SpodChange, SyncChange, MergedIngress, MergedRoute)


def change_type(manifest: Manifest) -> type[Change]:
    return next((special for special in _SPECIAL_CHANGES if special.claims(manifest)), Change)


def guards(changes: list[Change], api: Api, discovery: Discovery, *, accept_profile_loss: bool) -> Iterator[BatchGuard]:
    yield ProfileGuard(changes, api, discovery, accept_loss=accept_profile_loss)
    yield SyncGuard(changes, api, discovery)
