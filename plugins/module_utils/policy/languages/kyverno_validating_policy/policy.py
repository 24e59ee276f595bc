"""Kyverno's ValidatingPolicy and its PolicyException: their shapes, and how they are read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ....base.data import dig
from ....base.errors import refuse
from ....base.findings import Finding
from ....base.objects import Manifest
from ....base.validation import anything, list_of, not_empty, one_of, record, string, then, word
from ....cel.dialects import KYVERNO
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.registry import Schemas
from ....manifests.warnings import warn
from ...compile.dialect import UnsupportedError
from ...compile.output import Builder, Settings
from ...model import PolicyLoader
from ...policy_kinds import VALIDATING_POLICY_EXCEPTION_KIND, VALIDATING_POLICY_KINDS
from ...request import CueEngine
from ..cel_common.expressions import ExpressionCompiler
from ..cel_common.policy import CelPolicy
from ..cel_common.shape import ACTION, CONDITIONS, document_shape, policy_shape
from .autogen import CONTROLLERS
from .runner import CelException, KyvernoRunner


def _known_controller(name: str, path: str) -> Iterator[str]:
    """Another spelling gets a warning later, since a cluster takes it."""
    if name != "none" and f"{name.lower().removesuffix('s')}s" not in (*CONTROLLERS, "replicationcontrollers"):
        yield from one_of(*CONTROLLERS)(name, path)


_POLICY = policy_shape(
    "policies.kyverno.io",
    {
        "validationActions": list_of(ACTION),
        "autogen": record(
            {
                "podControllers": record({"controllers": list_of(then(string, _known_controller))}),
                "validatingAdmissionPolicy": anything,
            }
        ),
        "evaluation": record({"mode": one_of("Kubernetes"), "admission": anything, "background": anything}),
        "webhookConfiguration": anything,
    },
)
_EXCEPTION = document_shape(
    "policies.kyverno.io",
    {
        "policyRefs": then(list_of(record({"kind": word, "name": word}, required=["kind", "name"])), not_empty),
        "matchConditions": CONDITIONS,
        "images": list_of(string),
        "allowedValues": list_of(string),
        "reportResult": one_of("skip", "pass"),
    },
    required=["policyRefs"],
)


class ValidatingPolicy(CelPolicy):
    def lint(self, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Finding]:
        yield from super().lint(schemas, at_hand)
        for name in dig(self.body, "spec", "autogen", "podControllers", "controllers") or ():
            if name not in (*CONTROLLERS, "none"):
                message = f"Kyverno passes over the controller {name!r}; it knows {', '.join(CONTROLLERS)}"
                yield self.warning(None, "medium", message, "/spec/autogen/podControllers/controllers")

    def builder(self, settings: Settings) -> Builder[Any]:
        raise UnsupportedError("only Kyverno runs a ValidatingPolicy; apply it as a manifest where Kyverno is")


class ValidatingPolicyLoader(PolicyLoader):
    def __init__(self, given: Sequence[Manifest], cue: CueEngine) -> None:
        self._policies = {one.identity[1::2] for one in given if one.group_kind in VALIDATING_POLICY_KINDS}
        self._exceptions: dict[tuple[str, ...], list[CelException]] = defaultdict(list)

    def name_of(self, manifest: Manifest) -> str:
        identity = manifest.identity
        return identity.name if identity.kind == "ValidatingPolicy" else identity.qualified_name

    def attach(self, manifest: Manifest) -> list[str] | None:
        if manifest.group_kind != VALIDATING_POLICY_EXCEPTION_KIND:
            return None
        if problems := list(_EXCEPTION(manifest.body, "")):
            return problems
        spec, identity = manifest.body["spec"], manifest.identity
        compiler = ExpressionCompiler(KYVERNO, takes_dyn=True)
        conditions = compiler.conditions(spec.get("matchConditions"), "spec.matchConditions")
        allowed = spec.get("images") or [], spec.get("allowedValues") or []
        targets = {(one["kind"], one["name"]) for one in spec["policyRefs"]}
        for target in targets:
            self._exceptions[target].append(CelException(identity.qualified_name, conditions, *allowed, spec))
        if self._policies.isdisjoint(targets):
            warn("unused-exception", "names none of the policies that are given", manifest.source, identity)
        return compiler.problems

    def load(self, manifest: Manifest) -> ValidatingPolicy:
        refuse(_POLICY(manifest.body, ""))
        _, kind, namespace, name = manifest.identity
        home = None if kind == "ValidatingPolicy" else namespace
        exceptions = self._exceptions[kind, name]
        runner = KyvernoRunner(self.name_of(manifest), manifest.body["spec"], exceptions, home)
        return ValidatingPolicy.of(manifest, runner, parts=[one.spec for one in exceptions])
