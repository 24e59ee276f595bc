"""What a path leads to in a schema."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..schema.built_in import ApiType, lifetimes
from ..schema.fields import FieldType
from ..schema.registry import Schemas
from .paths import Step, Wildcard
from .pods import POD_ROOTS
from .references import Reference

Steps = tuple[Step | Wildcard, ...]

POD = ("v1", "Pod")


class ReachedType(NamedTuple):
    types: list[FieldType]
    """Several if the path has a wildcard."""
    depth: int
    """How many steps could be taken."""
    is_whole: bool


def follow(root: FieldType, steps: Sequence[Step | Wildcard]) -> ReachedType:
    types = [root]
    for depth, step in enumerate(steps):
        children = list(dict.fromkeys(child for parent in types for child in _children(parent, step) if child))
        if not children:
            return ReachedType(types, depth, False)
        types = children
    return ReachedType(types, len(steps), True)


def _children(parent: FieldType, step: Step | Wildcard) -> Iterator[FieldType | None]:
    if parent.type == "any" and not parent.fields:
        yield parent
    elif parent.type == "array":
        takes_items = step.position is not None if isinstance(step, Step) else step.pattern == "*"
        yield parent.values if takes_items else None
    elif isinstance(step, Wildcard):
        yield from (field for name, field in parent.fields.items() if step.fits(name))
        yield parent.values
    elif step.key is not None:
        yield parent.child(step.key)


def types_read(reference: Reference, selected: Sequence[ApiType]) -> Sequence[ApiType]:
    """Those in which the path starts. There are none if it may be any."""
    if reference.root in POD_ROOTS:
        return [POD]
    if reference.root in ("current", "old"):
        return selected
    return [reference.api_type] if reference.api_type else []


def field_types(reference: Reference, api_types: Iterable[ApiType], schemas: Schemas) -> list[FieldType]:
    """What the path leads to, in those of the kinds that are known and have it."""
    roots = filter(None, map(schemas.of, api_types))
    reached = (follow(root, reference.path.steps) for root in roots)
    return [field for one in reached if one.is_whole for field in one.types]


def is_quantity(reference: Reference, selected: Sequence[ApiType], schemas: Schemas) -> bool:
    """It is decided for the rule and not for each object, so that a compiled rule can mean the same."""
    if reference.root == "http":
        return False
    found = field_types(reference, types_read(reference, selected) or lifetimes(), schemas)
    return {field.type for field in found} - {"any"} == {"quantity"}
