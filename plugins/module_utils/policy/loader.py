"""Validates policies and compiles them, once for a whole run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..core.credentials import url_without_login, with_credentials_replaced
from ..core.data import Object, dig
from ..core.errors import InputError, refuse
from ..core.objects import Manifest
from ..schema.built_in import ApiType
from .conditions import Condition, Guard, Template
from .model import Policy, Rule
from .operands import compile_operand
from .operators import PRESENCE_TESTS
from .programs import Program
from .references import compile_reference
from .request import CueEngine
from .schema import OPERATIONS, POLICY, conditions_of
from .selectors import compile_selector

NO_POLICY = "no policy was loaded, so nothing can be checked"


def load_policies(manifests: Iterable[Manifest], cue: CueEngine, *, required: bool = True) -> list[Policy]:
    problems: list[str] = []
    valid: dict[str, Manifest] = {}
    try:
        for manifest in manifests:
            name = manifest.identity.name
            if found := list(POLICY(manifest.body, "")) or list(_program_problems(manifest.body, cue)):
                problems += [f"{manifest.origin}: {problem}" for problem in found]
            elif name in valid and valid[name].body != manifest.body:
                problems.append(f"{manifest.origin}: metadata.name: {name!r} is also used at {valid[name].origin}")
            else:
                valid.setdefault(name, manifest)
    except InputError as error:
        problems += error.problems
    refuse(problems)
    if required and not valid:
        raise InputError(NO_POLICY)
    return [_policy(manifest) for manifest in valid.values()]


def _program_problems(policy: Object, cue: CueEngine) -> Iterator[str]:
    for index, rule in enumerate(policy["spec"]["validateRules"]):
        if rule.get("cue"):
            yield from (f"spec.validateRules[{index}].cue: {found}" for found in Program(rule["cue"]).problems(cue))


def _policy(manifest: Manifest) -> Policy:
    spec = manifest.body["spec"]
    selectors = tuple(map(compile_selector, spec.get("resourceSelectors") or []))
    selected = tuple(dict.fromkeys(selector.api_type for selector in selectors))
    return Policy(
        name=manifest.identity.name,
        body=manifest.body,
        source=manifest.source,
        selectors=selectors,
        rules=tuple(_rule(index, rule, selected) for index, rule in enumerate(spec["validateRules"])),
    )


def _rule(index: int, written: Object, selected: tuple[ApiType, ...]) -> Rule:
    operations = written.get("targetOperations") or ["*"]
    conditions = [(keyword, _condition(one, selected)) for keyword, _, one in conditions_of(written)]
    guards = [Guard(keyword, one) for keyword, one in conditions if keyword != "template"]
    condition = dig(written, "template", "condition")
    return Rule(
        index=index,
        name=written.get("name") or str(index),
        written=written,
        essence=_digest(written),
        operations=frozenset(OPERATIONS if "*" in operations else operations),
        template=_template(condition, conditions[-1][1], guards) if condition else None,
        program=Program(written["cue"], guards) if written.get("cue") else None,
        roots=frozenset(root for _, one in conditions for root in one.roots),
        severity=written.get("severity") or "medium",
        title=written.get("title") or "",
        remedy=written.get("remedy") or "",
    )


def _template(written: Object, condition: Condition, guards: list[Guard]) -> Template:
    rejects_on_hit = written.get("affectMode") != "allow"
    default_message = f"the condition {written['cond']} {'holds' if rejects_on_hit else 'does not hold'}"
    return Template(condition, guards, rejects_on_hit=rejects_on_hit, message=written.get("message") or default_message)


def _condition(written: Object, selected: tuple[ApiType, ...]) -> Condition:
    right = None if written["cond"] in PRESENCE_TESTS else compile_operand(written)
    return Condition(written["cond"], compile_reference(written["dataRef"]), right, selected)


def _digest(rule: Object) -> str:
    """The same for a rule in a file and in a cluster, and after a reference's credentials are rotated."""
    essence = with_credentials_replaced({**rule, "cue": None}, None, lambda value, _: url_without_login(value))
    return hashlib.sha256(json.dumps([_as_authored(essence), rule.get("cue")], sort_keys=True).encode()).hexdigest()[
        :16
    ]


def _as_authored(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {
        name: _as_authored(entry)
        for name, entry in value.items()
        if entry is not None and name not in ("renderedCue", "expireAt") and (name, entry) != ("affectMode", "reject")
    }
