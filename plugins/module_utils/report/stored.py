"""The stored form of a result: what makes one valid, and how its file is read."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..base.data import INT64, TOO_DEEP, plain
from ..base.errors import InputError
from ..base.findings import RESULTS, SEVERITIES
from ..base.validation import Check, boolean, integer, list_of, map_of, one_of, record, string, then
from ..manifests.file_content import read_text

FORMAT = "bulwark.k8s/result"
VERSION = 1
REPORT_FORMAT = "bulwark.k8s/report"
REPORT_VERSION = 1

count = integer(range(INT64.stop))

_IDENTITY_FIELDS = ("apiVersion", "kind", "namespace", "name")
_WAIVER_FIELDS = ("reason", "owner", "expires")
IDENTITY = record(dict.fromkeys(_IDENTITY_FIELDS, string), required=_IDENTITY_FIELDS)
_SOURCE = {"file": string, "via": string, **dict.fromkeys(["line", "field_line", "field_column"], count)}
_ALWAYS = ("result", "policy", "rule", "severity", "message", "path")
_WHERE_KNOWN = ("title", "remedy", "rule_digest", "container", "keyed_path")
_FINDING = record(
    {
        **dict.fromkeys([*_ALWAYS, *_WHERE_KNOWN], string),
        "result": one_of(*RESULTS),
        "severity": one_of(*SEVERITIES),
        "resource": IDENTITY,
        "source": record(_SOURCE, required=["file", "line"], closed=False),
        "unused": map_of(string),
        "waiver": record(dict.fromkeys(_WAIVER_FIELDS, string), required=_WAIVER_FIELDS, closed=False),
        "waivable": boolean,
    },
    required=_ALWAYS,
    closed=False,
)
FINDINGS = list_of(_FINDING)


def versioned(name: str, latest: int, content: Check) -> Check:
    """The content of another format, or of a later version, is not looked at."""
    header = {"format": one_of(name), "version": integer(range(1, latest + 1))}
    return then(record(header, required=header, closed=False), content)


def read_json(file: str, root: Path) -> Any:
    try:
        text = read_text(file, root)
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    try:
        return plain(json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}: is not JSON, so not a result or a JSON report (line {error.lineno})") from None
    except RecursionError:
        raise InputError(f"{file}: is {TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{file}: holds a number that is too long") from None
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
