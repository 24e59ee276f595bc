"""Which lists an audit needs, and which policies judge each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace

from ...policy.model import Policy, Rule

Type = tuple[str, str]
"""An apiVersion and a kind."""

_AUDITED = frozenset(["CREATE", "UPDATE"])


@dataclass
class Target:
    policies: list[Policy] = field(default_factory=list)
    namespaces: set[str] = field(default_factory=set)
    """Those that selectors name. The empty name stands for all."""
    is_optional: bool = True
    """Every selector that names the type says that a cluster may lack it."""

    def namespaces_within(self, wanted: Collection[str]) -> list[str]:
        if "" in self.namespaces:
            return sorted(wanted) or [""]
        return sorted(self.namespaces.intersection(wanted or self.namespaces))


def is_audited(rule: Rule) -> bool:
    return bool(rule.operations & _AUDITED)


def as_audited(policy: Policy) -> Policy:
    """An audit asks about each object once, as an UPDATE that changes nothing. CREATE rules answer that too."""
    rules = (replace(rule, operations=_AUDITED) if is_audited(rule) else rule for rule in policy.rules)
    return replace(policy, rules=tuple(rules))


def targets(policies: Iterable[Policy], listable_types: Callable[[bool], Iterable[Type]]) -> dict[Type, Target]:
    """`listable_types` is called only if a policy has no selector. It is told whether the kinds with a pod will do."""
    found: dict[Type, Target] = {}
    active = [policy for policy in policies if any(map(is_audited, policy.rules))]
    for policy in active:
        for selector in policy.selectors:
            target = found.setdefault((selector.api_version, selector.kind), Target())
            target.policies.append(policy)
            target.namespaces.add(selector.namespace)
            target.is_optional &= selector.is_optional
    if unrestricted := [policy for policy in active if not policy.selectors]:
        pods_only = all(rule.reads_pod for policy in unrestricted for rule in policy.rules if is_audited(rule))
        for listable in listable_types(pods_only):
            target = found.setdefault(listable, Target())
            target.policies += unrestricted
            target.namespaces.add("")
    return found
