"""Applies the rules' fixes to manifest files, and says what it has left."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...base.data import Object
from ...base.errors import BulwarkError
from ...base.findings import Finding, Verdict
from ...base.lines import abridged
from ...base.objects import Manifest
from ...manifests.editing.positions import located
from ...manifests.file_content import read_bytes
from ...report.text import one_line
from ..model import Policy
from .draft import Draft
from .fixer import Evaluate, Fixer
from .state import Key

_NO_FIX = "the rule has no fix"
_LINES_SHOWN = 20


@dataclass
class FixResult:
    verdict: Verdict
    """On the files as they are once all the drafts are written."""
    drafts: list[Draft]
    fixed: list[Finding]
    left: list[tuple[Finding, str]]
    """Each failure of an object that remains, and why."""
    check_mode: bool
    written: list[str] = field(default_factory=list)
    """In check mode, the files that would be."""

    def write(self, root: Path, replace_file: Callable[[Path, bytes], None]) -> None:
        for draft in self.drafts:
            if not self.check_mode:
                if read_bytes(draft.name, root) != draft.on_disk:
                    raise BulwarkError(f"{draft.name}: changed while it was being fixed; run again")
                replace_file(root / draft.name, draft.data)
            self.written.append(draft.name)

    def details(self, max_findings: int) -> Object:
        fixed = self._fixed_in_written()
        return {
            "check_mode": self.check_mode,
            "account": "\n".join(self.lines()),
            "changed_files": self.written,
            "fixed_count": len(fixed),
            "fixed": [finding.as_dict() for finding in fixed[:max_findings]],
            "left": [finding.as_dict() | {"reason": reason} for finding, reason in self.left[:max_findings]],
        }

    def lines(self) -> list[str]:
        counts = dict.fromkeys(self.written, 0)
        for finding in self._fixed_in_written():
            if finding.source and finding.source.file in counts:
                counts[finding.source.file] += 1
        verb = "Would fix" if self.check_mode else "Fixed"
        left = [
            one_line(f"Left {one.place} {one.resource} [{one.policy}/{one.rule}]: {reason}.")
            for one, reason in self.left
            if reason != _NO_FIX
        ]
        lines = [
            f"{verb} {_counted(sum(counts.values()), 'finding')} in {_counted(len(counts), 'file')}.",
            *abridged([f"  {one_line(file)}: {count}" for file, count in counts.items()], _LINES_SHOWN, "files"),
            *abridged(left, _LINES_SHOWN, "findings"),
        ]
        if by_hand := len(self.left) - len(left):
            lines.append(f"Left {_counted(by_hand, 'finding')} for which the rule has no fix.")
        return lines

    def _fixed_in_written(self) -> list[Finding]:
        unwritten = {draft.name for draft in self.drafts} - set(self.written)
        return [finding for finding in self.fixed if not (finding.source and finding.source.file in unwritten)]


def plan_fixes(
    manifests: Iterable[Manifest], policies: Iterable[Policy], evaluate: Evaluate, root: Path, *, check_mode: bool
) -> FixResult:
    fixes = {(one.name, rule.name): rule.fix for one in policies for rule in one.rules if rule.fix}
    fixer = Fixer(list(manifests), fixes, evaluate, root)
    fixer.fix()
    first, last = fixer.first, fixer.state
    fixed = [
        finding
        for index, findings in first.findings.items()
        for key, finding in findings.items()
        if key.result == "fail" and key not in last.findings.get(index, ())
    ]
    findings, left = [], []
    for finding in last.verdict.ordered():
        index = last.owner_of(finding)
        # In check mode the file keeps its lines.
        kept = replace(finding, source=first.manifests[index].source) if check_mode and index is not None else finding
        findings.append(kept)
        if index is not None and finding.result == "fail":
            left.append((kept, fixer.reasons.get((index, Key.of(finding)), _NO_FIX)))
    drafts = [draft for _, draft in sorted(fixer.drafts.items()) if draft.data != draft.on_disk]
    verdict = replace(last.verdict, findings=findings)
    return FixResult(verdict, drafts, fixed=located(fixed, root), left=left, check_mode=check_mode)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
