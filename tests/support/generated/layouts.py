"""Writes one value in the many ways that people lay out YAML and JSON."""

import json
from itertools import count

KEYS = ["name", "image", "spec", "a/b", "on", "x y", "é", "0", "#k", "drop"]
SCALARS = [
    True,
    False,
    None,
    0,
    8080,
    1.5,
    "",
    "web",
    "ALL",
    "no",
    "1:30",
    "a # b",
    "it's",
    "𝄞 é",
    "two\nlines\n",
    "{x}",
]
_PLAIN = {"name", "image", "spec", "a/b", "x y", "é", "drop", "web", "ALL", "it's", "𝄞 é"}


def any_value(random, depth=3):
    shape = random.random() if depth else 1
    if shape < 0.45:
        return {key: any_value(random, depth - 1) for key in random.sample(KEYS, random.randrange(4))}
    if shape < 0.7:
        return [any_value(random, depth - 1) for _ in range(random.randrange(4))]
    return random.choice(SCALARS)


def as_json(random, value):
    indent = random.choice([None, 2, 4, "\t"])
    separators = (",", ":") if indent is None and random.random() < 0.5 else None
    return json.dumps(value, indent=indent, separators=separators, ensure_ascii=random.random() < 0.5) + "\n"


class YamlWriter:
    """Each comment is `# note-N`, with a number of its own."""

    def __init__(self, random):
        self._random = random
        self._step = random.choice([2, 2, 3, 4])
        self._numbers = count()

    def document(self, value):
        return "\n".join(self._block(value, 0)) + "\n"

    def _sometimes(self, chance=0.15):
        return self._random.random() < chance

    def _comment(self):
        return f"{' ' * self._random.randint(1, 3)}# note-{next(self._numbers)}" if self._sometimes() else ""

    def _anchor(self):
        return f"&unused{next(self._numbers)} " if self._sometimes(0.04) else ""

    def _scalar(self, value):
        if isinstance(value, bool):
            return self._random.choice(["true", "True", "yes"] if value else ["false", "no", "OFF"])
        if value is None:
            return self._random.choice(["null", "~"])
        if isinstance(value, str) and value in _PLAIN and self._sometimes(0.7):
            return value
        if isinstance(value, str) and "\n" not in value and self._sometimes(0.5):
            return "'" + value.replace("'", "''") + "'"
        return json.dumps(value, ensure_ascii=False)

    def _flow(self, value, indent):
        if not isinstance(value, dict | list):
            return self._anchor() + self._scalar(value)
        if isinstance(value, dict):
            ends, parts = "{}", [f"{self._scalar(key)}: {self._flow(one, indent + 2)}" for key, one in value.items()]
        else:
            ends, parts = "[]", [self._flow(one, indent + 2) for one in value]
        if parts and self._sometimes(0.3):
            commas = [*[","] * (len(parts) - 1), self._random.choice(["", ","])]
            lines = [
                f"\n{' ' * (indent + 2)}{part}{comma}{self._comment()}"
                for part, comma in zip(parts, commas, strict=True)
            ]
            return f"{ends[0]}{''.join(lines)}\n{' ' * (indent + 1)}{ends[1]}"
        padding = " " * self._sometimes()
        return f"{self._anchor()}{ends[0]}{padding}{', '.join(parts)}{padding}{ends[1]}"

    def _block(self, value, indent):
        is_map = isinstance(value, dict)
        for at, (key, entry) in enumerate(value.items() if is_map else enumerate(value)):
            if at and self._sometimes(0.1):
                yield self._random.choice(["", f"{' ' * indent}# note-{next(self._numbers)}"])
            yield from self._member(" " * indent + (f"{self._scalar(key)}:" if is_map else "-"), entry, indent, is_map)

    def _member(self, head, value, indent, is_map):
        if isinstance(value, dict | list) and value and self._sometimes(0.8):
            if not is_map and self._sometimes(0.85):
                first, *rest = self._block(value, indent + self._step)
                yield from (head + first[len(head) :], *rest)
                return
            is_level = is_map and isinstance(value, list) and self._sometimes(0.5)
            yield f"{head} {self._anchor()}".rstrip() + self._comment()
            yield from self._block(value, indent + (0 if is_level else self._step))
        elif value == "two\nlines\n" and self._sometimes(0.8):
            yield from (f"{head} |{self._comment()}", *(" " * (indent + 2) + line for line in value.split()))
        elif value is None and self._sometimes(0.5):
            yield head + self._comment()
        else:
            yield f"{head} {self._flow(value, indent)}{self._comment()}"
