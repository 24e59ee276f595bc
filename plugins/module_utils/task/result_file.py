"""The file that `dest` names: one task's whole result, as versioned JSON."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from pathlib import Path

from ..core.data import Object
from ..core.errors import InputError, refuse
from ..core.findings import RESULTS, SEVERITIES, Finding
from ..core.objects import Identity
from ..core.schema import integer, list_of, one_of, record, string, then
from .files import replace_file

FORMAT = "bulwark.k8s/result"
VERSION = 1

_IDENTITY_FIELDS = ("apiVersion", "kind", "namespace", "name")
_FINDING = record(
    {
        "result": one_of(*RESULTS),
        "severity": one_of(*SEVERITIES),
        "resource": record(dict.fromkeys(_IDENTITY_FIELDS, string), required=_IDENTITY_FIELDS),
        **dict.fromkeys(["policy", "rule", "message", "path", "rule_digest"], string),
    },
    required=["result", "policy", "rule", "severity", "message", "path"],
    closed=False,
)
_RESULT = then(
    record({"format": one_of(FORMAT), "version": integer(range(1, VERSION + 1))}, ["format", "version"], closed=False),
    record({"findings": list_of(_FINDING)}, required=["findings"], closed=False),
)


def write_result(dest: Path, module: str, result: Object) -> None:
    finished = datetime.now(timezone.utc).isoformat(timespec="seconds")
    document = {"format": FORMAT, "version": VERSION, "module": module, "finished": finished, **result}
    replace_file(dest, json.dumps(document) + "\n")


def read_findings(file: str, root: Path) -> list[Finding]:
    """A result's findings on objects, with the fields that tell one from another. A failed test is not one."""
    try:
        document = json.loads((root / file).read_bytes())
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file}: is not JSON, so not a result that dest wrote") from None
    refuse(f"{file}: {problem}" for problem in _RESULT(document, "result"))
    return [
        Finding(
            **{name: written[name] for name in ("result", "policy", "rule", "severity", "message", "path")},
            resource=written.get("resource") and Identity(*map(written["resource"].get, _IDENTITY_FIELDS)),
            rule_digest=written.get("rule_digest") or "",
            waivable=written.get("waivable") is not False,
        )
        for written in document["findings"]
        if document.get("module") != "policy_test"
    ]
