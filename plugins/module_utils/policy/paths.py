"""The two ways to write a path: `/spec/containers/0/image` and `spec.containers[0].image`."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from ..core.errors import InputError

ABSENT: Final = object()

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_DOTTED_STEP = re.compile(
    rf'\.(?:(?P<bare>[^.\[\]"\'\s]+)|(?P<quoted>{_QUOTED}))|\[(?:(?P<index>[0-9]{{1,18}})|(?P<key>{_QUOTED})|\*)\]'
)
_INDEX = re.compile(r"[0-9]{1,18}")


class Step(NamedTuple):
    """What to take from a map and what from a list. A step with neither is a wildcard."""

    key: str | None = None
    position: int | None = None

    def __str__(self) -> str:
        if self.key is not None:
            return self.key.replace("~", "~0").replace("/", "~1")
        return "*" if self.position is None else str(self.position)


WILDCARD: Final = Step()


@dataclass(frozen=True, slots=True)
class FieldPath:
    steps: tuple[Step, ...]
    pointer: str

    def find(self, value: Any) -> Any:
        """The value at this path, or ABSENT. Null is a value."""
        for key, position in self.steps:
            if type(value) is dict:
                value = value.get(key, ABSENT)
            elif type(value) is list and position is not None and position < len(value):
                value = value[position]
            else:
                return ABSENT
        return value


def parse_path(text: str) -> FieldPath:
    """Refuses the slips that would be absent from every object, and so pass a rejecting rule unnoticed."""
    if text != text.strip():
        raise InputError("starts or ends with a space")
    if text.startswith(("$.", "{")):
        raise InputError("is JSONPath; write /spec/hostNetwork or spec.hostNetwork")
    has_slashes = text.startswith("/") or "/" in re.sub(_QUOTED, "", text)
    steps = _slash_steps(text) if has_slashes else _dotted_steps(text)
    return FieldPath(tuple(steps), "".join(f"/{step}" for step in steps))


def _slash_steps(text: str) -> list[Step]:
    words = text.removeprefix("/").removesuffix("/").split("/")
    if not all(words):
        raise InputError("has an empty step")
    if "." in words[0]:
        raise InputError('mixes dots and slashes; write /metadata/labels/a.io~1b or metadata.labels["a.io/b"]')
    if any(re.search(r".\[(?:[0-9]*|\*)\]$", word) for word in words):
        raise InputError("mixes slashes and brackets; write /spec/containers/0 or spec.containers[0]")
    return [_bare_step(word.replace("~1", "/").replace("~0", "~")) for word in words]


def _dotted_steps(text: str) -> list[Step]:
    dotted = text if text.startswith("[") else f".{text}"
    steps, position = [], 0
    while position < len(dotted):
        match = _DOTTED_STEP.match(dotted, position)
        if not match:
            raise InputError('is not a path such as /spec/containers/0/image or metadata.labels["app-name"]')
        if match["bare"]:
            steps.append(_bare_step(match["bare"]))
        elif match["index"]:
            steps.append(Step(position=int(match["index"])))
        else:
            quoted = match["quoted"] or match["key"]
            steps.append(Step(key=json.loads(quoted)) if quoted else WILDCARD)
        position = match.end()
    return steps


def _bare_step(word: str) -> Step:
    return WILDCARD if word == "*" else Step(word, int(word) if _INDEX.fullmatch(word) else None)
