"""Applies waivers to findings, and tells which waivers did nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from datetime import date, datetime, timezone
from functools import cached_property

from ..base.errors import refuse
from ..base.findings import Finding, Verdict
from ..base.lines import abridged
from ..base.objects import Identity
from ..kube.controllers import on_owners
from .index import Entry, Index
from .waiver import TYPE, ResourcePattern, Waiver

POLICY_CHECKS = "policies"
"""The check that a waiver belongs to, unless it names a built-in one."""

_BUILT_IN_CHECKS = ("api-server", "baseline", "cis", "config-sync", "hsts", "schema", "server-config", "spod")
_RESOURCES_SHOWN = 5


def today() -> date:
    return datetime.now(timezone.utc).date()


def refuse_ambiguous_waivers(waivers: Iterable[Waiver], policy_names: Iterable[str]) -> None:
    clashing = set(policy_names).intersection(_BUILT_IN_CHECKS)
    refuse(
        f"a waiver for {name} has no rule, so it would cover both the policy and the built-in check of that name; "
        "give the rule, or rename the policy"
        for name in sorted(clashing.intersection(one.policy for one in waivers if one.rule is None))
    )


class Waivers:
    def __init__(
        self, waivers: Iterable[Waiver] = (), checks: Collection[str] = (POLICY_CHECKS,), *, report_unused: bool = True
    ) -> None:
        """Only a waiver for one of the task's own `checks` can be unused, since all tasks may share a set."""
        self._waivers = list(waivers)
        self._checks = checks
        self._report_unused = report_unused
        self._day = today()
        self._reaches_pods: Callable[[Finding, ResourcePattern], bool] = lambda *_: True
        self._by_policy: dict[str, list[Waiver]] = defaultdict(list)
        for waiver in (one for one in self._waivers if one.expires >= self._day):
            self._by_policy[waiver.policy].append(waiver)
        self._indexes = {
            policy: Index((waiver, resource) for waiver in waivers for resource in waiver.resources)
            for policy, waivers in self._by_policy.items()
        }

    @cached_property
    def name_workloads(self) -> bool:
        return any(resource.workloads for waiver in self._waivers for resource in waiver.resources)

    def limited(self, reaches_pods: Callable[[Finding, ResourcePattern], bool]) -> Waivers:
        """The same, but a waiver for the owner of a Pod's owner covers its finding only if `reaches_pods` says so."""
        limited = copy(self)
        limited._reaches_pods = reaches_pods
        return limited

    def waive(self, finding: Finding) -> bool:
        fitting = self._fitting(finding)
        return bool(fitting) and all(map(self.waive, _uncovered(fitting, finding)))

    def last_day_for(self, finding: Finding) -> date | None:
        """Of the expired waivers that would accept it."""
        expired = (one for one in self._waivers if one.policy == finding.policy and one.expires < self._day)
        days = (one.expires for one in expired if any(_names(one, resource, finding) for resource in one.resources))
        return max(days, default=None)

    def for_rule(self, policy: str, rule: str, rule_digest: str) -> list[Waiver]:
        """Those that can let an object past the rule today."""
        return [
            waiver
            for waiver in self._by_policy.get(policy, ())
            if waiver.rule in (None, rule) and _fits_rule(waiver, rule_digest) and waiver.covers != ("warn",)
        ]

    def applied_to(self, verdict: Verdict) -> Verdict:
        """The verdict of a whole run, with waived findings as `skip`, and a warning for each idle or fragile waiver."""
        used: dict[Entry, Finding] = {}
        present_digests: dict[Waiver, str] = {}
        findings, waiting = [], verdict.findings[::-1]
        while waiting:
            finding = waiting.pop()
            fitting = []
            for waiver, resource in self._naming(finding):
                if _fits_rule(waiver, finding.rule_digest):
                    fitting.append(waiver)
                    used[waiver, resource] = finding
                else:
                    present_digests[waiver] = finding.rule_digest
            findings.append(_waived_by(fitting, finding))
            waiting += reversed(_uncovered(fitting, finding))
        for waiver in self._waivers:
            if (waiver.policy if waiver.policy in _BUILT_IN_CHECKS else POLICY_CHECKS) in self._checks:
                findings += self._warnings(waiver, used, present_digests.get(waiver), verdict.unseen_pods)
        return replace(
            verdict,
            findings=findings,
            policies=verdict.policies | (set(self._checks) - {POLICY_CHECKS}),
            used_waivers=verdict.used_waivers | {waiver.id_of(resource) for waiver, resource in used},
        )

    def applied_to_one(self, finding: Finding) -> Finding:
        return _waived_by(self._fitting(finding), finding)

    def _fitting(self, finding: Finding) -> list[Waiver]:
        return [one for one, _ in self._naming(finding) if _fits_rule(one, finding.rule_digest)]

    def _naming(self, finding: Finding) -> Iterator[Entry]:
        """Also those that name an owner of its object, with the path that the field has in that owner."""
        if not finding.waivable or finding.resource is None or finding.policy not in self._indexes:
            return
        for identity, named in zip((finding.resource, *finding.owners), (finding, *on_owners(finding)), strict=True):
            for waiver, resource in self._indexes[finding.policy].candidates(identity):
                is_direct = identity not in finding.owners[1:]
                if _names(waiver, resource, named) and (is_direct or self._reaches_pods(finding, resource)):
                    yield waiver, resource

    def _warnings(
        self,
        waiver: Waiver,
        used: Mapping[Entry, Finding],
        present_digest: str | None,
        unseen_pods: Collection[tuple[str, str]],
    ) -> Iterator[Finding]:
        if waiver.expires < self._day:
            yield _warning(waiver, "expired-waiver", f"expired on {waiver.expires}; its owner is {waiver.owner}")
            return
        unused = [resource for resource in waiver.resources if (waiver, resource) not in used]
        idle = [one for one in unused if not any((waiver.policy, kind) in unseen_pods for kind in one.workloads)]
        if unused and present_digest:
            cause = "has changed or moved" if waiver.rule_digest else "has no name"
            advice = f"if it is the rule you mean, set ruleDigest: {present_digest}, or name the rule"
            yield _warning(waiver, "unused-waiver", f"waives nothing, because rule {waiver.rule} {cause}; {advice}")
        elif idle and self._report_unused:
            shown = ", ".join(abridged(idle, _RESOURCES_SHOWN, "resources"))
            warning = _warning(waiver, "unused-waiver", f"found no {' or '.join(waiver.covers)} to waive on {shown}")
            yield replace(warning, unused={waiver.id_of(resource): str(resource) for resource in idle})
        if fragile := list(_by_position(waiver, used)):
            shown = ", ".join(abridged(fragile, _RESOURCES_SHOWN, "resources"))
            message = f"names a container by its position, which another can take; set container instead, for {shown}"
            yield _warning(waiver, "waiver-by-position", message)


