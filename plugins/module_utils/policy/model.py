"""What every policy language gives the evaluator, the reports and the commands."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..base.data import Object
from ..base.findings import Finding
from ..base.objects import Identity, Manifest, Source, Unknown
from ..kube.schemas.built_in import ApiType
from ..kube.schemas.registry import Schemas
from ..manifests.editing.edits import Edit
from ..secrets.masking import without_vaulted
from .namespaces import namespace_doubt
from .request import CueEngine, Engines, EvaluationContext, Request, Violation
from .selectors import ResourceSelector
from .unknown_values import selector_doubt
from .workloads import OtherWorkloads

if TYPE_CHECKING:
    from .compile.output import Builder, Settings

Fix = Callable[[Object, str], list[Edit]]
"""Gives the edits for an object and the path of its finding."""


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(ABC):
    name: str
    normalised_digest: str
    """A hash of the rule, the same in a file and in a cluster."""
    digest: str
    """What ties a waiver to the rule. Empty if its name does."""
    operations: frozenset[str]
    severity: str
    title: str
    remedy: str = ""
    fix: Fix | None = None
    reads_pod: bool = False
    reads_only_pod_spec: bool = False
    """Among the objects of one built-in kind, nothing but the `spec` of its pod decides whether one passes."""
    gives_messages: bool = False
    """It may make many checks, and only their messages tell them apart."""

    def prepare(self, requests: Sequence[Request], context: EvaluationContext) -> None:  # noqa: B027
        """Comes before `violations`, with each batch, for a language that a program runs on many requests at once."""

    @abstractmethod
    def violations(self, request: Request, context: EvaluationContext) -> list[Violation] | None:
        """None if the rule turns out not to apply."""

    def reads(self, request: Request, unknown: Unknown, *, applies: bool) -> bool:
        """Whether its verdict may depend on the field. Unless it `applies`, only what has ruled that out counts."""
        return True

    def unmatched(self, context: EvaluationContext) -> Iterable[tuple[str, str]]:
        """After a run, each reason to think that the rule could not fail: a message and a path."""
        return ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Policy(ABC):
    name: str
    body: Object
    source: Source | None
    rules: tuple[Rule, ...]
    selectors: tuple[ResourceSelector, ...] = ()
    """With none, `selection_doubt`, `audits_group` and `audits` say which objects it is about."""
    other_workloads: tuple[OtherWorkloads, ...] = ()
    looks_up_objects: bool = False
    runs_in_batches: bool = False
    asks_services: bool = False
    waits_for_crds: bool = False
    """A CRD's schema may change what it means for the objects of other kinds."""
    param_type: ApiType | None = None
    companions: tuple[Manifest, ...] = ()
    """The params that were given with it, and their CRD."""
    scope: object = None
    """For a policy that can be compiled: all but its rules that decides which objects it rejects."""
    parts: Sequence[object] = ()
    """What other documents add to it, such as a template, a library or an exception."""

    @cached_property
    def reads_pod(self) -> bool:
        return any(rule.reads_pod for rule in self.rules)

    @cached_property
    def digest(self) -> str:
        """It tells a report that the policy has changed, and tells nothing of a vaulted value."""
        written = self.body.get("spec") or [rule.normalised_digest for rule in self.rules]
        return digest_of(without_vaulted([written, self.scope, list(self.parts)]))

    @property
    def kinds(self) -> set[str]:
        """Of the documents that it is named after."""
        return {self.body["kind"]}

    def missing_program(self, engines: Engines) -> str | None:
        """Says so, if it needs a program that is not installed."""
        return None

    def selection_doubt(self, request: Request, context: EvaluationContext) -> str | None:
        """None if it does not select the object. Empty if it does, and otherwise why that cannot be known."""
        return ""

    @abstractmethod
    def audits_group(self, group: str) -> bool:
        """Whether an audit must discover the group's kinds."""

    @abstractmethod
    def audits(self, api_type: ApiType, context: EvaluationContext) -> bool:
        """Whether an audit must list the kind, and may do so in this version."""

    def audit_needs(self, api_type: ApiType, schemas: Schemas) -> bool:
        """Of a kind that it `audits` and does not name: whether an audit that cannot list it must fail."""
        return True

    @abstractmethod
    def lint(self, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterable[Finding]:
        """`at_hand` are the types of the objects that it has been run on."""

    @abstractmethod
    def builder(self, settings: Settings) -> Builder[Any]:
        """Raises UnsupportedError if the target can enforce none of it."""

    def warning(self, rule: Rule | None, severity: str, message: str, path: str = "") -> Finding:
        """About the policy itself."""
        name, digest = (rule.name, rule.digest) if rule else ("*", "")
        resource = Identity(self.body["apiVersion"], self.body["kind"], "", self.name)
        return Finding("warn", self.name, name, severity, message, resource, self.source, path, rule_digest=digest)


class PolicyLoader:
    """Reads the policies of one language."""

    def __init__(self, given: Sequence[Manifest], cue: CueEngine) -> None:
        """`given` are all the documents, in any language."""
        self.cue = cue

    def name_of(self, manifest: Manifest) -> str:
        """Of the policy that `load` would give. No two in a run may have the same."""
        return manifest.identity.name

    def attach(self, manifest: Manifest) -> list[str] | None:
        """Keeps a document that is part of a policy, such as a binding, and gives its problems. None for any other."""
        return None

    def load(self, manifest: Manifest) -> Policy:
        """Comes after every `attach`, for what none has kept. Raises InputError with the field of each problem."""
        raise NotImplementedError

    def assembled(self) -> Iterable[Policy]:
        """The policies that it makes of attached documents alone. Raises InputError with the place of each problem."""
        return ()


class PolicySet:
    def __init__(self, policies: Iterable[Policy]) -> None:
        self._policies = {policy.name: policy for policy in policies}
        self._without_selectors = [policy for policy in self if not policy.selectors]
        self._with_other_workloads = [policy for policy in self if policy.other_workloads]
        self._by_kind: dict[tuple[str, str], dict[str, list[ResourceSelector]]] = defaultdict(dict)
        for policy in self:
            for selector in policy.selectors:
                self._by_kind[selector.api_type].setdefault(policy.name, []).append(selector)

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies.values())

    @property
    def looks_up_objects(self) -> bool:
        return any(policy.looks_up_objects for policy in self)

    @property
    def is_self_contained(self) -> bool:
        """It runs no program and asks no service."""
        return not any(policy.runs_in_batches or policy.asks_services for policy in self)

    def selecting(self, request: Request, context: EvaluationContext) -> Iterator[tuple[Policy, str]]:
        """Each with the reason why it is not certain that it selects the object, if there is one."""
        for policy in self._without_selectors:
            doubt = policy.selection_doubt(request, context)
            if doubt is not None:
                yield policy, doubt
        for name, selectors in self._by_kind.get(request.identity[:2], {}).items():
            doubt = _doubt(selectors, request, context)
            if doubt is not None:
                yield self._policies[name], doubt

    def covering(self, request: Request, context: EvaluationContext) -> Iterator[tuple[Policy, str]]:
        """Those that do not name the object's kind, and whose rules about pods cover it all the same."""
        for policy in self._with_other_workloads:
            selectors = [one.selector for one in policy.other_workloads if one.has(request.identity[:2])]
            doubt = _doubt(selectors, request, context) if selectors and request.pods else None
            if doubt is not None:
                yield policy, doubt


def _doubt(selectors: Iterable[ResourceSelector], request: Request, context: EvaluationContext) -> str | None:
    doubt = None
    for selector in selectors:
        if request.manifest.unknowns and (unsure := selector_doubt(request, selector.fields_read())):
            doubt = unsure if doubt is None else doubt
        elif doubt != "" and selector.matches(request.identity, request.manifest.body):
            own = namespace_doubt(selector.namespace_labels, request, context)
            doubt = doubt if own is None else own
    return doubt
