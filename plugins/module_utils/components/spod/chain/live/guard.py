"""Follows the chain for a batch, on the cluster as the batch will leave it, and puts its links in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse
from typing import Any

from .....apply.change import BatchGuard, Change, Precedence
from .....base.data import dig
from .....base.findings import Finding
from .....base.objects import NAMESPACE, Manifest
from .....cluster.discovery import Discovery
from .....policy.pods import pods_in
from ...live.bundle import bundled_release, is_operator
from ...live.guard import as_left
from ...rules.findings import accepted
from ...rules.layout import Settings, settings_of
from ...rules.releases import BINDING, GROUP, PROFILE_KINDS, SPOD, Release
from ...rules.webhook_options import is_noticed
from ..rules.bindings import binds, is_meant_for
from ..rules.links import links_of
from ..rules.missing import why_idle
from ..rules.pod_settings import containers_of
from ..rules.review import CHAIN_KINDS, ChainReview
from ..rules.selection import HOOKS, SELECTION_SETTINGS, HookScope, is_labelled, unbound_findings
from ..rules.support import SUPPORT_SETTINGS
from ..rules.view import ChainView, GroupKind
from .fallout import Fallout
from .reader import ChainReader
from .review import LiveReview


class ChainGuard(BatchGuard):
    def __init__(self, changes: list[Change], discovery: Discovery, *, accept_loss: bool) -> None:
        self._applied = [one for one in changes if one.path and not one.is_removal]
        self._deleted = [one for one in changes if one.deleting]
        self._by_key = {one.identity.key: one for one in self._applied}
        self._own = [one for one in self._applied if one.identity.group_kind in CHAIN_KINDS]
        self._spods = [one for one in self._applied if one.identity.group_kind == SPOD]
        self._links = {one: links for one in self._applied if (links := links_of(one.manifest))}
        self._reader, self._accept_loss = ChainReader(discovery), accept_loss

    def watches(self, change: Change) -> bool:
        return False

    def precedences(self) -> Iterator[Precedence]:
        """A pod that comes before its binding is admitted unconfined, and one before its profile cannot start."""
        if not self._own:
            return
        view = ChainView((one.manifest for one in self._own), self._release)
        is_awaited = self._brings_operator or not self._reader.is_idle
        selecting = defaultdict(list)
        for change in self._own:
            if change.identity.group_kind in HOOKS:
                selecting[change.identity.namespace].append(change)
        bindings = self._view(one.manifest for one in self._own).bindings
        for change in self._applied:
            links, namespace = self._links.get(change, []), change.identity.namespace
            pods = [] if is_operator(change.identity) else [pod.value for pod in pods_in(change.given)]
            if pods and (selecting.get(namespace) or bindings(namespace)):
                yield from (Precedence(change, one, is_awaited=False) for one in selecting.get(namespace, ()))
                for spod in self._spods:
                    yield Precedence(change, spod, is_awaited and _changes(spod, SELECTION_SETTINGS))
                containers = [container for pod in pods for container in containers_of(pod)]
                acting = (one for one in bindings(namespace) if any(binds(one, it) for it in containers))
                links = [*links, *(link for binding in acting for link in links_of(binding))]
            if change.identity.group_kind not in PROFILE_KINDS:
                for profile in ChainReview(view).profiles_of(links):
                    yield Precedence(change, self._by_key[profile.key], is_awaited)
                    # The SPOD may be what lets the daemons install it.
                    yield from (Precedence(change, spod, is_awaited=False) for spod in self._spods)

    def findings(self, before_writing: Change | None = None) -> list[Finding]:
        is_reconfigured = any(_changes(spod, (*SUPPORT_SETTINGS, *SELECTION_SETTINGS)) for spod in self._spods)
        if not (self._links or self._own or self._labelled or is_reconfigured):
            return []
        known = [one for one in self._applied if _is_part_of_the_view(one)]
        review = _BatchReview(self._view(map(as_left, known)), self._reader, self)
        bound = list(self._bound_workloads(review.view))
        met = self._live_bindings_for(bound, review.view)
        links = [link for change, found in self._links.items() if not change.refused for link in found]
        links += (link for binding in met for link in links_of(binding))
        findings = list(review.findings(links, [*(as_left(one) for one in self._own if not one.refused), *met]))
        if bound and (scope := review.hook_scope(BINDING)):
            for change in bound:
                findings += unbound_findings(change.manifest, scope, review.view, is_running=False)
        findings = _worst_of_each([*findings, *self._fallout(review.view, is_reconfigured=is_reconfigured)])
        # Whoever deploys a workload need not be allowed to read the operator's own objects.
        return [*findings, *self._reader.unread_findings("warn")]

    def _bound_workloads(self, view: ChainView) -> Iterator[Change]:
        """In a batch with none of the operator's objects, bindings are looked for only in its labelled Namespaces."""
        labelled = {one.identity.name for one in self._labelled}
        for change in (one for one in self._applied if self._own or one.identity.namespace in labelled):
            if not change.refused and pods_in(change.given) and view.bindings(change.identity.namespace):
                yield change

    def _live_bindings_for(self, workloads: list[Change], view: ChainView) -> list[Manifest]:
        met = {}
        for change in workloads:
            containers = [one for pod in pods_in(change.given) for one in containers_of(pod.value)]
            for binding in view.bindings(change.identity.namespace):
                if binding.identity.key not in self._by_key and any(is_meant_for(binding, one) for one in containers):
                    met[binding.identity.key] = binding
        return list(met.values())

    def _fallout(self, after: ChainView, *, is_reconfigured: bool) -> list[Finding]:
        reader, before = self._reader, ChainView((), self._release, self._reader)
        if is_reconfigured:
            reviews = ChainReview(before), ChainReview(after)
            live = [one for kind in CHAIN_KINDS for one in reader.objects(kind) or ()]
        else:
            reviews = LiveReview(before, reader), LiveReview(after, reader)
            live = [one.manifest._replace(body=one.live) for one in self._own if one.live and why_idle(as_left(one))]
            for name in (one.identity.name for one in self._labelled if _is_relabelled(one)):
                live += (
                    one for kind in HOOKS for one in reader.objects(kind, name) or () if one.identity.namespace == name
                )
        fallout = Fallout(*reviews, reader, {*self._by_key, *(one.identity.key for one in self._deleted)})
        found = [*fallout.on_objects(live), *fallout.on_users(one for one in live if one.group_kind in PROFILE_KINDS)]
        if not self._accept_loss:
            return found
        return [*accepted(filter(_is_on_a_profile, found)), *filterfalse(_is_on_a_profile, found)]

    def _view(self, given: Iterable[Manifest]) -> ChainView:
        going = {one.identity.key for one in self._deleted if one.identity.group_kind[0] == GROUP and not one.is_spared}
        return ChainView(given, self._release, self._reader, going)

    @property
    def _labelled(self) -> list[Change]:
        """The Namespaces that have one of the operator's labels, before the batch or after it."""
        namespaces = (one for one in self._applied if one.identity.group_kind == NAMESPACE and not one.refused)
        return [one for one in namespaces if is_labelled(one.live) or is_labelled(as_left(one).body)]

    @cached_property
    def _release(self) -> Release | None:
        return bundled_release(one.manifest for one in self._applied) or self._reader.release

    @property
    def _brings_operator(self) -> bool:
        return any(is_operator(one.identity) and one.action != "none" for one in self._applied)

    def will_make_webhook(self, name: str, settings: Settings) -> bool:
        """Whether the live one says nothing of how the batch leaves it. The DaemonSet is made after the webhooks."""
        if self._brings_operator or not (self._reader.daemon_set or self._reader.hooks(HOOKS[BINDING])):
            return True
        if not any(_changes(spod, ["webhookOptions"]) for spod in self._spods):
            return False
        live = self._reader.hooks(name)
        return not live or is_noticed(live[0], settings)

    def pods(self, namespace: str) -> list[Any]:
        beside = (one for one in self._applied if one.identity.namespace == namespace)
        return [pod.value for one in beside for pod in pods_in(one.given)]

    def may_install(self, profile: Manifest) -> bool:
        """Whether the batch changes the profile, or what may keep the daemons from installing it."""
        parents = {link.target.name for link in links_of(profile)}
        return self._brings_operator or any(
            one.identity.group_kind == SPOD or one.identity.key == profile.identity.key or one.identity.name in parents
            for one in (*self._own, *self._spods)
            if one.action != "none"
        )

    def live_profile(self, profile: Manifest) -> Manifest | None:
        """None if the batch does not have it."""
        change = self._by_key.get(profile.identity.key)
        return profile._replace(body=change.live) if change and change.live else None


