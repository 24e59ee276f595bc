"""What the API server and its default admission plugins do to a new object before a policy sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from ...base.data import Object, dig
from ..field_details import APPARMOR_ANNOTATION
from ..quantity import as_quantity
from .admitted import as_shown, rounded_quantity
from .built_in import lifetimes
from .computed_defaults import quality_of_service
from .registry import Schemas

_COUNT_GENERATIONS = (
    "CronJob CustomResourceDefinition DaemonSet Deployment DeviceClass EndpointSlice FlowSchema Ingress IngressClass "
    "Job MutatingWebhookConfiguration NetworkPolicy Pod PodDisruptionBudget PodTemplate PriorityClass "
    "PriorityLevelConfiguration ReplicaSet ReplicationController ResourceSlice StatefulSet ValidatingAdmissionPolicy "
    "ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"
)
_PROTECTIONS = {"PersistentVolume": "pv", "PersistentVolumeClaim": "pvc", "VolumeAttributesClass": "vac"}
_SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_PROFILES = {"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}
_DATA_SOURCES = (("", "PersistentVolumeClaim"), ("snapshot.storage.k8s.io", "VolumeSnapshot"))
_NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}


def as_created(body: Object, schemas: Schemas) -> Object:
    kind = body["kind"]
    if (body["apiVersion"], kind) not in lifetimes():
        return as_shown(body, schemas)
    # Only a Node may bring its own status.
    created = as_shown({key: value for key, value in body.items() if key != "status" or kind == "Node"}, schemas)
    # The check of manifests reports what is missing or of the wrong type, and the server would refuse it.
    with suppress(KeyError, TypeError, AttributeError):
        metadata = created["metadata"]
        if kind in _COUNT_GENERATIONS.split():
            metadata["generation"] = 1
        if kind in _PROTECTIONS:
            finalizers = [*metadata.get("finalizers", ()), f"kubernetes.io/{_PROTECTIONS[kind]}-protection"]
            metadata["finalizers"] = list(dict.fromkeys(finalizers))
        if kind in _COMPLETIONS:
            _COMPLETIONS[kind](created)
    return created


def _pod(pod: Object) -> None:
    spec, metadata = pod["spec"], pod["metadata"]
    if "serviceAccountName" not in spec:
        spec["serviceAccountName"] = spec["serviceAccount"] = "default"
    if priority := _SYSTEM_PRIORITIES.get(spec.get("priorityClassName")):
        spec.update(priority=priority, preemptionPolicy="PreemptLowerPriority")
    if dig(spec, "os", "name") != "windows":
        _copy_app_armor(spec, metadata.get("annotations", {}))
    for term in _pod_terms(spec):
        _select_by_labels(term, metadata.get("labels", {}))
    if limits := dig(spec, "resources", "limits"):
        totals = {name: total for name in ("cpu", "memory") if (total := _total_request(spec, name))}
        spec["resources"]["requests"] = limits | totals | spec["resources"].get("requests", {})
    if dig(spec, "resources", "requests"):
        pod["status"]["qosClass"] = quality_of_service([spec])


def _copy_app_armor(spec: Object, annotations: Object) -> None:
    for container in (*spec.get("initContainers", ()), *spec["containers"]):
        written = annotations.get(APPARMOR_ANNOTATION + container["name"], "")
        profile = {"type": _PROFILES[written]} if written in _PROFILES else None
        if written.startswith("localhost/"):
            profile = {"type": "Localhost", "localhostProfile": written.removeprefix("localhost/")}
        if profile and profile != dig(spec, "securityContext", "appArmorProfile"):
            container.setdefault("securityContext", {}).setdefault("appArmorProfile", profile)


def _pod_terms(spec: Object) -> Iterator[Object]:
    """Whatever selects other pods."""
    yield from spec.get("topologySpreadConstraints", ())
    for name in ("podAffinity", "podAntiAffinity"):
        affinity = dig(spec, "affinity", name) or {}
        yield from affinity.get("requiredDuringSchedulingIgnoredDuringExecution", ())
        yield from (
            one["podAffinityTerm"] for one in affinity.get("preferredDuringSchedulingIgnoredDuringExecution", ())
        )


def _select_by_labels(term: Object, labels: Object) -> None:
    for name, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
        for key in term.get(name, ()):
            if key in labels and "labelSelector" in term:
                requirement = {"key": key, "operator": operator, "values": [labels[key]]}
                term["labelSelector"].setdefault("matchExpressions", []).append(requirement)


def _total_request(spec: Object, name: str) -> str | None:
    """The most that the containers ask for at one time. An init container runs beside the sidecars before it."""
    running = most = Fraction(0)
    amounts = []
    for is_init, containers in ((True, spec.get("initContainers", ())), (False, spec["containers"])):
        for container in containers:
            if amount := dig(container, "resources", "requests", name):
                amounts.append(amount)
                with_it = running + (as_quantity(amount) or 0)
                most = max(most, with_it)
                if not is_init or container.get("restartPolicy") == "Always":
                    running = with_it
    if not amounts:
        return None
    return str(rounded_quantity(f"{float(most / 1024)}Ki" if amounts[0].endswith("i") else f"{most * 1000}m"))


def _claim(claim: Object) -> None:
    """Each of the two fields for its source is filled from the other. The older one alone takes only two kinds."""
    claim["status"], spec = {}, claim["spec"]
    source, reference = spec.get("dataSource"), spec.get("dataSourceRef")
    if source and not reference:
        if (source.get("apiGroup") or "", source.get("kind")) in _DATA_SOURCES:
            spec["dataSourceRef"] = dict(source)
        else:
            del spec["dataSource"]
    elif reference and not (source or reference.get("namespace")):
        spec["dataSource"] = dict(reference)


def _daemon_set(daemon_set: Object) -> None:
    daemon_set["metadata"].setdefault("annotations", {}).setdefault("deprecated.daemonset.template.generation", "1")


def _node(node: Object) -> None:
    taints = node["spec"].setdefault("taints", [])
    if not any(_NOT_READY.items() <= taint.items() for taint in taints):
        taints.append(dict(_NOT_READY))


def _definition(crd: Object) -> None:
    crd["status"]["storedVersions"] = [one["name"] for one in crd["spec"]["versions"] if one["storage"]]


_COMPLETIONS: dict[str, Callable[[Object], None]] = {
    "CustomResourceDefinition": _definition,
    "DaemonSet": _daemon_set,
    "Node": _node,
    "PersistentVolumeClaim": _claim,
    "Pod": _pod,
}
