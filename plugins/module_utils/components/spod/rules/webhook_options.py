"""Compares the operator's live webhooks, which decide the pods that are confined, with what the SPOD asks for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....base.data import Object
from ....kube.labels import label_requirements
from .differences import Difference
from .edits import edit
from .layout import Settings
from .releases import OPERATOR
from .spec_fields import JSON_ENRICHER_WEBHOOKS, WEBHOOKS

_ENABLING = ("spo.x-k8s.io/enable-binding", "spo.x-k8s.io/enable-recording")
_NOT_ITS_OWN = {"key": "name", "operator": "NotIn", "values": [OPERATOR, f"{OPERATOR}-webhook"]}
_FOR_ALL = {"failurePolicy": "Ignore", "namespaceSelector": {}, "objectSelector": {}}
_DEFAULTS: dict[str, Object] = {
    **{
        name: {
            "failurePolicy": "Fail",
            "namespaceSelector": {"matchExpressions": [{"key": label, "operator": "Exists"}]},
            "objectSelector": {"matchExpressions": [_NOT_ITS_OWN]},
        }
        for name, label in zip(WEBHOOKS, _ENABLING, strict=True)
    },
    "execmetadata.spo.io": _FOR_ALL,
    "nodedebuggingpod.spo.io": _FOR_ALL
    | {"objectSelector": {"matchLabels": {"app.kubernetes.io/managed-by": "kubectl-debug"}}},
}


def asked_of(webhook: str, settings: Settings) -> Object:
    """Of two entries for one webhook, the last wins in each field."""
    asked = dict(_DEFAULTS[webhook])
    for entry in settings.get("webhookOptions", ()):
        if entry.get("name") == webhook:
            asked |= {name: entry[name] for name in asked if name in entry}
    return asked


def is_overlooked(old: Object, new: Object) -> bool:
    """Of a namespaceSelector, the operator compares only the terms for its own two labels."""
    return not _is_same(old, new) and _enabling_terms(old) == _enabling_terms(new)


def is_noticed(webhook: Object, settings: Settings) -> bool:
    """Whether the operator will write the live webhook anew for these settings."""
    return any(one.cause == "pending" for one in _on_webhook(asked_of(webhook["name"], settings), webhook))


def webhook_differences(settings: Settings, configuration: Object | None) -> Iterator[Difference]:
    if configuration is None:
        # The operator creates it only together with the DaemonSet.
        yield Difference("webhooks", "/webhooks", list(WEBHOOKS), None, "leftover")
        return
    live = {one["name"]: one for one in configuration.get("webhooks") or ()}
    needed = WEBHOOKS + JSON_ENRICHER_WEBHOOKS if settings.get("enableJsonEnricher") else WEBHOOKS
    for name in _DEFAULTS:
        if name in live:
            yield from _on_webhook(asked_of(name, settings), live[name])
        elif name in needed:
            yield Difference(name, f"/webhooks/{name}", asked=True, found=False, cause="pending")


def _on_webhook(asked: Object, webhook: Object) -> Iterator[Difference]:
    name = webhook["name"]
    for field, value in asked.items():
        found = webhook.get(field) or {}
        if not _is_same(value, found):
            is_left = field == "namespaceSelector" and is_overlooked(found, value)
            path = f"/webhooks/{name}/{field}"
            yield Difference(f"{name}.{field}", path, value, found, "leftover" if is_left else "pending")
    if not webhook.get("rules"):
        yield edit(f"/webhooks/{name}/rules", "emptied")


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return set(label_requirements(one)) == set(label_requirements(other))
    return bool(one == other)


def _enabling_terms(selector: Object) -> list[Object]:
    return [term for term in selector.get("matchExpressions") or () if term["key"] in _ENABLING]
