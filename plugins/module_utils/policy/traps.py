"""Finds what is valid in a policy, and yet seldom means what its author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..core.data import Object, dig, one_or_many, strings_in
from .operators import ORDERINGS
from .paths import FieldPath, Step, parse_path
from .placeholders import parse_text
from .pods import CONTAINER_LISTS
from .schema import conditions_of, references_of

Trap = tuple[str, str]
"""A JSON Pointer into the policy, and what is wrong there."""

_ALWAYS_PRESENT = ("/apiVersion", "/kind", "/metadata/name")
_REPLY_PARTS = ("body", "header", "trailer")
_STRING_MAPS = ("labels", "annotations")
_HOLD_STRINGS = (*_STRING_MAPS, "limits", "requests")
_LISTS = (*CONTAINER_LISTS, "ownerReferences", "tolerations", "volumeMounts", "volumes")
_LISTS_IN_A_CONTAINER = ("env", "envFrom", "ports")


def selector_traps(selectors: Sequence[Object]) -> Iterator[Trap]:
    for index, selector in enumerate(selectors):
        yield from _kind_traps(selector["kind"], f"/spec/resourceSelectors/{index}/kind")


def rule_traps(rule: Object, siblings: Sequence[Object]) -> Iterator[Trap]:
    for keyword, place, condition in conditions_of(rule):
        cond = condition["cond"]
        rejects = keyword == "template" and condition.get("affectMode") != "allow"
        if rejects and cond in ("NotEqual", "NotIn") and not _minds_absence(condition["dataRef"], rule, siblings):
            advice = f"to refuse it too, use {cond.removeprefix('Not')} with affectMode: allow"
            yield f"{place}/cond", f"{cond} passes an object that lacks the field; {advice}"
        if cond in ORDERINGS and _compares_strings(condition):
            advice = "use an integer, float or quantity value"
            yield f"{place}/cond", f'{cond} orders strings byte by byte, so "5" is greater than "10"; {advice}'
        for side, reference in references_of(condition):
            yield from _reference_traps(reference, rule, f"{place}/{side}")


def _minds_absence(reference: Object, rule: Object, siblings: Sequence[Object]) -> bool:
    """Whether the field cannot be absent, or the author tests for that in a guard or in another rule."""
    pointer = parse_path(reference["path"]).pointer
    others = [*one_or_many(rule.get("when")), *(dig(one, "template", "condition") for one in siblings)]
    return (reference["from"] == "current" and pointer in _ALWAYS_PRESENT) or any(
        other["cond"] in ("Exist", "NotExist")
        and other["dataRef"]["from"] == reference["from"]
        and parse_path(other["dataRef"]["path"]).pointer == pointer
        for other in others
        if other
    )


def _compares_strings(condition: Object) -> bool:
    if not condition.get("valueRef"):
        return dig(condition, "value", "string") is not None
    return any(key in _HOLD_STRINGS for key in _keys(parse_path(condition["valueRef"]["path"]))[-2:-1])


def _reference_traps(reference: Object, rule: Object, place: str) -> Iterator[Trap]:
    root = reference["from"]
    if cause := _why_absent(parse_path(reference["path"]), root):
        yield f"{place}/path", f"the path is always absent: {cause}"
    if root == "old" and not {"UPDATE", "*"} & set(rule.get("targetOperations") or "*"):
        yield f"{place}/from", "the old object is always absent: the rule does not target UPDATE"
    if root == "k8s":
        yield from _kind_traps(reference["k8s"]["kind"], f"{place}/k8s/kind")
        if reference["k8s"].get("fieldSelector"):
            yield f"{place}/k8s/fieldSelector", "a reference ignores fieldSelector"
    if root in ("k8s", "http"):
        texts = strings_in([reference[root].get(name) for name in ("name", "namespace", "url", "params")])
        paths = [part for text in texts for part in parse_text(text).parts if isinstance(part, FieldPath)]
        if cause := next(filter(None, (_why_absent(path, "current") for path in paths)), None):
            yield f"{place}/{root}", f"a placeholder is always absent: {cause}"


def _why_absent(path: FieldPath, root: str) -> str | None:
    keys = _keys(path)
    if root == "http":
        return None if keys[0] in (*_REPLY_PARTS, None) else "a reply's JSON lies under body, so start with body."
    if (root == "pod" and keys[:2] == ["spec", "template"]) or (root == "container" and keys[0] == "spec"):
        return f"it starts at the {root} itself"
    if any(parent == "metadata" and key in _STRING_MAPS for parent, key in pairwise(keys[:-2])):
        return 'it splits a key; write labels/example.com~1owner or labels["example.com/owner"]'
    in_container = root == "container" or any(key in CONTAINER_LISTS for key in keys)
    for key, step in zip(keys, path.steps[1:], strict=False):
        is_list = key in _LISTS or (in_container and key in _LISTS_IN_A_CONTAINER)
        if is_list and isinstance(step, Step) and step.position is None:
            return f"{key} is a list, so * or an index must follow it"
    return None


def _keys(path: FieldPath) -> list[str | None]:
    return [step.key if isinstance(step, Step) else None for step in path.steps]


def _kind_traps(kind: str, place: str) -> Iterator[Trap]:
    if kind[0].islower():
        yield place, f"no kind is named {kind}: kinds are singular and case-sensitive, such as Deployment"
