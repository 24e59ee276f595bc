"""Follows the chain through all that is live: from each workload and binding to its profiles, and on to their nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from .....base.data import Object, dig
from .....base.findings import Finding
from .....base.objects import Identity, Manifest
from .....cluster.discovery import Discovery
from ...rules.findings import impact_finding
from ...rules.profile_impact import profile_impacts
from ...rules.releases import BINDING, PROFILE_KINDS, SECCOMP_PROFILE
from ..rules.confinement import POD, WORKLOADS, Census, controller_of, has_ended
from ..rules.links import ProfileLink, links_of
from ..rules.missing import NOT_INSTALLED, why_idle
from ..rules.nodes import INSTALLED, Spread
from ..rules.selection import HOOKS, HookScope, unbound_findings
from ..rules.view import ChainView, GroupKind
from .reader import ChainReader
from .review import LiveReview


class ChainSurvey(LiveReview):
    def __init__(
        self,
        discovery: Discovery,
        namespaces: Sequence[str],
        custom_workloads: Iterable[Manifest] = (),
        *,
        by_workload: bool = False,
    ) -> None:
        reader = ChainReader(discovery, reads_all_statuses=True)
        super().__init__(ChainView((), reader.release, reader), reader, self._bodies)
        self._namespaces = sorted(set(namespaces))
        self._spreads: dict[Identity, Spread] = {}
        self._stranded: list[Finding] = []
        self.census = Census(self.view, self._is_on_node, by_workload=by_workload)
        self._selecting = list(self._each(HOOKS))
        self._pods: dict[str, list[Manifest]] = {one.identity.namespace: [] for one in self._selecting}
        """They are kept only where there is a binding or a recording."""
        self._links = self._take(chain(self._each(WORKLOADS), custom_workloads))
        self._links += (link for one in self._selecting for link in links_of(one))

    def all_findings(self, baseline: Iterable[Manifest]) -> list[Finding]:
        """The live profiles of the `baseline` count wherever they are."""
        profiles = list({one.identity.key: one for one in (*self._profiles, *baseline)}.values())
        links = [*self._links, *(link for profile in profiles for link in links_of(profile))]
        findings = [*self.findings(links, [*profiles, *self._selecting]), *self._lost(profiles), *self._unbound()]
        return [*findings, *self._stranded, *self.reader.unread_findings("error")]

    def details(self) -> Object:
        bindings = defaultdict(list)
        for link in (link for link in self._links if link.user.group_kind == BINDING):
            for identity in self.profiles_of([link]):
                bindings[identity].append(link.user)
        profiles = []
        for profile in sorted(self._profiles, key=lambda one: one.identity.key):
            spread, users = self._spread(profile), self.census.users(profile.identity)
            profiles.append(
                {
                    "resource": profile.identity.as_dict(),
                    "installed": not (why_idle(profile) or spread.problem()),
                    "nodes": spread.nodes,
                    "users": [user.as_dict() for user in (*users, *bindings[profile.identity])],
                }
            )
        self.reader.refuse_unread()
        return {"confinement": self.census.counts(), "workloads": list(self.census.workloads()), "profiles": profiles}

    def on_profile(self, profile: Manifest, *, is_used: bool) -> Iterator[Finding]:
        yield from super().on_profile(profile, is_used=is_used)
        yield from self.on_nodes(profile, "fail")

    def _bodies(self, namespace: str) -> list[Any]:
        return [pod.body for pod in self._pods[namespace]]

    def _spread(self, profile: Manifest) -> Spread:
        if profile.identity not in self._spreads:
            self._spreads[profile.identity] = self.reader.spread(profile)
        return self._spreads[profile.identity]

    def _is_on_node(self, profile: Manifest, node: str) -> bool:
        return self._spread(profile).nodes.get(node) == INSTALLED

    def _without_daemon(self, pod: Manifest) -> Iterator[Finding]:
        """What a node with a daemon lacks is a finding on the profile."""
        node = dig(pod.body, "spec", "nodeName")
        for profile in self.profiles_of(links_of(pod)).values() if node else ():
            if (nodes := self._spread(profile).nodes) and node not in nodes:
                message = f"names {profile.identity}, and its node {node} has no daemon to install that"
                remedy = "Let the SPOD's tolerations and affinity reach the node, or keep the pod off it."
                yield Finding("fail", "spod", NOT_INSTALLED, "high", message, pod.identity, remedy=remedy)

    def _each(self, kinds: Iterable[GroupKind]) -> Iterator[Manifest]:
        listed = (one for kind in kinds for place in self._namespaces or [""] for one in self.reader.each(kind, place))
        return (one for one in listed if not has_ended(one.body))

    def _take(self, workloads: Iterable[Manifest]) -> list[ProfileLink]:
        """One fault is one finding: a controller's pod counts only for a link that no workload beside it has."""
        links, of_pods = [], []
        for manifest in workloads:
            self.census.add(manifest)
            if not controller_of(manifest):
                links += links_of(manifest)
            elif manifest.group_kind == POD:
                of_pods += links_of(manifest)
            if manifest.group_kind == POD:
                self._stranded += self._without_daemon(manifest)
            if manifest.group_kind == POD and manifest.identity.namespace in self._pods:
                self._pods[manifest.identity.namespace].append(_slimmed(manifest))
        told = {(link.user.namespace, link.target) for link in links}
        return [*links, *(link for link in of_pods if (link.user.namespace, link.target) not in told)]

    @cached_property
    def _profiles(self) -> list[Manifest]:
        """With namespaces, those that are in them or are used from them."""
        found, places = self.profiles_of(self._links), self._namespaces or [""]
        if not self._namespaces or (self.view.release and self.view.release.has_namespaced_profiles):
            for place in places:
                listed = (one for kind in PROFILE_KINDS for one in self.view.objects(kind, place) or ())
                found |= {one.identity: one for one in listed if place in ("", one.identity.namespace)}
        return list(found.values())

    def _lost(self, profiles: list[Manifest]) -> Iterator[Finding]:
        """A node goes on saying Installed of a profile that has lost its base, and the next node will lack it."""
        derived = {one.identity for one in profiles if dig(one.body, "spec", "baseProfileName")}
        places = {one.namespace for one in derived}
        known = {one.identity: one for place in places for one in self.view.objects(SECCOMP_PROFILE, place) or ()}
        for impact in profile_impacts(self.view.settings or {}, known.values()) if derived else ():
            if impact.profile.identity in derived and impact.rule == "profile-uninstallable":
                yield impact_finding(impact, blocks=True)

    def _unbound(self) -> Iterator[Finding]:
        for namespace in sorted({one.identity.namespace for one in self._selecting if one.group_kind == BINDING}):
            scope = self.hook_scope(BINDING) or HookScope((), ())
            for pod in self._pods[namespace]:
                yield from unbound_findings(pod, scope, self.view, is_running=True)


def _slimmed(pod: Manifest) -> Manifest:
    """Its status and its managed fields are most of a pod."""
    metadata = {name: value for name, value in pod.body["metadata"].items() if name != "managedFields"}
    return pod._replace(body={**pod.body, "metadata": metadata, "status": None})
