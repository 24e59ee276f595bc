"""Compiled policies, indexed by the kinds that they select."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.data import Object
from ..core.findings import Finding
from ..core.objects import Identity, Manifest, Source
from ..schema.built_in import ApiType
from .conditions import Guard, Template
from .namespaces import namespace_doubt, needs_namespace
from .pods import POD_ROOTS, group_may_hold_pods, may_hold_pod
from .programs import CueProgram
from .references import Reference
from .request import Check, EvaluationContext, Request
from .selectors import ResourceSelector

if TYPE_CHECKING:
    from .admission.own_rule import CelCheck


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    index: int
    name: str
    written: Object
    normalised_digest: str
    """A hash of the rule, the same in a file and in a cluster."""
    operations: frozenset[str]
    checks: tuple[Check, ...]
    """All that the evaluator runs. A request passes if it passes each."""
    severity: str
    title: str
    remedy: str = ""
    roots: frozenset[str] = frozenset()
    """Each `from` that it uses."""
    guards: tuple[Guard, ...] = ()
    # The same checks by their language, for the compilers and the lint.
    template: Template | None = None
    program: CueProgram | None = None
    cel: CelCheck | None = None

    @property
    def digest(self) -> str:
        """What ties a waiver to the rule, if a name does not."""
        return "" if self.written.get("name") else self.normalised_digest

    @property
    def reads_pod(self) -> bool:
        return not self.roots.isdisjoint(POD_ROOTS)

    @property
    def deciding_references(self) -> list[Reference]:
        """Those that let every object pass if they are never there."""
        conditions = [guard.condition for guard in self.guards if not guard.exempts_on_match]
        return [one.left for one in (*conditions, *([self.template.condition] if self.template else []))]

    def denial(self, message: str) -> str:
        """What a cluster tells the one whose request this rule rejects."""
        return f"{message} [rule {self.name}]" + (f" Remedy: {self.remedy}" if self.remedy else "")


@dataclass(frozen=True, eq=False)
class Policy:
    """A ClusterValidatePolicy. The other kinds of policy have no selectors, and say in a subclass what they select."""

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

    @property
    def looks_up_objects(self) -> bool:
        is_read = any(rule.roots & {"k8s", "owner", "namespace"} for rule in self.rules)
        return is_read or any(needs_namespace(selector.namespace_labels) for selector in self.selectors)

    @property
    def param_type(self) -> ApiType | None:
        return None

    @property
    def bindings(self) -> tuple[Manifest, ...]:
        return ()

    @property
    def companions(self) -> tuple[Manifest, ...]:
        """The params that were given with it, and their CRD."""
        return ()

    @property
    def scope(self) -> object:
        """All but its rules that decides which objects it rejects."""
        return self.body["spec"].get("resourceSelectors")

    def may_select(self, api_type: ApiType, context: EvaluationContext) -> bool:
        """For a policy with no selectors."""
        return True

    def selection_doubt(self, request: Request, context: EvaluationContext) -> str | None:
        """For a policy with no selectors, and a kind that it may select. As `namespace_doubt`."""
        return ""

    def audits_group(self, group: str) -> bool:
        """For a policy with no selectors: whether an audit must discover the group's kinds."""
        return not self._audits_only_pods or group_may_hold_pods(group)

    def audits(self, api_type: ApiType, context: EvaluationContext) -> bool:
        """For a policy with no selectors: whether an audit must list the kind, and may do so in this version."""
        return not self._audits_only_pods or may_hold_pod(api_type, context.schemas)

    @cached_property
    def _audits_only_pods(self) -> bool:
        return all(rule.reads_pod for rule in self.rules if rule.operations & {"CREATE", "UPDATE"})

    def warning(self, rule: Rule | None, severity: str, message: str, path: str = "") -> Finding:
        """About the policy itself."""
        name, digest = (rule.name, rule.digest) if rule else ("*", "")
        resource = Identity(self.body["apiVersion"], self.body["kind"], "", self.name)
        return Finding("warn", self.name, name, severity, message, resource, self.source, path, rule_digest=digest)


class PolicySet:
    def __init__(self, policies: Iterable[Policy]) -> None:
        self._policies = {policy.name: policy for policy in policies}
        self._without_selectors = [policy for policy in self if not policy.selectors]
        self._by_kind: dict[tuple[str, str], dict[str, list[ResourceSelector]]] = defaultdict(dict)
        for policy in self:
            for selector in policy.selectors:
                self._by_kind[selector.api_version, selector.kind].setdefault(policy.name, []).append(selector)

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies.values())

    @property
    def looks_up_objects(self) -> bool:
        return any(policy.looks_up_objects for policy in self)

    def selecting(self, request: Request, context: EvaluationContext) -> Iterator[tuple[Policy, str]]:
        """Each with the reason why it is not certain that it selects the object, if there is one."""
        identity, body = request.identity, request.manifest.body
        for policy in self._without_selectors:
            if policy.may_select(identity[:2], context):
                doubt = policy.selection_doubt(request, context)
                if doubt is not None:
                    yield policy, doubt
        for name, selectors in self._by_kind.get(identity[:2], {}).items():
            doubt = None
            for selector in selectors:
                if doubt != "" and selector.matches(identity, body):
                    own = namespace_doubt(selector.namespace_labels, request, context)
                    doubt = doubt if own is None else own
            if doubt is not None:
                yield self._policies[name], doubt
