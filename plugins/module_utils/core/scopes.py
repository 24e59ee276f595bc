"""Which kinds are namespaced, when there is no API server to ask."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .objects import CRD, Manifest, defined_kind, defines_namespaced_kind

# For each group that is listed, every kind that is not listed is namespaced.
_CLUSTER_SCOPED_KINDS = {
    "": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io": (
        "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration "
        "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"
    ),
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "apps": "",
    "authentication.k8s.io": "SelfSubjectReview TokenReview",
    "authorization.k8s.io": "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
    "autoscaling": "",
    "batch": "",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io": "IngressClass IPAddress ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "",
    "policy.kcloudlabs.io": "ClusterOverridePolicy ClusterValidatePolicy",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass DeviceTaintRule ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
}
_CLUSTER_SCOPED = {group: frozenset(kinds.split()) for group, kinds in _CLUSTER_SCOPED_KINDS.items()}


class Scopes:
    """Knows the built-in kinds, and learns custom ones from the CRDs that pass through it."""

    def __init__(self, default_namespace: str) -> None:
        self._default_namespace = default_namespace
        self._learned: dict[tuple[str, str], bool] = {}

    def learn(self, manifests: Iterable[Manifest]) -> Iterator[Manifest]:
        for manifest in manifests:
            if manifest.identity.group_kind == CRD:
                self._learned[defined_kind(manifest.body)] = defines_namespaced_kind(manifest.body)
            yield manifest

    def place(self, manifests: Iterable[Manifest]) -> Iterator[Manifest]:
        """Give each manifest its namespace. One of an unknown kind comes last, as its CRD may still follow."""
        waiting = []
        for manifest in self.learn(manifests):
            group_kind = manifest.identity.group_kind
            if group_kind[0] in _CLUSTER_SCOPED or group_kind in self._learned:
                yield self.place_one(manifest)
            else:
                waiting.append(manifest)
        yield from map(self.place_one, waiting)

    def place_one(self, manifest: Manifest) -> Manifest:
        group, kind = manifest.identity.group_kind
        namespaced = self._learned.get((group, kind), kind not in _CLUSTER_SCOPED.get(group, ()))
        return manifest.placed(namespaced=namespaced, default_namespace=self._default_namespace)
