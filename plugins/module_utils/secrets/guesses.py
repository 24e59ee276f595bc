"""Tells from a value's look, name and place whether it is a secret, where nothing else says so."""

from __future__ import annotations

import re
from itertools import pairwise

from .fields import Leaf

CREDENTIAL = (
    r"(?i:pass(?:word|wd|phrase)|token|(?:api|access|private)[-_]?key|client[-_]?secret|secret[-_]key(?:[-_]base)?"
    r"|(?<![a-z])(?:pass|pwd?|pin))|SECRET|_secret"
)
"""How the name of one ends. Names such as `existingSecret` and `secretKey` only point to one."""

_CREDENTIAL_NAME = re.compile(rf"(?:{CREDENTIAL})\Z")
_NO_CREDENTIAL = re.compile(r"|(?i:true|false|yes|no)|\$[({]\w+[)}]")
_SEPARATORS = re.compile(r"[-./:, ]+")
_WORD = re.compile(r"[0-9]{0,5}|(?:[A-Z]{1,5}|[A-Za-z][a-z]{0,15}(?:[A-Z][a-z]{1,15}){0,4})[0-9]{0,2}")
_COMMON_WORD = re.compile(r"[a-z]{1,12}(?:-[a-z]{1,12})?")
_SETTING = re.compile(r"""[-\s]*"?([\w.-]+)"?(?::(?= |$)| *=)(.*)""")
_HEADING = re.compile(r"\[[\w .-]+\]|-----[A-Z ]+-----")
_EVERYWHERE = ("true", "false", "default")
_LONGEST_TRIFLE = 3
_SHORTEST_TOKEN = 8
_NAMING = re.compile(r"name|namespace|image|kind|apiGroups?|key|\w+Names?|mountPath|subPath|resources")
_LABELS = frozenset(["labels", "matchLabels", "matchExpressions", "selector", "nodeSelector"])
_FREE_TEXT = frozenset(["value", "args", "command", "data", "binaryData", "stringData", "values", "parameters"])
_VARIABLES = re.compile(r"env(?:s|_?vars?|ironment|_?variables)?$", re.IGNORECASE)
_SECRET_KEY = re.compile(
    r"pass(?!through|ive)|pwd|token|secret|credential|auth(?:orization|$)|dsn$|(?<!topology)(?<!label)key$"
    r"|(?:api|access|private|client|license)_?key|^annotations$",
    re.IGNORECASE,
)
_LIKE_A_LOGIN = re.compile(
    r"://[^/\s]*@|://\S*\?|:[^/\s]*@(?!sha[0-9]+:)|-----BEGIN|(?i:pass|pwd|token|secret|key)\w*="
    r"|^[A-Z][A-Z0-9_]*=|^https?://\S*/\w{20,}"
)
_VALUES_IN_SPEC = ("HelmRelease", "HelmChart", "HelmChartConfig")


def is_ordinary(text: str) -> bool:
    """It reads as words and small numbers do, such as `team-a`, `IfNotPresent` or `nginx:1.25`."""
    return all(map(_WORD.fullmatch, _SEPARATORS.split(text.strip())))


def looks_random(word: str) -> bool:
    return not is_ordinary(word.lower() if word.isupper() else word)


def is_a_token(key: str) -> bool:
    """Of a map's key. A setting's name may have a digit too, as `s3AccessKey` has, but not several apart."""
    parts = re.split(r"[\W_]", key)
    return any(len(part) >= _SHORTEST_TOKEN and len(re.findall(r"[0-9]+", part)) > 1 for part in parts)


def is_common_word(text: str) -> bool:
    """Such as `postgres` or `admin`. It may be a password, and it is also what people call things."""
    return bool(_COMMON_WORD.fullmatch(text.strip()))


def is_boilerplate(line: str) -> bool:
    """Of a secret file. Other files have such a line too, as they do `apiVersion: v1`."""
    if setting := _SETTING.fullmatch(line.strip()):
        return is_ordinary(setting[2].strip(" \"',{}[]")) and not _SECRET_KEY.search(setting[1])
    return bool(_HEADING.fullmatch(line.strip()))


def is_trifle(text: str) -> bool:
    """It is found in so many places that to hide it would hide nothing."""
    return len(text.strip()) <= _LONGEST_TRIFLE or text.lower() in _EVERYWHERE


def is_credential(leaf: Leaf) -> bool:
    """Its name says so, or it is a private key."""
    if _CREDENTIAL_NAME.search(leaf.name):
        return not _NO_CREDENTIAL.fullmatch(leaf.text)
    return "PRIVATE KEY-----" in leaf.text


def is_chart_value(leaf: Leaf, kind: str) -> bool:
    """Among those that a HelmRelease, an Argo CD Application or a sync gives its chart, which may make it a Secret."""
    if kind in _VALUES_IN_SPEC and leaf.path[:2] in (("spec", "values"), ("spec", "valuesContent")):
        return True
    given = {inner for outer, inner in pairwise(leaf.path) if outer == "helm"} if "helm" in leaf.path else set()
    return bool(given & {"values", "valuesObject"}) or ("parameters" in given and leaf.path[-1] == "value")


def is_a_name(leaf: Leaf) -> bool:
    """It names or selects something, as a label or an image does. No password goes there."""
    keys = leaf.keys
    return bool(keys and _NAMING.fullmatch(keys[-1])) or not _LABELS.isdisjoint(keys)


def is_free_text(leaf: Leaf) -> bool:
    """It is in a place where people put passwords, such as a variable's value or an argument."""
    keys = leaf.keys
    if not _FREE_TEXT.isdisjoint(keys):
        return True
    return any(map(_VARIABLES.search, keys)) and leaf.path[-1] != "name" and "valueFrom" not in keys


def may_be_secret(leaf: Leaf) -> bool:
    """The widest guess, for where little is lost by leaving a value out."""
    return is_free_text(leaf) or any(map(_SECRET_KEY.search, leaf.keys)) or bool(_LIKE_A_LOGIN.search(leaf.text))
