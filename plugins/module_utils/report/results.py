"""One task's result, as read from a file or from a job's artifacts."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..base.data import Object, dig
from ..base.findings import RESULTS, Finding, own_error
from ..base.lines import abridged
from ..base.validation import boolean, list_of, map_of, record, string
from ..manifests.gitops import coverage
from .changes import CHANGE, CHANGE_SET_VERSION, MACHINE_CHANGES, ObjectChange
from .fleet import COUNTS, Confinement
from .stored import FINDINGS, FORMAT, VERSION, count, versioned

MODES = ("plan", "apply", "audit")
NO_GATE, CHECK_MODE, NO_BASELINE = "with no gate", "in check mode", "with no baseline"
CAVEATS = {NO_GATE: ("gate", False), CHECK_MODE: ("check_mode", True), NO_BASELINE: ("compared_baseline", False)}
"""Each with the field and the value by which a result states it."""

_PROBLEMS_SHOWN = 3
_LONGEST_NUMBER = 19
_NUMBERS = ("version", "line", "field_line", "field_column", "not_followed", *COUNTS, *Confinement._fields)
_BOOLEANS = ("passed", "truncated", "gate", "check_mode", "compared_baseline", "waivable")
_MAY_BE_EMPTY = ("apiVersion", "kind", "namespace", "name", "rule", "message", "path")
_TEXTS = (*_MAY_BE_EMPTY, "run_id", "policy", "container", "namespaces", "policies_run", "reason", "owner")

SUMMARY = record(dict.fromkeys(COUNTS, count), required=COUNTS, closed=False)
_CONTENT = {
    **dict.fromkeys(["run_id", "mode", "module", "finished"], string),
    **dict.fromkeys(["passed", "truncated", "gate", "check_mode", "compared_baseline"], boolean),
    **dict.fromkeys(["namespaces", "policies_run", "used_waivers"], list_of(string)),
    "policy_digests": map_of(string),
    "cluster": record(dict.fromkeys(["name", "server", "uid"], string), closed=False),
    "summary": SUMMARY,
    "findings": FINDINGS,
    **dict.fromkeys(["changes", MACHINE_CHANGES], list_of(CHANGE)),
    "change_set_version": CHANGE_SET_VERSION,
    "confinement": record(dict.fromkeys(Confinement._fields, count), required=Confinement._fields, closed=False),
    **coverage.STORED,
}
_RESULT = versioned(FORMAT, VERSION, record(_CONTENT, required=["summary", "findings"], closed=False))


@dataclass
class Result:
    cluster: str
    origin: str
    findings: list[Finding]
    counts: Counter[str]
    readable: bool = True
    truncated: bool = False
    caveats: list[str] = field(default_factory=list)
    """How the check fell short of a whole one."""
    namespaces: list[str] = field(default_factory=list)
    """If it looked at only some."""
    changes: list[ObjectChange] | None = None
    confinement: Confinement | None = None
    policies: set[str] | None = None
    """Those that ran, if it says."""
    policy_digests: dict[str, str] = field(default_factory=dict)
    used_waivers: set[str] = field(default_factory=set)
    coverage_lines: list[str] = field(default_factory=list)
    """What it has passed over or not followed."""
    stated: Object = field(default_factory=dict)
    """Its run_id, mode, module, finished, server and uid, where it has them."""

    @property
    def check(self) -> str:
        return " ".join([self.stated["mode"] or self.stated["module"] or "check", *self.caveats])


def unusable(cluster: str, origin: str, reason: str) -> Result:
    return Result(cluster, origin, [own_error("not-checked", reason)], Counter(error=1), readable=False)


def result_from(document: Any, origin: str, default_name: str) -> Result:
    """A document that is not a valid result leaves its cluster not checked."""
    name = dig(document, "cluster", "name")
    name = name if name and isinstance(name, str) else default_name
    if problems := list(_RESULT(document, "result")):
        return unusable(name, origin, f"{origin}: {'; '.join(abridged(problems, _PROBLEMS_SHOWN, 'problems'))}")
    findings = list(map(Finding.from_dict, document["findings"]))
    listed = Counter[str](finding.result for finding in findings)
    # Where the summary and the list disagree, the worse of them holds.
    counts = Counter({key: document["summary"][key] for key in COUNTS}) | listed
    if document.get("passed") is False and not counts["fail"] and not counts["error"]:
        return unusable(name, origin, f"{origin}: result.passed: is false, but no fail or error is counted")
    namespaces, confinement = document.get("namespaces") or [], document.get("confinement")
    return Result(
        name,
        origin,
        findings,
        counts,
        truncated=bool(document.get("truncated")) or any(counts[result] > listed[result] for result in RESULTS),
        caveats=[
            *(caveat for caveat, (key, value) in CAVEATS.items() if document.get(key) is value),
            *([f"of {', '.join(namespaces)}"] if namespaces else []),
        ],
        namespaces=namespaces,
        changes=_changes(document),
        confinement=Confinement(confinement["containers"], confinement["confined"]) if confinement else None,
        policies=_policies_run(document),
        policy_digests=document.get("policy_digests") or {},
        used_waivers=set(document.get("used_waivers") or ()),
        coverage_lines=list(coverage.lines_on(document)),
        stated={
            **{key: document.get(key) for key in ("run_id", "mode", "module", "finished")},
            **{key: dig(document, "cluster", key) for key in ("server", "uid")},
        },
    )


def _changes(document: Object) -> list[ObjectChange] | None:
    lists = [document[name] for name in ("changes", MACHINE_CHANGES) if document.get(name) is not None]
    return [ObjectChange.from_dict(change) for changes in lists for change in changes] if lists else None


def _policies_run(document: Object) -> set[str] | None:
    """The checks of the API server, of syncs and of security profiles ran on whatever an apply sent."""
    if document.get("policies_run") is None:
        return None
    ran = set(document["policies_run"])
    if document.get("changes") is not None:
        ran |= {"api-server", "config-sync", "spod"}
    return ran - {"baseline"} if document.get("compared_baseline") is False else ran


def retyped(value: Any, key: str = "") -> Any:
    """Undo what Ansible does to an inline result that is not packed.

    Numbers and booleans become text, digits become numbers, and empty text becomes null.
    """
    if key == "value":
        return value
    if isinstance(value, dict):
        return {name: retyped(entry, name) for name, entry in value.items()}
    if isinstance(value, list):
        return [retyped(entry, key) for entry in value]
    if isinstance(value, str) and key in _NUMBERS:
        return int(value) if value.isdecimal() and len(value) <= _LONGEST_NUMBER else value
    if isinstance(value, str) and key in _BOOLEANS:
        return {"true": True, "false": False}.get(value.lower(), value)
    if value is None and key in _MAY_BE_EMPTY:
        return ""
    return str(value) if isinstance(value, int | float) and key in _TEXTS else value