def _names(waiver: Waiver, resource: ResourcePattern, finding: Finding) -> bool:
    return waiver.rule in (None, finding.rule) and finding.result in waiver.covers and resource.matches(finding)


def _by_position(waiver: Waiver, used: Mapping[Entry, Finding]) -> Iterator[str]:
    """Not where the check does not name containers, so that the position is all there is."""
    for resource in waiver.resources:
        finding = used.get((waiver, resource))
        if resource.names_a_container_by_position and (not finding or finding.container):
            yield f"{resource} (now {finding.container})" if finding else str(resource)


def _warning(waiver: Waiver, rule: str, message: str) -> Finding:
    name = f"{waiver.policy}/{waiver.rule or '*'} for {waiver.resources[0]}"
    resource = Identity(TYPE["apiVersion"], TYPE["kind"], "", name)
    return Finding("warn", "bulwark", rule, "low", message, resource, waiver.source, waivable=False)


def _fits_rule(waiver: Waiver, rule_digest: str) -> bool:
    """An index alone would pass to whichever rule comes to stand there."""
    return waiver.rule is None or rule_digest in ("", waiver.rule_digest)


def _uncovered(waivers: list[Waiver], finding: Finding) -> tuple[Finding, ...]:
    """A waiver for one rule lets the object on to the next. One for the whole policy does not."""
    return finding.behind if waivers and all(one.rule for one in waivers) else ()


def _waived_by(waivers: list[Waiver], finding: Finding) -> Finding:
    if not waivers:
        return finding
    waiver = max(waivers, key=lambda one: one.expires)
    terms = {"result": finding.result, "reason": waiver.reason, "owner": waiver.owner, "expires": str(waiver.expires)}
    return replace(finding, result="skip", waiver=terms)
