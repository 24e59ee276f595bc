"""Compiled policies, indexed by the kinds that they select."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..core.data import Object
from ..core.objects import Identity, Source
from .conditions import Condition, Unsupported
from .selectors import ResourceSelector


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    operations: frozenset[str]
    checks: tuple[Condition | Unsupported, ...]
    severity: str
    title: str
    remedy: str


@dataclass(frozen=True, slots=True)
class Policy:
    name: str
    source: Source | None
    selectors: tuple[ResourceSelector, ...]
    rules: tuple[Rule, ...]


class PolicySet:
    def __init__(self, policies: Sequence[Policy]) -> None:
        self._policies = {policy.name: policy for policy in policies}
        self._for_every_kind = [policy for policy in policies if not policy.selectors]
        self._by_kind: dict[tuple[str, str], dict[str, list[ResourceSelector]]] = defaultdict(dict)
        for policy in policies:
            for selector in policy.selectors:
                self._by_kind[selector.api_version, selector.kind].setdefault(policy.name, []).append(selector)

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies.values())

    def selecting(self, identity: Identity, body: Object) -> Iterator[Policy]:
        yield from self._for_every_kind
        for name, selectors in self._by_kind.get((identity.api_version, identity.kind), {}).items():
            for selector in selectors:
                if selector.matches(identity, body):
                    yield self._policies[name]
                    break
