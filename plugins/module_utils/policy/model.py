"""Compiled policies, indexed by the kinds that they select."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..core.data import Object
from ..core.findings import Finding
from ..core.objects import Identity, Source
from ..schema.built_in import ApiType
from .conditions import Template
from .pods import POD_ROOTS
from .programs import Program
from .references import OUTSIDE_ROOTS, Reference
from .schema import API_VERSION, KIND
from .selectors import ResourceSelector


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    index: int
    name: str
    written: Object
    essence: str
    """A hash of the rule, the same in a file and in a cluster."""
    operations: frozenset[str]
    template: Template | None
    program: Program | None
    roots: frozenset[str]
    """Each `from` that it uses."""
    severity: str
    title: str
    remedy: str

    @property
    def digest(self) -> str:
        """What ties a waiver to the rule, if a name does not."""
        return "" if self.written.get("name") else self.essence

    @property
    def reads_pod(self) -> bool:
        return not self.roots.isdisjoint(POD_ROOTS)

    @property
    def looks_outside(self) -> bool:
        return not self.roots.isdisjoint(OUTSIDE_ROOTS)

    @property
    def deciding_references(self) -> list[Reference]:
        """Those that let every object pass if they are never there."""
        template = self.template
        guards = [*template.object_guards, *template.item_guards] if template else self.program and self.program.guards
        conditions = [guard.condition for guard in guards or () if not guard.spares_on_hit]
        return [one.left for one in (*conditions, *([template.condition] if template else []))]

    def denial(self, message: str) -> str:
        """What a cluster tells the one whose request this rule rejects."""
        return f"{message} [rule {self.name}]" + (f" Remedy: {self.remedy}" if self.remedy else "")


@dataclass(frozen=True, eq=False)
class Policy:
    name: str
    body: Object
    source: Source | None
    selectors: tuple[ResourceSelector, ...]
    rules: tuple[Rule, ...]

    @cached_property
    def selected_types(self) -> tuple[ApiType, ...]:
        """Empty if every kind is selected."""
        return tuple(dict.fromkeys(selector.api_type for selector in self.selectors))

    @cached_property
    def reads_pod(self) -> bool:
        return any(rule.reads_pod for rule in self.rules)

    def warning(self, rule: Rule | None, severity: str, message: str, path: str = "") -> Finding:
        """About the policy itself."""
        name, digest = (rule.name, rule.digest) if rule else ("*", "")
        resource = Identity(API_VERSION, KIND, "", self.name)
        return Finding("warn", self.name, name, severity, message, resource, self.source, path, rule_digest=digest)


class PolicySet:
    def __init__(self, policies: Iterable[Policy]) -> None:
        self._policies = {policy.name: policy for policy in policies}
        self._for_every_kind = [policy for policy in self if not policy.selectors]
        self._by_kind: dict[tuple[str, str], dict[str, list[ResourceSelector]]] = defaultdict(dict)
        for policy in self:
            for selector in policy.selectors:
                self._by_kind[selector.api_version, selector.kind].setdefault(policy.name, []).append(selector)

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies.values())

    @property
    def looks_up_objects(self) -> bool:
        return any(rule.roots & {"k8s", "owner"} for policy in self for rule in policy.rules)

    def selecting(self, identity: Identity, body: Object) -> Iterator[Policy]:
        yield from self._for_every_kind
        for name, selectors in self._by_kind.get((identity.api_version, identity.kind), {}).items():
            for selector in selectors:
                if selector.matches(identity, body):
                    yield self._policies[name]
                    break
