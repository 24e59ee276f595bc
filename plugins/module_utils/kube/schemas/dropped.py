"""The zero values that the API server does not store.

Go drops a zero unless the field is a pointer, and OpenAPI does not tell which are. Most booleans and numbers are
pointers, and few strings.
"""

from __future__ import annotations

from typing import Any

# Elsewhere absence means something else, as for allowPrivilegeEscalation.
_DROPPED_IF_ZERO = frozenset(
    [
        "chapAuthDiscovery",
        "chapAuthSession",
        "deprecatedCount",
        "generation",
        "globalDefault",
        "healthCheckNodePort",
        "hostIPC",
        "hostNetwork",
        "hostPID",
        "hostPort",
        "initialDelaySeconds",
        "insecureSkipTLSVerify",
        "minReadySeconds",
        "nodePort",
        "paused",
        "publishNotReadyAddresses",
        "readOnly",
        "sslEnabled",
        "stdin",
        "stdinOnce",
        "tty",
        "unschedulable",
        # In a CRD.
        "deprecated",
        "exclusiveMaximum",
        "exclusiveMinimum",
        "nullable",
        "preserveUnknownFields",
        "uniqueItems",
        "x-kubernetes-embedded-resource",
        "x-kubernetes-int-or-string",
    ]
)
_KEPT_IF_EMPTY = frozenset(
    [
        "appProtocol",
        "deprecationWarning",
        "gmsaCredentialSpec",
        "gmsaCredentialSpecName",
        "holderIdentity",
        "ingressClassName",
        "localhostProfile",
        "preferredHolder",
        "runAsUserName",
        "runtimeClassName",
        "storageClassName",
        "volumeAttributesClassName",
    ]
)
_TEXT_MAPS = frozenset(["annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector"])

EXCEPTIONS = {
    "admissionregistration.v1.ServiceReference": ("path",),
    "core.v1.AWSElasticBlockStoreVolumeSource": ("partition",),
    "core.v1.AzureDiskVolumeSource": ("fsType", "readOnly"),
    "core.v1.CSIVolumeSource": ("fsType", "readOnly"),
    "core.v1.Event": ("count",),
    "core.v1.EventSeries": ("count",),
    "core.v1.GCEPersistentDiskVolumeSource": ("partition",),
    "core.v1.PersistentVolumeSpec": ("storageClassName",),
    "core.v1.TypedLocalObjectReference": ("apiGroup",),
    "core.v1.TypedObjectReference": ("apiGroup",),
    "discovery.v1.Endpoint": ("zone",),
    "storage.v1.StorageClass": ("reclaimPolicy",),
}
"""By type, the fields for which the opposite holds of what their name suggests."""
ZERO_IS_UNSET = ("core.v1.Probe", "flowcontrol.v1.FlowSchemaSpec", "flowcontrol.v1.QueuingConfiguration")
"""The types whose defaults also take the place of a 0."""


def is_dropped(name: str, value: Any, *, parent: str = "") -> bool:
    """Whether a field that is given this value is stored as if it had not been given."""
    if value in ("", []):
        return name not in _KEPT_IF_EMPTY and parent not in _TEXT_MAPS
    return value is None or (value == 0 and name in _DROPPED_IF_ZERO)
