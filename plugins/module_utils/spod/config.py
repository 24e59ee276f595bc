"""Turns a user's spec into a SecurityProfilesOperatorDaemon for one operator version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..core.data import Object, dig, plain
from ..core.errors import refuse
from ..core.findings import Finding, Result, Verdict
from ..core.objects import Identity
from ..core.schema import Check, matching, record, satisfies
from .fields import FIELDS, LATER_FIELDS, RESTRICTIVE_ACTIONS, Field

DEFAULT_NAMESPACE = "security-profiles-operator"

_GROUP = "security-profiles-operator.x-k8s.io"
_VERSION = re.compile(r"v?(?:0\.(?:8|9|10)|1\.0)(?:\.[0-9]+)?")
_KNOWN_VERSION = satisfies(
    lambda version: isinstance(version, str) and _VERSION.fullmatch(version),
    'must be a version from 0.8 to 1.0, in quotes, such as "0.10.1"',
)
_NAMESPACE = matching(r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?", "must be a namespace name")


@dataclass(frozen=True)
class SpodConfig:
    manifest: Object
    effective_spec: Object
    verdict: Verdict


def configure(spec: Any, operator_version: Any, namespace: Any = DEFAULT_NAMESPACE) -> SpodConfig:
    refuse(
        [
            *_SPEC(spec, "spec"),
            *_KNOWN_VERSION(operator_version, "operator_version"),
            *_NAMESPACE(namespace, "namespace"),
        ]
    )
    grouped = operator_version.removeprefix("v").startswith("1.")
    given = {field.flat: _without_nulls(dig(spec, *field.flat.split("."))) for field in FIELDS}

    def laid_out(*, defaults: bool) -> Object:
        def value(field: Field) -> Any:
            return plain(field.default) if defaults and given[field.flat] is None else given[field.flat]

        return _nested({field.grouped if grouped else field.flat: value(field) for field in FIELDS})

    manifest = {
        "apiVersion": f"{_GROUP}/{'v1' if grouped else 'v1alpha1'}",
        "kind": "SecurityProfilesOperatorDaemon",
        "metadata": {"name": "spod", "namespace": namespace, "labels": {"app": "security-profiles-operator"}},
        "spec": laid_out(defaults=False),
    }
    findings = list(_allow_list_findings(given, Identity.of(manifest), "/spec/security" if grouped else "/spec"))
    return SpodConfig(manifest, laid_out(defaults=True), Verdict(1, 0 if findings else 1, findings))


def _allow_list_findings(given: Object, spod: Identity, parent: str) -> Iterator[Finding]:
    """The operator deletes the SeccompProfiles that fail its allow list, and every CRD accepts a list that all fail."""

    def finding(result: Result, severity: str, rule: str, field: str, message: str) -> Finding:
        return Finding(result, "spod", rule, severity, message, spod, path=f"{parent}/{field}")

    if not given["allowedSyscalls"]:
        return
    if fatal := [action for action in given["allowedSeccompActions"] or [] if action in RESTRICTIVE_ACTIONS]:
        message = f"with {', '.join(fatal)} in allowedSeccompActions, the operator deletes every SeccompProfile"
        yield finding("fail", "critical", "inspected-actions", "allowedSeccompActions", message)
    else:
        message = "the operator deletes each SeccompProfile that allows a syscall outside allowedSyscalls"
        yield finding("warn", "high", "allow-list", "allowedSyscalls", f"{message}; your profiles were not checked")


def _nested(by_dotted_path: Mapping[str, Any]) -> Object:
    tree: Object = {}
    for path, value in by_dotted_path.items():
        if value is not None:
            *parents, leaf = path.split(".")
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[leaf] = value
    return tree


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _schema(tree: Object) -> Check:
    return record({name: _schema(entry) if isinstance(entry, dict) else entry for name, entry in tree.items()})


_NOT_READ = satisfies(lambda value: False, "this release takes only the core fields, in the flat layout")
_SPEC = _schema(_nested({field.flat: field.check for field in FIELDS} | dict.fromkeys(LATER_FIELDS, _NOT_READ)))
