"""Short names for clusters, which still tell them apart."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_CONTEXTS = (
    re.compile(r"arn:[\w-]+:eks:(?P<region>[\w-]+):(?P<account>[0-9]+):cluster/(?P<name>.+)"),
    re.compile(r"(?:gke|connectgateway)_(?P<account>[^_]+)_(?P<region>[^_]+)_(?P<name>[^_]+)"),
)
_QUALIFIERS = ((), ("region",), ("account",), ("region", "account"))


def short_names(names: Iterable[str], width: int = 40) -> dict[str, str]:
    """An EKS or GKE context goes by its cluster's name, with the region or account if another has that name too."""
    namesakes: dict[str, list[tuple[str, dict[str, str]]]] = defaultdict(list)
    for name in names:
        match = next(filter(None, (pattern.fullmatch(name) for pattern in _CONTEXTS)), None)
        parts = match.groupdict() if match else {"name": name}
        namesakes[parts["name"]].append((name, parts))
    labels: dict[str, str] = {}
    for group in namesakes.values():
        choices = ([_label(parts, fields) for _, parts in group] for fields in _QUALIFIERS)
        whole = [name for name, _ in group]
        labels |= zip(whole, next((one for one in choices if len(set(one)) == len(one)), whole), strict=True)
    return _fitted(labels, width)


def _label(parts: dict[str, str], fields: Iterable[str]) -> str:
    qualifiers = ", ".join(parts[field] for field in fields if field in parts)
    return f"{parts['name']} ({qualifiers})" if qualifiers else parts["name"]


def _fitted(labels: dict[str, str], width: int) -> dict[str, str]:
    """Long labels lose their middle. Those that differ only there keep that part, and at worst stay whole."""
    alike: dict[str, list[str]] = defaultdict(list)
    for name, label in labels.items():
        alike[_clipped(label, width, len(label))].append(name)
    fitted: dict[str, str] = {}
    for clipped, names in alike.items():
        common = _common_length([labels[name] for name in names])
        fitted |= {name: _clipped(labels[name], width, common - 4) if names[1:] else clipped for name in names}
    uses = Counter(fitted.values())
    return {name: label if uses[label] == 1 else name for name, label in fitted.items()}


def _common_length(labels: list[str]) -> int:
    differing = (at for at, letters in enumerate(zip(*labels, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, labels)))


def _clipped(label: str, width: int, resume_at: int) -> str:
    if len(label) <= width:
        return label
    head = width // 3
    room = width - head - 3
    rest = label[max(min(resume_at, len(label) - room), head) :]
    return f"{label[:head]}...{rest if len(rest) <= room else f'{rest[: room - 3]}...'}"
