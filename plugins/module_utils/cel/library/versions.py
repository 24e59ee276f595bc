"""Semantic versions."""

from __future__ import annotations

import re
from typing import Any

from ..functions import CelError, Function, Opaque, comparisons, function, method, quoted, since, succeeds

SEMVER = "kubernetes.Semver"

_NUMBER = "(?:0|[1-9][0-9]{0,19})"
_PRERELEASE = rf"(?:{_NUMBER}|[0-9]*[-A-Za-z][-A-Za-z0-9]*)"
_VERSION = re.compile(
    rf"({_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_PRERELEASE}(?:\.{_PRERELEASE})*)?)(?:\+[-A-Za-z0-9]+(?:\.[-A-Za-z0-9]+)*)?"
)
_LONGEST = 1000


def _normalized(text: str) -> str:
    """With no `v` and no leading zeros, and with three numbers."""
    parts = [re.sub(r"^0+(?=[0-9])", "", part) for part in text.removeprefix("v").split(".", 2)]
    parts = [f"0{part}" if len(part) > 1 and not part[0].isdigit() else part for part in parts]
    if len(parts) < 3 and re.search("[-+]", parts[-1]):
        raise CelError("short version cannot contain PreRelease/Build meta data")
    return ".".join([*parts, "0", "0"][:3])


def _semver(text: str, normalize: bool = False) -> Opaque:
    match = _VERSION.fullmatch(_normalized(text) if normalize else text) if len(text) <= _LONGEST else None
    version = Opaque(SEMVER, match[1] if match else "")
    if not match or any(number >= 2**64 for number in _numbers(version)):
        raise CelError(f"{quoted(text)} is not a semantic version")
    return version


def _numbers(version: Opaque) -> list[int]:
    return list(map(int, version.text.partition("-")[0].split(".")))


def _precedence(version: Opaque) -> Any:
    prerelease = version.text.partition("-")[2]
    identifiers = [(0, int(part)) if part.isdigit() else (1, part) for part in prerelease.split(".")]
    return _numbers(version), not prerelease, identifiers


def _getter(name: str, index: int) -> Function:
    # Go converts the unsigned number without a check.
    return method(SEMVER, f"{name}() -> int", lambda version: (_numbers(version)[index] + 2**63) % 2**64 - 2**63)


FUNCTIONS = since(
    33,
    [
        *(function(f"semver({given}) -> {SEMVER}", _semver) for given in ("string", "string, bool")),
        *(function(f"isSemver({given}) -> bool", succeeds(_semver)) for given in ("string", "string, bool")),
        *comparisons(SEMVER, _precedence),
        *(_getter(name, index) for index, name in enumerate(("major", "minor", "patch"))),
    ],
)
