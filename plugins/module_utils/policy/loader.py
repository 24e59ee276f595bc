"""Validates policies and compiles them, once for a whole run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..core.data import Object
from ..core.errors import InputError, refuse
from ..core.objects import Manifest
from .conditions import Condition, Constant, Processed, Reference, Unsupported, parse_operand
from .model import Policy, PolicySet, Rule
from .operators import PRESENCE_TESTS, SpelledNumber, parse_decimal
from .paths import WILDCARD, parse_path
from .schema import OPERATIONS, POLICY
from .selectors import compile_selector


def load_policies(manifests: Iterable[Manifest]) -> PolicySet:
    problems: list[str] = []
    valid: dict[str, Manifest] = {}
    try:
        for manifest in manifests:
            name = manifest.identity.name
            if found := [f"{manifest.origin}: {problem}" for problem in POLICY(manifest.body, "")]:
                problems += found
            elif name in valid:
                problems.append(f"{manifest.origin}: metadata.name: {name!r} is also used at {valid[name].origin}")
            else:
                valid[name] = manifest
    except InputError as error:
        problems += error.problems
    refuse(problems)
    if not valid:
        raise InputError("no policy was loaded, so nothing can be checked")
    return PolicySet([_policy(manifest) for manifest in valid.values()])


def _policy(manifest: Manifest) -> Policy:
    spec = manifest.body["spec"]
    return Policy(
        name=manifest.identity.name,
        source=manifest.source,
        selectors=tuple(map(compile_selector, spec.get("resourceSelectors") or [])),
        rules=tuple(_rule(index, rule) for index, rule in enumerate(spec["validateRules"])),
    )


def _rule(index: int, written: Object) -> Rule:
    operations = written.get("targetOperations") or ["*"]
    checks = [_condition(written["template"]["condition"])] if written.get("template") else []
    if written.get("cue"):
        checks.append(Unsupported("cue rules"))
    return Rule(
        name=written.get("name") or str(index),
        operations=frozenset(OPERATIONS if "*" in operations else operations),
        checks=tuple(checks),
        severity=written.get("severity") or "medium",
        title=written.get("title") or "",
        remedy=written.get("remedy") or "",
    )


def _condition(written: Object) -> Condition | Unsupported:
    cond = written["cond"]
    left = _reference(written["dataRef"])
    right = None if cond in PRESENCE_TESTS else _right_side(written)
    for reference in (left, right):
        if isinstance(reference, Reference) and (feature := _unsupported_feature(reference)):
            return Unsupported(feature, left.path.pointer)
    process = written.get("valueProcess")
    rejects_on_hit = written.get("affectMode") != "allow"
    default_message = f"the condition {cond} on {left.path.pointer} {'holds' if rejects_on_hit else 'does not hold'}"
    return Condition(
        cond=cond,
        left=left,
        right=Processed(right, process["operation"], parse_operand(process["operationWith"]))
        if right and process
        else right,
        rejects_on_hit=rejects_on_hit,
        message=written.get("message") or default_message,
    )


def _right_side(condition: Object) -> Constant | Reference:
    if condition.get("valueRef"):
        return _reference(condition["valueRef"])
    return next(Constant(_constant(form, value)) for form, value in condition["value"].items() if value is not None)


def _constant(form: str, value: Any) -> Any:
    if form == "float":
        return parse_decimal(value)
    if form == "floatSlice":
        return [SpelledNumber(parse_decimal(text), text) for text in value]
    return value


def _reference(written: Object) -> Reference:
    return Reference(written["from"], parse_path(written["path"]))


def _unsupported_feature(reference: Reference) -> str | None:
    if reference.root not in ("current", "old"):
        return f"references from {reference.root}"
    return "* in a path" if WILDCARD in reference.path.steps else None
