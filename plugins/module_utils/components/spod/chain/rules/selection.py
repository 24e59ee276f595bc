"""Whether the operator's webhooks ever act on a binding or a recording, and which pods they have missed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .....base.data import Object, dig
from .....base.findings import Finding, Result
from .....base.objects import Manifest
from .....base.typos import near_miss
from .....base.validation import namespace_name
from .....kube.labels import LABEL_SELECTOR, LabelRequirement, label_requirements
from .....policy.pods import pods_in
from ...rules.releases import APPARMOR_PROFILE, BINDING, GROUP, OPERATOR, RECORDING, SELINUX_PROFILE
from .bindings import binds, image_problems, passed_over
from .pod_settings import containers_of
from .support import certainty, switch_off_for
from .view import ChainView, GroupKind

HOOKS = {BINDING: "binding.spo.io", RECORDING: "recording.spo.io"}
ENABLING_LABELS = {BINDING: "spo.x-k8s.io/enable-binding", RECORDING: "spo.x-k8s.io/enable-recording"}
SELECTORS = ("namespaceSelector", "objectSelector")

_RULES = {BINDING: "binding-ineffective", RECORDING: "recording-ineffective"}
_RECORDERS = {"logs": "enableLogEnricher", "bpf": "enableBpfRecorder"}
_RECORDED_ONLY_BY = {"selinuxprofile": (SELINUX_PROFILE, "logs"), "apparmorprofile": (APPARMOR_PROFILE, "bpf")}
_NOT_THE_OPERATOR = LabelRequirement("name", "NotIn", frozenset([OPERATOR, f"{OPERATOR}-webhook"]))

SELECTION_SETTINGS = (*_RECORDERS.values(), "enableMemoryOptimization", "webhookOptions")

Requirements = Sequence[LabelRequirement]
Problem = tuple[Result, str, str]
"""With its path, and the words that follow "has no effect"."""


class HookScope(NamedTuple):
    """What a webhook asks of the labels of a pod's namespace, and of the pod's own."""

    namespaces: Requirements
    pods: Requirements

    @classmethod
    def of(cls, hook: Object) -> HookScope:
        return cls(*(_requirements(hook.get(name)) for name in SELECTORS))

    @classmethod
    def asked_for(cls, group_kind: GroupKind, view: ChainView) -> HookScope:
        """As the operator makes it from the SPOD."""
        scope = cls([LabelRequirement(ENABLING_LABELS[group_kind], "Exists", frozenset())], [_NOT_THE_OPERATOR])
        for options in (view.settings or {}).get("webhookOptions", ()):
            if options.get("name") == HOOKS[group_kind]:
                given = zip(SELECTORS, cls.of(options), scope, strict=True)
                scope = cls(*(new if name in options else old for name, new, old in given))
        return scope


def is_labelled(namespace: Object | None) -> bool:
    return any(dig(namespace, "metadata", "labels", one) is not None for one in ENABLING_LABELS.values())


def effect_findings(
    manifest: Manifest, scope: HookScope | None, view: ChainView, pods: Sequence[Any] = ()
) -> Iterator[Finding]:
    """`scope` is None if the webhook does not exist. `pods` are those of its namespace, as far as they are known."""
    if manifest.group_kind == RECORDING:
        problems = list(_on_recorder(manifest, view))
    else:
        problems = [(result, "/spec/image", why) for result, why in image_problems(manifest, view, pods)]
    if scope is None:
        problems.append(("fail", "", f": the cluster has no webhook {HOOKS[manifest.group_kind]}"))
    else:
        problems += [*_on_namespace(manifest, scope, view), *_on_pods(manifest, scope, view, pods)]
    for result, path, why in problems:
        rule, message = _RULES[manifest.group_kind], f"has no effect{why}"
        yield Finding(result, "spod", rule, "high", message, manifest.identity, manifest.source, path)


def _on_recorder(recording: Manifest, view: ChainView) -> Iterator[Problem]:
    kind, recorder = (str(dig(recording.body, "spec", name)).lower() for name in ("kind", "recorder"))
    group_kind, only = _RECORDED_ONLY_BY.get(kind, ((GROUP, ""), recorder))
    if recorder != only:
        yield "fail", "/spec/recorder", f": only the recorder {only} can record {group_kind[1]}s"
    elif recorder in _RECORDERS and view.is_off(switch := _RECORDERS[recorder]):
        yield certainty(switch, view), "/spec/recorder", f": its recorder is off; set {switch} in the SPOD"
    if any(namespace_name(recording.identity.name, "")):
        yield "fail", "/metadata/name", ": the daemon needs a name of at most 63 letters, digits and hyphens"
    if support := switch_off_for(group_kind, view):
        yield certainty(support, view), "/spec/kind", f": {support} is off in the SPOD"


def _on_namespace(manifest: Manifest, scope: HookScope, view: ChainView) -> Iterator[Problem]:
    """With no cluster it is a warning, since the live Namespace may have labels from elsewhere."""
    name = manifest.identity.namespace
    labels = view.namespace_labels(name) if scope.namespaces else None
    if labels is not None and (unmet := _unmet(scope.namespaces, labels)):
        why = f"the webhook {HOOKS[manifest.group_kind]} selects only namespaces with {unmet}, and {name} is none"
        if unmet == ENABLING_LABELS[manifest.group_kind]:
            why = f"the namespace {name} lacks the label {unmet}"
        yield "fail" if view.cluster else "warn", "/metadata/namespace", f": {why}"


def _on_pods(manifest: Manifest, scope: HookScope, view: ChainView, pods: Sequence[Any]) -> Iterator[Problem]:
    needed = list(scope.pods)
    if manifest.group_kind == BINDING:
        path, meant = "/spec/image", [pod for pod in pods if any(binds(manifest, one) for one in containers_of(pod))]
        unmet = ""
    else:
        if dig(view.settings, "enableMemoryOptimization"):
            needed.append(LabelRequirement(ENABLING_LABELS[RECORDING], "In", frozenset(["true"])))
        selector = dig(manifest.body, "spec", "podSelector")
        path, meant = "/spec/podSelector", [pod for pod in pods if not _unmet(_requirements(selector), _labels(pod))]
        yield from _on_containers(manifest, meant)
        fixed = dig(selector, "matchLabels") or {}
        if not meant:
            yield from _on_slips(fixed, pods)
        unmet = _unmet([one for one in needed if one.key in fixed], fixed)
    if meant and all(_unmet(needed, _labels(pod)) for pod in meant):
        unmet = _unmet(needed, _labels(meant[0]))
    if unmet:
        yield "fail", path, f": the operator selects only pods with {unmet}, and none of its pods is one"


def _on_slips(selected: Object, pods: Sequence[Any]) -> Iterator[Problem]:
    labels = {f"{key}={value}" for pod in pods for key, value in _labels(pod).items()}
    for label in sorted({f"{key}={value}" for key, value in selected.items()} - labels):
        if near := near_miss(label, labels, strictly=True):
            yield "warn", "/spec/podSelector", f" so far: no pod has the label {label}; did you mean {near}?"


def _on_containers(recording: Manifest, pods: Sequence[Any]) -> Iterator[Problem]:
    """Only a near miss fails, since a sidecar may be injected, and other pods may come."""
    listed = dig(recording.body, "spec", "containers") or ()
    present = {one.name for pod in pods for one in containers_of(pod)}
    # The slash gives a name of three letters the length at which it may have a slip.
    others = [f"/{name}" for name in present.difference(listed)]
    for name in (name for name in listed if present and name not in present):
        near = near_miss(f"/{name}", others, strictly=True)
        why = f" on the container {name}, which none of its pods has" + (f"; did you mean {near[1:]}?" if near else "")
        yield "fail" if near else "warn", "/spec/containers", why


def unbound_findings(workload: Manifest, scope: HookScope, view: ChainView, *, is_running: bool) -> Iterator[Finding]:
    """For a live pod, or for the pods that a workload will have. One that opts out is told only once it runs."""
    for pod in pods_in(workload.body):
        unmet = _unmet(scope.pods, _labels(pod.value))
        if _NOT_THE_OPERATOR.matches(_labels(pod.value)) and (is_running or not unmet):
            yield from passed_over(workload, pod, view, is_running=is_running, unmet=unmet)


def _requirements(selector: Any) -> Requirements:
    return () if selector is None or any(LABEL_SELECTOR(selector, "")) else label_requirements(selector)


def _labels(pod: Any) -> Object:
    labels = dig(pod, "metadata", "labels")
    return {key: str(value) for key, value in labels.items()} if isinstance(labels, dict) else {}


def _unmet(requirements: Requirements, labels: Object) -> str:
    return ", ".join(str(one) for one in requirements if not one.matches(labels))
