"""Gives the modules' options from the role variables that stand for them."""

from __future__ import annotations

from ..core.data import Object
from ..task.options import ArgumentSpec

_PREFIXES = ("bulwark_", "policy_")
_OTHERWISE_NAMED = {"accept_profile_loss": "spod_accept_profile_loss", "exclude": "policy_manifest_exclude"}


def options_from(variables: Object, spec: ArgumentSpec, prefixes: tuple[str, ...] = _PREFIXES) -> Object:
    """Each option is the variable of its name behind a prefix, or else has its default."""

    def value_of(option: str) -> object:
        names = [*(prefix + option for prefix in prefixes), _OTHERWISE_NAMED.get(option, "")]
        given = (variables[name] for name in names if variables.get(name) is not None)
        return next(given, spec[option].get("default"))

    return {option: value_of(option) for option in spec} | {"root": variables["root"]}
