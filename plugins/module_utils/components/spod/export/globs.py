"""Which paths the globs of an AppArmor profile cover."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

_GLOB_TOKEN = re.compile(r"@\{\w+\}|\[[^\]]+\]|\*\*|.")
_GLOB_AS_REGEX = {"**": ".*", "*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", "@{PROC}": "/proc"}


def covers(globs: Iterable[str] | None, path: str) -> bool:
    """The path may itself be a glob, whose `**` reaches into folders."""
    deepest = path.replace("**", "*/*/*")
    return any(glob == path or _pattern(glob).fullmatch(deepest) for glob in globs or ())


@lru_cache(maxsize=4096)
def _pattern(glob: str) -> re.Pattern[str]:
    """By AppArmor's rules, under which `/var/**` is not the folder `/var/` itself."""
    parts, depth = [], 0
    for match in _GLOB_TOKEN.finditer(glob):
        token = match[0]
        depth += (token == "{") - (token == "}")
        if token == "," and depth:
            parts.append("|")
        elif token == "/" and glob.startswith("*", match.end()):
            parts.append("/(?=[^/])")
        else:
            parts.append(token if token[0] == "[" else _GLOB_AS_REGEX.get(token, re.escape(token)))
    try:
        return re.compile("".join(parts))
    except re.error:
        return re.compile(re.escape(glob))
