"""The shapes of the Kubernetes types that a SPOD passes on to its pods.

The flat CRDs accept almost anything here, and the mistake then surfaces in the operator's log.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..core.data import Object
from ..core.labels import LABEL_SELECTOR, SET_OPERATORS, requirement_schema
from ..core.schema import Check, integer, list_of, map_of, matching, one_of, record, string, then, word

_QUANTITY_TEXT = matching(
    r"\+?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?",
    "must be a quantity such as 500m or 128Mi",
)


def _quantity(value: Any, path: str) -> Iterator[str]:
    return _QUANTITY_TEXT(str(value) if type(value) is int else value, path)


def _toleration_is_coherent(toleration: Object, path: str) -> Iterator[str]:
    if toleration.get("operator") == "Exists":
        if toleration.get("value"):
            yield f"{path}.value: must be empty when operator is Exists"
    elif not toleration.get("key"):
        yield f"{path}.operator: must be Exists when key is empty"
    if toleration.get("tolerationSeconds") is not None and toleration.get("effect") != "NoExecute":
        yield f"{path}.effect: must be NoExecute when tolerationSeconds is set"


def _affinity(required: Check, preferred_field: str, term: Check) -> Check:
    preferred = record({"weight": integer(range(1, 101)), preferred_field: term}, required=["weight", preferred_field])
    return record(
        {
            "requiredDuringSchedulingIgnoredDuringExecution": required,
            "preferredDuringSchedulingIgnoredDuringExecution": list_of(preferred),
        }
    )


_NODE_REQUIREMENTS = list_of(requirement_schema("key", "values", (*SET_OPERATORS, "Gt", "Lt")))
_NODE_TERM = record({"matchExpressions": _NODE_REQUIREMENTS, "matchFields": _NODE_REQUIREMENTS})
_NODE_SELECTOR = record({"nodeSelectorTerms": list_of(_NODE_TERM)}, required=["nodeSelectorTerms"])
_POD_TERM = record(
    {
        "topologyKey": word,
        **dict.fromkeys(["labelSelector", "namespaceSelector"], LABEL_SELECTOR),
        **dict.fromkeys(["namespaces", "matchLabelKeys", "mismatchLabelKeys"], list_of(string)),
    },
    required=["topologyKey"],
)
_POD_AFFINITY = _affinity(list_of(_POD_TERM), "podAffinityTerm", _POD_TERM)

AFFINITY = record(
    {
        "nodeAffinity": _affinity(_NODE_SELECTOR, "preference", _NODE_TERM),
        "podAffinity": _POD_AFFINITY,
        "podAntiAffinity": _POD_AFFINITY,
    }
)
RESOURCE_REQUIREMENTS = record(
    {
        "limits": map_of(_quantity),
        "requests": map_of(_quantity),
        "claims": list_of(record({"name": word, "request": string}, required=["name"])),
    }
)
TOLERATION = then(
    record(
        {
            "key": string,
            "operator": one_of("Exists", "Equal", ""),
            "value": string,
            "effect": one_of("NoSchedule", "PreferNoSchedule", "NoExecute", ""),
            "tolerationSeconds": integer(),
        }
    ),
    _toleration_is_coherent,
)
