"""What the API server fills in. Whoever creates an object by hand owns these values without having written them."""

from __future__ import annotations

from typing import Any

from ...core.data import dig
from .fields import Field

_BY_NAME: dict[str, tuple[Any, ...]] = {
    "allocateLoadBalancerNodePorts": (True,),
    "apiGroup": ("rbac.authorization.k8s.io",),
    "apiVersion": ("v1",),
    "backoffLimit": (6,),
    "completionMode": ("NonIndexed",),
    "completions": (1,),
    "concurrencyPolicy": ("Allow",),
    "defaultMode": (0o644,),
    "dnsPolicy": ("ClusterFirst",),
    "enableServiceLinks": (True,),
    "expirationSeconds": (3600,),
    "externalTrafficPolicy": ("Cluster",),
    "failedJobsHistoryLimit": (1,),
    "failurePolicy": ("Fail",),
    "failureThreshold": (3,),
    "internalTrafficPolicy": ("Cluster",),
    "kind": ("PersistentVolumeClaim",),
    "manualSelector": (False,),
    "matchPolicy": ("Equivalent",),
    "maxSurge": ("25%", 0),
    "maxUnavailable": ("25%", 1),
    "minReplicas": (1,),
    "parallelism": (1,),
    "partition": (0,),
    "periodSeconds": (10,),
    "persistentVolumeReclaimPolicy": ("Retain",),
    "phase": ("Pending",),
    "podManagementPolicy": ("OrderedReady",),
    "podReplacementPolicy": ("TerminatingOrFailed",),
    "port": (443,),
    "preemptionPolicy": ("PreemptLowerPriority",),
    "progressDeadlineSeconds": (600,),
    "protocol": ("TCP",),
    "reclaimPolicy": ("Delete",),
    "reinvocationPolicy": ("Never",),
    "replicas": (1,),
    "restartPolicy": ("Always",),
    "revisionHistoryLimit": (10,),
    "schedulerName": ("default-scheduler",),
    "scheme": ("HTTP",),
    "scope": ("*",),
    "sessionAffinity": ("None",),
    "strategy": ("None",),
    "successThreshold": (1,),
    "successfulJobsHistoryLimit": (3,),
    "suspend": (False,),
    "terminationGracePeriodSeconds": (30,),
    "terminationMessagePath": ("/dev/termination-log",),
    "terminationMessagePolicy": ("File",),
    "timeoutSeconds": (1, 10),
    "type": ("ClusterIP", "Opaque", "RollingUpdate"),
    "volumeBindingMode": ("Immediate",),
    "volumeMode": ("Filesystem",),
    "whenDeleted": ("Retain",),
    "whenScaled": ("Retain",),
}
_EMPTY_BY_DEFAULT = frozenset(
    ["jobTemplate", "metadata", "namespaceSelector", "objectSelector", "podSelector", "resources", "securityContext"]
)
_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{state}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    for state in ("not-ready", "unreachable")
]
_DERIVED = frozenset(
    ["kubernetes.io/metadata.name", "listKind", "singular", "deprecated.daemonset.template.generation"]
)


def is_default(field: Field, root: Field) -> bool:
    *outer, name = field.keys
    if field.live is None or name in _DERIVED:
        return True
    if isinstance(name, int):
        return field.live in _TOLERATIONS
    if "requests" in field.keys and root.live["kind"] == "Pod":
        return bool(field.live == _at(root.live, ["limits" if key == "requests" else key for key in field.keys]))
    if field.keys[:2] == ("metadata", "labels") and root.live["kind"] in ("Job", "ReplicationController"):
        return bool(field.live == _at(root.live, ["spec", "template", *field.keys]))
    if isinstance(field.live, dict):
        # In a NetworkPolicy's peer, an empty selector is a choice.
        if not field.live:
            return name in _EMPTY_BY_DEFAULT and not {"from", "to"} & set(outer)
        return all(is_default(part, root) for part in field.parts())
    return field.live in (_from_siblings(name, _at(root.live, outer)) or _BY_NAME.get(name, ()))


def _at(value: Any, keys: list[str | int]) -> Any:
    for key in keys:
        value = value[key] if isinstance(key, int) else dig(value, key)
    return value


def _from_siblings(name: str, around: dict[str, Any]) -> tuple[Any, ...]:
    if name == "imagePullPolicy":
        image = str(around.get("image")).rpartition("/")[2]
        return ("Always" if image.endswith(":latest") or ":" not in image else "IfNotPresent",)
    if name == "policyTypes":
        return (["Ingress", *["Egress"] * bool(around.get("egress"))],)
    twin = {"targetPort": "port", "serviceAccount": "serviceAccountName"}.get(name)
    return (around.get(twin),) if twin else ()
