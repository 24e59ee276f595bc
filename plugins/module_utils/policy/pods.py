"""Where each kind of workload keeps its pod."""

from __future__ import annotations

from .paths import FieldPath, Step, Wildcard

_TEMPLATE = ("spec", "template")
POD_ROOTS = ("pod", "container")
CONTAINER_LISTS = ("initContainers", "containers", "ephemeralContainers")

POD_KEYS: dict[tuple[str, str], tuple[str, ...]] = {
    ("", "Pod"): (),
    ("", "PodTemplate"): ("template",),
    ("", "ReplicationController"): _TEMPLATE,
    ("apps", "DaemonSet"): _TEMPLATE,
    ("apps", "Deployment"): _TEMPLATE,
    ("apps", "ReplicaSet"): _TEMPLATE,
    ("apps", "StatefulSet"): _TEMPLATE,
    ("batch", "CronJob"): ("spec", "jobTemplate", *_TEMPLATE),
    ("batch", "Job"): _TEMPLATE,
}

CONTAINERS = FieldPath([Step("spec"), Wildcard(f"{{{','.join(CONTAINER_LISTS)}}}", CONTAINER_LISTS), Wildcard()])
"""From a pod to each of its containers."""
