"""The fields that a policy sees although they are empty, since Go always writes them. By the name of their type."""

from __future__ import annotations

from ...base.data import Object

_NODE_INFO = (
    "architecture bootID containerRuntimeVersion kernelVersion kubeProxyVersion kubeletVersion machineID "
    "operatingSystem osImage systemUUID"
)


def _zeros(*names: str) -> Object:
    return dict.fromkeys(names, 0)


ALWAYS_WRITTEN: dict[str, Object] = {
    "apiextensions.v1.CustomResourceDefinitionNames": {"kind": "", "plural": ""},
    "apiextensions.v1.CustomResourceDefinitionStatus": {"acceptedNames": {}, "conditions": None},
    "apiextensions.v1.CustomResourceDefinitionVersion": {"served": False, "storage": False},
    "apps.v1.ControllerRevision": _zeros("revision"),
    "apps.v1.DaemonSetStatus": _zeros(
        "currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"
    ),
    "apps.v1.ReplicaSetStatus": _zeros("replicas"),
    "apps.v1.StatefulSetOrdinals": _zeros("start"),
    "apps.v1.StatefulSetStatus": _zeros("availableReplicas", "replicas"),
    "autoscaling.v1.HorizontalPodAutoscalerSpec": {"targetCPUUtilizationPercentage": 80},
    "autoscaling.v1.HorizontalPodAutoscalerStatus": _zeros("currentReplicas", "desiredReplicas"),
    "autoscaling.v2.HorizontalPodAutoscalerStatus": {"currentMetrics": None, "desiredReplicas": 0},
    "batch.v1.PodFailurePolicy": {"rules": None},
    "core.v1.DaemonEndpoint": _zeros("Port"),
    "core.v1.Event": {
        **dict.fromkeys(["eventTime", "firstTimestamp", "lastTimestamp"]),
        **dict.fromkeys(["reportingComponent", "reportingInstance"], ""),
        "involvedObject": {},
        "source": {},
    },
    "core.v1.EventSeries": {"lastObservedTime": None},
    "core.v1.ISCSIPersistentVolumeSource": _zeros("lun"),
    "core.v1.ISCSIVolumeSource": _zeros("lun"),
    "core.v1.LimitRangeSpec": {"limits": None},
    "core.v1.NodeDaemonEndpoints": {"kubeletEndpoint": {}},
    "core.v1.NodeStatus": {"daemonEndpoints": {}, "nodeInfo": {}},
    "core.v1.NodeSystemInfo": dict.fromkeys(_NODE_INFO.split(), ""),
    "core.v1.PersistentVolumeStatus": {"phase": "Pending"},
    "core.v1.PreferredSchedulingTerm": {"preference": {}},
    "core.v1.ProjectedVolumeSource": {"sources": None},
    "core.v1.ReplicationControllerStatus": _zeros("replicas"),
    "core.v1.Sysctl": {"value": ""},
    "core.v1.TypedLocalObjectReference": {"apiGroup": None},
    "core.v1.TypedObjectReference": {"apiGroup": None},
    "discovery.v1.Endpoint": {"conditions": {}},
    "discovery.v1.EndpointSlice": {"endpoints": None, "ports": None},
    "discovery.v1.ForZone": {"name": ""},
    "events.v1.Event": {
        **dict.fromkeys(["deprecatedFirstTimestamp", "deprecatedLastTimestamp"]),
        "deprecatedSource": {},
        "regarding": {},
    },
    "networking.v1.IngressStatus": {"loadBalancer": {}},
    "policy.v1.PodDisruptionBudgetStatus": _zeros(
        "currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods"
    ),
    "resource.v1.DeviceCapacity": {"value": "0"},
    "resource.v1.DeviceClaim": {"requests": None},
    "resource.v1.ResourceClaimSpec": {"devices": {}},
    "resource.v1.ResourceClaimTemplateSpec": {"metadata": {}, "spec": {}},
    "resource.v1.ResourcePool": _zeros("generation"),
    "resource.v1.ResourceSliceSpec": {"devices": None},
    "scheduling.v1.PriorityClass": _zeros("value"),
    "storage.v1.CSINodeDriver": {"topologyKeys": None},
    "storage.v1.CSINodeSpec": {"drivers": None},
    "storage.v1.TokenRequest": {"audience": ""},
    "storage.v1.VolumeAttachmentStatus": {"attached": False},
}
"""A list that is None here stays empty if it is given so. Every kind's `spec` and `status` are written too."""
