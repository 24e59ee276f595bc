"""Says why a variable could not be templated, without quoting a password that only looks like a template."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

_UNDEFINED = re.compile(r"'\w+' is undefined|'[\w .]+' has no attribute '[^']*'")
_OPENING = re.compile(r"\{[{%#]")
# People put a space in their templates, and password generators put none in their passwords.
_ACCIDENTAL_OPENING = re.compile(r"\{[{%#](?![-+]?\s)")
_OLD_PREAMBLE = "original message: "


def template_problem(error: Exception, name: str, variables: Mapping[str, Any]) -> str:
    templates = dict(templates_behind(name, variables))
    if suspects := [path for path, text in templates.items() if _ACCIDENTAL_OPENING.search(text)]:
        return (
            f"cannot be templated, and the reason may quote a secret. Look at {', '.join(suspects[:3])}: "
            "if it is not a template, mark it !unsafe; if it is, write a space after each {{ to see the reason"
        )
    # Before ansible-core 2.19, the message quotes the variable's whole value, which may hold a Secret.
    reason = str(error).rpartition(_OLD_PREAMBLE)[2].partition(". String: ")[0]
    return str((_UNDEFINED.findall(reason) or [reason])[-1])


def templates_behind(name: str, variables: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Those in a variable, and in the variables that they name, each with its path."""
    names = [name]
    for current in names:
        for path, text in _templates_in(variables.get(current), current):
            yield path, text
            names += [
                word for word in dict.fromkeys(re.findall(r"\w+", text)) if word in variables and word not in names
            ]


def _templates_in(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from _templates_in(entry, f"{path}.{key}")
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _templates_in(entry, f"{path}[{index}]")
    elif isinstance(value, str) and _OPENING.search(value):
        yield path, value
