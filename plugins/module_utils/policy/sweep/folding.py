"""Gives a violation once, on the workload, and not again on each thing that is made from it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from ...base.data import Object
from ...base.findings import Finding
from ...base.objects import Identity
from ...kube.controllers import CONTROLLERS, NOT_IN_TEMPLATE, on_owners
from ...kube.field_details import value_at
from ...waivers.register import Waivers
from ..model import Policy
from .lineage import Lineage, Origin

_VOLUME = re.compile(r"^/spec/volumes/([0-9]+)")
_IMPLIED = re.compile(r"^\[Implied by \S+\] ")
"""How Gatekeeper starts a message about a workload's pod template."""


class Folding:
    """It must see a workload before what is made from it."""

    def __init__(self, lineage: Lineage, waivers: Waivers, policies: Iterable[Policy]) -> None:
        self._lineage, self._waivers = lineage, waivers
        self._by_message = {(one.name, rule.name) for one in policies for rule in one.rules if rule.gives_messages}
        self._shown: Counter[Hashable] = Counter()

    def sift(self, body: Object, findings: list[Finding]) -> list[Finding]:
        """Those of one object's findings that are to be reported, each with the object's owners."""
        # It takes lists to find a Pod's owners, which matter only if they show a finding or have a waiver.
        if body["kind"] == "Pod" and not (self._shown or self._waivers.name_workloads):
            return findings
        origin, is_history = self._lineage.origin(body), self._lineage.is_history(body)
        violation = partial(self._violation, (Identity.of(body), *origin.owners))
        counts = Counter(map(violation, findings))
        kept = []
        for finding in findings:
            owned = _with_origin(finding, body, origin)
            is_waived = self._waivers.waive(owned)
            # What runs another template is shown by itself, and so is what the owner's waiver does not cover.
            on_current = islice(on_owners(owned), origin.current)
            shown = max((self._shown[violation(one), is_waived] for one in on_current), default=0)
            # A rule may find several things at one path, and the object may have more of them than its owner.
            is_shown = shown >= counts[violation(finding)]
            # A waiver that names the object itself must stay in use.
            if not (is_shown or is_history) or self._waivers.waive(finding):
                kept.append(owned)
        if body["kind"] in CONTROLLERS:
            self._shown.update((violation(one), self._waivers.waive(one)) for one in kept)
        return kept

    def _violation(self, family: Sequence[Identity], finding: Finding) -> Hashable:
        """`family` is an object with its owners."""
        gist = _gist(finding.message, family) if (finding.policy, finding.rule) in self._by_message else ()
        return finding.resource, finding.policy, finding.rule, finding.result, finding.keyed_path or finding.path, gist


def _gist(message: str, family: Sequence[Identity]) -> tuple[str, ...]:
    """The words that do not depend on which of them it is about."""
    naming = _words(" ".join(["Pod", *(f"{one.kind} {one.name}" for one in family)]))
    return tuple(word for word in _words(_IMPLIED.sub("", message)) if word not in naming)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _with_origin(finding: Finding, body: Object, origin: Origin) -> Finding:
    if not origin.owners:
        return finding
    volume = _VOLUME.match(finding.path) if body["kind"] == "Pod" and finding.is_in_object else None
    name = volume and value_at(body, ("spec", "volumes", int(volume[1]), "name"))
    if not name:
        return replace(finding, owners=origin.owners)
    position = origin.volumes.index(name) if name in origin.volumes else NOT_IN_TEMPLATE
    return replace(
        finding, owners=origin.owners, path_in_template=_VOLUME.sub(f"/spec/volumes/{position}", finding.path)
    )
