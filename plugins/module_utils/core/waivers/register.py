"""Applies waivers to findings, and tells which waivers did nothing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timezone

from ..findings import Finding, Verdict
from ..lines import abridged
from ..objects import Identity
from .waiver import TYPE, ResourcePattern, Waiver

POLICY_CHECKS = "policies"
"""The check that a waiver belongs to, unless it names a built-in one."""

_BUILT_IN_CHECKS = ("api-server", "baseline", "cis", "config-sync", "hsts", "schema", "server-config", "spod")
_PATTERN_SYNTAX = re.compile(r"[*?\[]")
_RESOURCES_SHOWN = 5

Entry = tuple[Waiver, ResourcePattern]


def today() -> date:
    return datetime.now(timezone.utc).date()


class Waivers:
    def __init__(
        self, waivers: Iterable[Waiver] = (), checks: Collection[str] = (POLICY_CHECKS,), *, report_unused: bool = True
    ) -> None:
        """Only a waiver for one of the task's own `checks` can be unused, since all tasks may share a set."""
        self._waivers = list(waivers)
        self._checks = checks
        self._report_unused = report_unused
        self._day = today()
        # Generated waivers name thousands of objects exactly. Only the patterns need a search.
        self._exact: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._patterns: dict[str, list[Entry]] = defaultdict(list)
        self._by_policy: dict[str, list[Waiver]] = defaultdict(list)
        for waiver in (one for one in self._waivers if one.expires >= self._day):
            self._by_policy[waiver.policy].append(waiver)
            for resource in waiver.resources:
                if _PATTERN_SYNTAX.search("".join(resource[:3])):
                    self._patterns[waiver.policy].append((waiver, resource))
                else:
                    self._exact[(waiver.policy, *resource[:3])].append((waiver, resource))

    def waive(self, finding: Finding) -> bool:
        return any(_fits_rule(waiver, finding.rule_digest) for waiver, _ in self._naming(finding))

    def for_rule(self, policy: str, rule: str, rule_digest: str) -> list[Waiver]:
        """Those that can let an object past the rule today."""
        return [
            waiver
            for waiver in self._by_policy.get(policy, ())
            if waiver.rule in (None, rule) and _fits_rule(waiver, rule_digest) and waiver.covers != ("warn",)
        ]

    def applied_to(self, verdict: Verdict) -> Verdict:
        """The verdict of a whole run, with waived findings as `skip`, and a warning for each idle waiver."""
        used: set[Entry] = set()
        present_digests: dict[Waiver, str] = {}
        findings = []
        for finding in verdict.findings:
            fitting = []
            for waiver, resource in self._naming(finding):
                if _fits_rule(waiver, finding.rule_digest):
                    fitting.append(waiver)
                    used.add((waiver, resource))
                else:
                    present_digests[waiver] = finding.rule_digest
            findings.append(_skipped(finding, max(fitting, key=lambda one: one.expires)) if fitting else finding)
        for waiver in self._waivers:
            unused = [resource for resource in waiver.resources if (waiver, resource) not in used]
            idle = unused and (self._report_unused or waiver.expires < self._day or waiver in present_digests)
            if idle and (waiver.policy if waiver.policy in _BUILT_IN_CHECKS else POLICY_CHECKS) in self._checks:
                findings.append(self._warning(waiver, unused, present_digests.get(waiver)))
        return replace(verdict, findings=findings)

    def applied_to_one(self, finding: Finding) -> Finding:
        return self.applied_to(Verdict(findings=[finding])).findings[0]

    def _naming(self, finding: Finding) -> Iterator[Entry]:
        if not finding.waivable or finding.resource is None:
            return
        exact = self._exact.get((finding.policy, *finding.resource[1:]), [])
        for waiver, resource in exact + self._patterns.get(finding.policy, []):
            if waiver.rule in (None, finding.rule) and finding.result in waiver.covers and resource.matches(finding):
                yield waiver, resource

    def _warning(self, waiver: Waiver, unused: list[ResourcePattern], present_digest: str | None) -> Finding:
        if waiver.expires < self._day:
            rule, message = "expired-waiver", f"expired on {waiver.expires}; its owner is {waiver.owner}"
        elif present_digest:
            cause = "has changed or moved" if waiver.rule_digest else "has no name"
            advice = f"if it is the rule you mean, set ruleDigest: {present_digest}, or name the rule"
            rule, message = "unused-waiver", f"waives nothing, because rule {waiver.rule} {cause}; {advice}"
        else:
            shown = ", ".join(abridged(unused, _RESOURCES_SHOWN, "resources"))
            rule, message = "unused-waiver", f"found no {' or '.join(waiver.covers)} to waive on {shown}"
        name = f"{waiver.policy}/{waiver.rule or '*'} for {waiver.resources[0]}"
        resource = Identity(TYPE["apiVersion"], TYPE["kind"], "", name)
        return Finding("warn", "bulwark", rule, "low", message, resource, waiver.source, waivable=False)


def _fits_rule(waiver: Waiver, rule_digest: str) -> bool:
    """An index alone would pass to whichever rule comes to stand there."""
    return waiver.rule is None or rule_digest in ("", waiver.rule_digest)


def _skipped(finding: Finding, waiver: Waiver) -> Finding:
    terms = {"result": finding.result, "reason": waiver.reason, "owner": waiver.owner, "expires": str(waiver.expires)}
    return replace(finding, result="skip", waiver=terms)
