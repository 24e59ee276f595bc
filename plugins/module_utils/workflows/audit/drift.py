"""Where a live object differs from the baseline's, as far as reading alone can tell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.data import Object
from ...core.quantity import as_quantity
from ...policy.paths import Step

_QUANTITY_MAPS = frozenset(
    ["capacity", "default", "defaultRequest", "hard", "limits", "max", "min", "podFixed", "requests"]
)
_QUANTITY_FIELDS = frozenset(["averageValue", "divisor", "sizeLimit"])
_TEXT_MAPS = frozenset(["annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector"])
# Where the server drops a 0 or false. Elsewhere absence means something else, as for allowPrivilegeEscalation.
_DROPPED_WHEN_ZERO = frozenset(
    [
        "hostIPC",
        "hostNetwork",
        "hostPID",
        "hostPort",
        "initialDelaySeconds",
        "minReadySeconds",
        "nodePort",
        "paused",
        "publishNotReadyAddresses",
        "readOnly",
        "stdin",
        "stdinOnce",
        "tty",
        "globalDefault",
    ]
)
_EXTENDED_BY_THE_SERVER = frozenset(["finalizers", "tolerations"])


def differences(wanted: Object, live: Object) -> Iterator[str]:
    """The path of each field that the baseline gives and the live object does not have. Other fields are free."""
    return _differences({name: value for name, value in wanted.items() if name != "status"}, live, ())


def _differences(wanted: Any, live: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(wanted, dict) and isinstance(live, dict | None):
        for key, value in wanted.items():
            yield from _differences(value, (live or {}).get(key), (*keys, key))
    elif isinstance(wanted, list) and isinstance(live, list):
        yield from _list_differences(wanted, live, keys)
    elif not _same(wanted, live, keys):
        yield _pointer(keys)


def _list_differences(wanted: list[Any], live: list[Any], keys: tuple[str, ...]) -> Iterator[str]:
    wanted_names, live_names = _names(wanted), _names(live)
    if wanted_names and live_names:
        # Admission adds named items, such as a token's volume, and other managers may own some.
        for index, (name, item) in enumerate(wanted_names.items()):
            place = (*keys, str(index))
            yield from _differences(item, live_names[name], place) if name in live_names else [_pointer(place)]
    elif keys[-1] in _EXTENDED_BY_THE_SERVER:
        if not all(any(not any(_differences(item, other, keys)) for other in live) for item in wanted):
            yield _pointer(keys)
    elif len(wanted) != len(live):
        yield _pointer(keys)
    else:
        for index, (item, other) in enumerate(zip(wanted, live, strict=True)):
            yield from _differences(item, other, (*keys, str(index)))


def _names(items: list[Any]) -> dict[str, Object]:
    """The items by name, if each has one of its own."""
    named = {item["name"]: item for item in items if isinstance(item, dict) and isinstance(item.get("name"), str)}
    return named if len(named) == len(items) else {}


def _same(wanted: Any, live: Any, keys: tuple[str, ...]) -> bool:
    parent = keys[-2] if len(keys) > 1 else ""
    if wanted is None:
        return True
    if live is None:
        is_empty = wanted in ("", []) and parent not in _TEXT_MAPS
        return is_empty or (wanted == 0 and keys[-1] in _DROPPED_WHEN_ZERO)
    if (parent in _QUANTITY_MAPS or keys[-1] in _QUANTITY_FIELDS) and as_quantity(wanted) is not None:
        return as_quantity(wanted) == as_quantity(live)
    return bool(wanted == live) and isinstance(wanted, bool) == isinstance(live, bool)


def _pointer(keys: tuple[str, ...]) -> str:
    return "".join(f"/{Step(key)}" for key in keys)
