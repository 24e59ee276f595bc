"""Gatekeeper's policies. The Constraints that share a name are one policy, and a template is a part of each."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from ....base.data import dig
from ....base.errors import EvaluationError, InputError, refuse
from ....base.findings import Finding
from ....base.objects import Manifest, group_of
from ....base.typos import suggestion
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.registry import Schemas
from ...compile.dialect import UnsupportedError
from ...compile.output import Settings
from ...model import Policy, PolicyLoader, digest_of
from ...namespaces import needs_namespace
from ...pods import POD_KEYS
from ...policy_kinds import CONFIG_KIND, CONSTRAINTS_GROUP, EXPANSION_KIND, SYNC_SET_KIND, TEMPLATE_KIND
from ...request import CueEngine, EvaluationContext, Request
from . import shape
from .constraint import Constraint
from .lint import match_problems
from .match import ConstraintMatch
from .subjects import Expansions, type_of
from .template import ConstraintTemplate

_SHAPES = {
    TEMPLATE_KIND: shape.TEMPLATE,
    EXPANSION_KIND: shape.EXPANSION,
    SYNC_SET_KIND: shape.SYNC_SET,
    CONFIG_KIND: shape.CONFIG,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class GatekeeperPolicy(Policy):
    constraints: tuple[Constraint, ...] = ()
    """With none, it stands for a template that no Constraint uses."""

    @property
    def kinds(self) -> set[str]:
        return {one.name for one in self.constraints}

    def selection_doubt(self, request: Request, context: EvaluationContext) -> str | None:
        """A Constraint reports its own doubts and errors."""
        identity = request.identity
        if identity.group_kind in POD_KEYS and not request.is_audit and self._misses_pods_of(identity[:2]):
            note = f"matches Pods, so as in Gatekeeper it did not check the pod template of any {identity.kind}"
            context.note(self.name, "workloads", f"{note}; give an ExpansionTemplate with the policies")
        try:
            return "" if any(one.matched(request, context) for one in self.constraints) else None
        except EvaluationError:
            return ""

    def audits_group(self, group: str) -> bool:
        return any(
            one.match.has_group(group) or any(group_of(source) == group for source, _ in one.expansions.sources())
            for one in self.constraints
        )

    def audits(self, api_type: ApiType, context: EvaluationContext) -> bool:
        return any(one.is_about(api_type) for one in self.constraints)

    def lint(self, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Finding]:
        if not self.constraints:
            yield self.warning(None, "medium", "was not run: no Constraint uses this template")
        for one in self.constraints:
            own, template = (replace(self, body=m.body, source=m.source) for m in (one.manifest, one.template.manifest))
            for problem in match_problems(own.body, schemas, at_hand):
                yield problem.finding(own, one, "ignore this warning")
            for result, message in one.template.mistakes():
                yield replace(template.warning(one, "high" if result == "error" else "medium", message), result=result)

    def _misses_pods_of(self, workload: ApiType) -> bool:
        return any(one.match.names_kind("Pod") and not one.is_about(workload) for one in self.constraints)

    def builder(self, settings: Settings) -> NoReturn:
        raise UnsupportedError("it is Gatekeeper's, and is only run, never compiled or installed")


class GatekeeperLoader(PolicyLoader):
    def __init__(self, given: Sequence[Manifest], cue: CueEngine) -> None:
        self._documents: dict[tuple[str, ...], Manifest] = {}
        self._has_a_broken_template = False

    def attach(self, manifest: Manifest) -> list[str] | None:
        check = shape.CONSTRAINT if manifest.group_kind[0] == CONSTRAINTS_GROUP else _SHAPES.get(manifest.group_kind)
        if not check:
            return None
        if problems := list(check(manifest.body, "")):
            self._has_a_broken_template |= manifest.group_kind == TEMPLATE_KIND
            return problems
        first = self._documents.setdefault((*manifest.group_kind, manifest.identity.name), manifest)
        if first.body != manifest.body:
            return [f"metadata.name: {manifest.identity.name!r} is also used at {first.origin}"]
        return []

    def assembled(self) -> Iterator[Policy]:
        problems: list[str] = []
        templates: dict[str, ConstraintTemplate] = {}
        for template in map(ConstraintTemplate, self._of(TEMPLATE_KIND)):
            if (first := templates.setdefault(template.kind, template)) is not template:
                problems.append(f"{template.manifest.origin}: {first.manifest.origin} also defines {template.kind}")
        expansion_templates = self._of(EXPANSION_KIND)
        expansions = Expansions([one.body for one in expansion_templates])
        constraints = [one for one in self._documents.values() if one.group_kind[0] == CONSTRAINTS_GROUP]
        by_name: dict[str, list[Constraint]] = {}
        for manifest in constraints:
            try:
                constraint = self._constraint(manifest, templates, expansions)
            except InputError as error:
                problems += error.problems
            else:
                by_name.setdefault(manifest.identity.name, []).append(constraint)
        refuse(dict.fromkeys(problems))
        yield from (_policy(one, expansion_templates) for one in by_name.values())
        used = {one.identity.kind for one in constraints}
        for unused in (one.manifest for kind, one in templates.items() if kind not in used):
            yield GatekeeperPolicy(name=unused.identity.name, body=unused.body, source=unused.source, rules=())

    def _of(self, group_kind: tuple[str, str]) -> list[Manifest]:
        return [one for one in self._documents.values() if one.group_kind == group_kind]

    def _synced(self) -> list[ApiType]:
        lists = [one.body["spec"].get("gvks") for one in self._of(SYNC_SET_KIND)]
        lists += [dig(one.body, "spec", "sync", "syncOnly") for one in self._of(CONFIG_KIND)]
        return [type_of(entry) for entries in lists for entry in entries or ()]

    def _constraint(
        self, manifest: Manifest, templates: dict[str, ConstraintTemplate], expansions: Expansions
    ) -> Constraint:
        kind = manifest.identity.kind
        if kind not in templates:
            message = f"{manifest.origin}: kind: no ConstraintTemplate for {kind} is given{suggestion(kind, templates)}"
            raise InputError(*([] if self._has_a_broken_template else [message]))
        template = templates[kind]
        refuse(f"{manifest.origin}: {problem}" for problem in template.parameter_problems(manifest.body))
        try:
            code = template.code_for(manifest.body, self._synced())
        except InputError as error:
            raise InputError(*(f"{template.manifest.origin}: {problem}" for problem in error.problems)) from None
        return Constraint(
            name=kind,
            normalised_digest=digest_of(manifest.body.get("spec")),
            digest="",
            # Gatekeeper's webhook is sent only these, unless its installation is changed.
            operations=template.operations or frozenset(["CREATE", "UPDATE"]),
            severity="medium",
            title=template.title,
            gives_messages=True,
            manifest=manifest,
            template=template,
            match=ConstraintMatch(dig(manifest.body, "spec", "match") or {}),
            code=code,
            expansions=expansions,
        )


def _policy(constraints: list[Constraint], expansions: list[Manifest]) -> GatekeeperPolicy:
    first = constraints[0].manifest
    documents = [*(manifest for one in constraints for manifest in (one.manifest, one.template.manifest)), *expansions]
    return GatekeeperPolicy(
        name=first.identity.name,
        body=first.body,
        source=first.source,
        rules=tuple(constraints),
        constraints=tuple(constraints),
        parts=[one.body.get("spec") for one in documents],
        runs_in_batches=any(one.code.runs_in_batches for one in constraints),
        looks_up_objects=any(
            one.code.looks_up_objects or needs_namespace(one.match.namespace_labels) for one in constraints
        ),
    )