class _BatchReview(LiveReview):
    def __init__(self, view: ChainView, reader: ChainReader, batch: ChainGuard) -> None:
        super().__init__(view, reader, batch.pods)
        self._batch = batch

    def hook_scope(self, group_kind: GroupKind) -> HookScope | None:
        if self._batch.will_make_webhook(HOOKS[group_kind], self.view.settings or {}):
            return HookScope.asked_for(group_kind, self.view)
        return super().hook_scope(group_kind)

    def on_profile(self, profile: Manifest, *, is_used: bool) -> Iterator[Finding]:
        """The nodes may only be late with a profile of the batch, and whoever needs that waits for it."""
        yield from super().on_profile(profile, is_used=is_used)
        if not self._batch.may_install(profile):
            own = self._batch.live_profile(profile)
            is_late = own and not self.reader.spread(own).has_error
            yield from self.on_nodes(own or profile, "warn" if is_late else "fail")


def _is_part_of_the_view(change: Change) -> bool:
    group_kind = change.identity.group_kind
    return group_kind[0] == GROUP or group_kind == NAMESPACE or is_operator(change.identity)


def _is_relabelled(namespace: Change) -> bool:
    before, after = (dig(body, "metadata", "labels") for body in (namespace.live, as_left(namespace).body))
    return bool(namespace.live) and before != after


def _is_on_a_profile(finding: Finding) -> bool:
    return finding.resource is not None and finding.resource.group_kind in PROFILE_KINDS


def _worst_of_each(findings: Iterable[Finding]) -> list[Finding]:
    """The batch's own review and that of its fallout may both come to one fault."""
    worst: dict[object, Finding] = {}
    for finding in findings:
        key = finding.resource and finding.resource.key, finding.rule, finding.path, finding.message
        if key not in worst or (finding.blocks and not worst[key].blocks):
            worst[key] = finding
    return list(worst.values())


def _changes(spod: Change, names: Iterable[str]) -> bool:
    before, after = settings_of(dig(spod.live, "spec")), settings_of(as_left(spod).body.get("spec"))
    return not spod.refused and any((before.get(name) or None) != (after.get(name) or None) for name in names)
