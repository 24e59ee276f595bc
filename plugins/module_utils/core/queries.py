"""A policy's question about another object."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .data import Object, dig
from .labels import LabelRequirement
from .objects import Identity


class ObjectQuery(NamedTuple):
    """By name, or else for the first match of `labels`. A cluster-scoped kind ignores the namespace."""

    api_version: str
    kind: str
    namespace: str
    name: str = ""
    labels: tuple[LabelRequirement, ...] = ()

    @property
    def identity(self) -> Identity:
        return Identity(*self[:4])

    def matches_labels(self, body: Object) -> bool:
        labels = dig(body, "metadata", "labels") or {}
        return all(requirement.matches(labels) for requirement in self.labels)


FindObject = Callable[[ObjectQuery], Object | None]
"""Gives None if there is no such object, and raises EvaluationError if it could not look."""


def first_by_name(bodies: Iterable[Object]) -> Object | None:
    return min(bodies, key=lambda body: Identity.of(body)[2:], default=None)
