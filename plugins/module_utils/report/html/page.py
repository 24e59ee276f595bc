"""The HTML report: one file, which loads nothing and runs only its own script."""

from __future__ import annotations

import base64
import hashlib
import json
from collections import defaultdict
from html import escape
from itertools import count

from ...core.data import Object
from ...core.findings import Finding
from ..fleet import Cluster, Fleet
from ..text import visible
from .markup import MARKUP
from .script import SCRIPT
from .style import STYLE

_FIELDS = (
    *("cluster", "result", "trend", "severity", "policy", "rule", "message"),
    *("resource", "path", "source", "title", "remedy", "waiver"),
)


def to_html(fleet: Fleet) -> str:
    finished = (fleet.finished or "").replace("T", " ").replace("+00:00", " UTC")
    about = [fleet.run_id and f"Run {fleet.run_id}", finished and f"Last result {finished}"]
    return MARKUP.substitute(
        policy=f"default-src 'none'; script-src {_hashed(SCRIPT)}; style-src {_hashed(STYLE)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        style=STYLE,
        script=SCRIPT,
        passed=json.dumps(fleet.passed),
        verdict=fleet.verdict,
        tally=fleet.tally(),
        about="".join(f"<span>{escape(visible(fact))}</span>" for fact in about if fact),
        notes="".join(f"<li>{escape(visible(note))}</li>" for note in fleet.notes),
        # Without a `<`, nothing in the data can end its element.
        data=json.dumps(_data(fleet), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _data(fleet: Fleet) -> Object:
    """Findings repeat each other's texts, so each is stored once and rows hold its number."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = [_row(cluster, one, one.result, "new" * cluster.is_new(one)) for cluster, one in fleet.findings()]
    rows += [_row(cluster, one, "fixed", "") for cluster in fleet.clusters for one in cluster.fixed or []]
    return {
        "fields": _FIELDS,
        "rows": [[numbers[text] for text in row] for row in rows],
        "texts": list(map(visible, numbers)),
        "clusters": list(map(_cluster, fleet.clusters)),
        "summary": fleet.summary(),
    }


def _row(cluster: Cluster, finding: Finding, result: str, trend: str) -> tuple[str, ...]:
    waiver = finding.waiver
    return (
        *(cluster.name, result, trend, finding.severity, finding.policy, finding.rule, finding.message),
        *(str(finding.resource or ""), finding.path, str(finding.source or ""), finding.title, finding.remedy),
        f"{waiver['reason']} ({waiver['owner']}, until {waiver['expires']})" if waiver else "",
    )


def _cluster(cluster: Cluster) -> Object:
    texts = {"name": cluster.name, "status": cluster.status, "reason": cluster.reason, "server": cluster.server or ""}
    return {
        **{name: visible(text) for name, text in texts.items()},
        "summary": cluster.summary(),
        "complete": cluster.is_complete,
        "truncated": cluster.truncated,
    }
