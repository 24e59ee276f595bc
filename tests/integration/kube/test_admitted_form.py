"""Without a cluster, a policy sees an object of any built-in kind as the API server would show it."""

import base64
import json
import random
import re
import socket
from copy import deepcopy

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import group_of
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.field_details import value_at
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.schemas.built_in import built_in, lifetimes, named
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.schemas.created import as_created
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.schemas.registry import Schemas
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.policy_kinds import is_never_admitted
from tests.lab.loops import eventually
from tests.lab.service import secure_service
from tests.support.admission import API_VERSION, resource_rule
from tests.support.builders import pod, resource
from tests.support.generated.objects import BUILT_IN, random_value

pytestmark = pytest.mark.thorough

SPACE, MINOR = "admitted-form", 34
ZEROS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": [], "object": {}, "int-or-string": 0}
CHOSEN = {"uid", "creationTimestamp", "managedFields", "lastPhaseTransitionTime", "controller-uid"}
CHOSEN |= {"batch.kubernetes.io/controller-uid", "clusterIP", "clusterIPs", "ipFamilies", "nodePort"}
CHOSEN |= {"healthCheckNodePort"}
"""By the cluster, as are these paths."""
CHOSEN_PATHS = re.compile(r"Job/spec/selector|(APIService|Pod)/status/conditions|Cert\w+/spec/(username|groups|extra)")
NOT_TRIED = {
    # Their feature gates are off.
    "apps.v1.RollingUpdateStatefulSetStrategy": "maxUnavailable",
    "autoscaling.v2.HPAScalingRules": "tolerance",
    "coordination.v1.LeaseSpec": "preferredHolder strategy",
    "core.v1.Container": "restartPolicy restartPolicyRules",
    "core.v1.EnvVarSource": "fileKeyRef",
    "core.v1.Lifecycle": "stopSignal",
    "core.v1.NodeSpec": "configSource",
    "core.v1.TypedObjectReference": "namespace",
    "core.v1.Volume": "image",
    "core.v1.VolumeProjection": "clusterTrustBundle podCertificate",
    "resource.v1.Device": "allNodes allowMultipleAllocations bindingConditions bindingFailureConditions bindsToNode "
    "consumesCounters nodeName nodeSelector taints",
    "resource.v1.DeviceCapacity": "requestPolicy",
    "resource.v1.DeviceClassSpec": "extendedResourceName",
    "resource.v1.ExactDeviceRequest": "capacity",
    "resource.v1.ResourceSliceSpec": "perDeviceNodeSelection sharedCounters",
    "storage.v1.CSIDriverSpec": "nodeAllocatableUpdatePeriodSeconds",
    # One gate is off, and the other field brings a volume with a random name.
    "core.v1.PodSpec": "hostnameOverride automountServiceAccountToken",
    # The server takes any nonsense here, and ignores it.
    "apiextensions.v1.CustomResourceConversion": "webhook",
    "apiextensions.v1.JSONSchemaProps": "items",
    "core.v1.PersistentVolumeClaim": "apiVersion kind status",
    "discovery.v1.Endpoint": "deprecatedTopology",
    "meta.v1.ObjectMeta": "ownerReferences",
}


def signing_request():
    builder = x509.CertificateSigningRequestBuilder(x509.Name([]))
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    encoded = base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()
    return {"request": encoded, "signerName": "example.com/a", "usages": ["client auth"]}


def profiled(name, profile, **spec):
    annotations = {"container.apparmor.security.beta.kubernetes.io/app": profile}
    return pod(name, **spec) | {"metadata": {"name": name, "annotations": annotations}}


ABOUT = {"kind": "Pod", "name": "a", "namespace": SPACE}
EVENT = {"eventTime": "2030-01-01T00:00:00.000000Z", "reportingController": "a", "reportingInstance": "a"}
EVENT |= {"action": "a", "reason": "a", "type": "Normal", "regarding": ABOUT}
SLICE = {"driver": "a.example.com", "nodeName": "a", "pool": {"name": "a", "resourceSliceCount": 1}}
SCALING = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}, "maxReplicas": 2}
TERM = {"topologyKey": "a", "labelSelector": {}, "matchLabelKeys": ["a", "absent"], "mismatchLabelKeys": ["b"]}
SPREAD = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "topologyKey": "a", "labelSelector": {}}
AFFINITY = {
    "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [TERM]},
    "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": TERM}]},
}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
REQUESTS = {"resources": {"requests": {"cpu": "250m", "memory": "512Mi"}}}
INIT = [
    {"name": "a", "image": "a", "restartPolicy": "Always", **REQUESTS},
    {"name": "b", "image": "b", "resources": {"requests": {"cpu": 2}}},
]
SAMPLES = [
    *BUILT_IN,
    *(profiled("profiled", profile) for profile in ("unconfined", "runtime/default", "localhost/a", "")),
    profiled("as-its-pod", "unconfined", securityContext={"appArmorProfile": {"type": "Unconfined"}}),
    pod("gated", schedulingGates=[{"name": "a"}]) | {"status": {"phase": "Running"}},
    pod("critical", priorityClassName="system-node-critical"),
    pod("pod-level", None, {"resources": {"requests": {"cpu": "1"}}}, resources={"limits": {"cpu": 2, "memory": 2}}),
    pod("sidecars", None, REQUESTS, initContainers=INIT, resources={"limits": {"cpu": 9, "memory": "9Gi"}}),
    pod("guaranteed", resources={"limits": {"cpu": 2, "memory": 2}}),
    pod("placed", affinity=AFFINITY, topologySpreadConstraints=[SPREAD | {"matchLabelKeys": ["a"]}])
    | {"metadata": {"name": "placed", "labels": {"a": "1", "b": "2"}}},
    *(
        resource("PersistentVolumeClaim", "a", spec=CLAIM | {field: {"name": "b", **source}})
        for field in ("dataSource", "dataSourceRef")
        for source in ({"kind": "PersistentVolumeClaim"}, {"apiGroup": "example.com", "kind": "Backup"})
    ),
    resource("Binding", "a", target={"name": "a"}),
    resource("Event", "a", involvedObject=ABOUT),
    resource("Event", "a", None, "events.k8s.io/v1", **EVENT),
    resource("ControllerRevision", "a", None, "apps/v1", revision=1, data={"a": "b"}),
    resource("CertificateSigningRequest", "a", None, "certificates.k8s.io/v1", spec=signing_request()),
    resource("HorizontalPodAutoscaler", "a", None, "autoscaling/v1", spec=SCALING),
    resource("IPAddress", "10.1.0.1", None, "networking.k8s.io/v1", spec={"parentRef": {"resource": "a", "name": "a"}}),
    resource("ServiceCIDR", "a", None, "networking.k8s.io/v1", spec={"cidrs": ["10.1.0.0/24"]}),
    resource("ResourceSlice", "a", None, "resource.k8s.io/v1", spec=SLICE | {"devices": [{"name": "a"}]}),
]


class Admission:
    """Dry-runs objects, and is the validating webhook to which the server shows them."""

    def __init__(self, send, service, served):
        self._send, self._asked, self.served = send, service.asked, served
        service.routes["*"] = self._allow

    def _allow(self, handler):
        """It keeps the connection, since a handshake costs more than all the rest."""
        handler.protocol_version, handler.close_connection = "HTTP/1.1", False
        handler.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        review = json.loads(handler.body)
        handler.reply(review | {"response": {"uid": review.pop("request")["uid"], "allowed": True}})

    def placed(self, body):
        metadata = body["metadata"] | {"namespace": SPACE}
        if not self.served[body["apiVersion"], body["kind"]]["namespaced"]:
            del metadata["namespace"]
        return deepcopy(body | {"metadata": metadata})

    def shown(self, body):
        """None if the server refuses it. No webhook is asked about admission's own kinds."""
        self._asked.clear()
        status, answer = self._send("CREATE", body, dry_run=True)
        if self._asked:
            return json.loads(self._asked[-1].body)["request"]["object"]
        return answer if status == 201 and body["apiVersion"] == API_VERSION else None


@pytest.fixture(scope="module")
def admission(lab_with_controllers, tmp_path_factory):
    lab, folder, served = lab_with_controllers, tmp_path_factory.mktemp("webhook"), {}
    for version in set(lab.kubectl("api-versions").split()) & {version for version, _ in lifetimes()}:
        listed = json.loads(lab.kubectl("get", "--raw", f"/{'apis' if '/' in version else 'api'}/{version}"))
        for one in listed["resources"]:
            if "create" in one["verbs"] and "/" not in one["name"]:
                served[version, one["kind"]] = one
    lab.create_many([resource("Namespace", SPACE)])
    accounts = [
        resource("ServiceAccount", name, SPACE, automountServiceAccountToken=False) for name in ("a", "default")
    ]
    lab.kubectl("apply", "--server-side", "-f-", objects=accounts)
    with secure_service(folder) as service, lab.session() as send:
        authority = base64.b64encode((folder / "service.pem").read_bytes()).decode()
        webhook = {
            "name": "shown.example.com",
            "clientConfig": {"url": service.url, "caBundle": authority},
            "rules": [resource_rule("*", group="*", apiVersions=["*"], operations=["CREATE"])],
            "matchConditions": [{"name": "dry-run", "expression": "request.dryRun"}],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        configuration = resource("ValidatingWebhookConfiguration", SPACE, None, API_VERSION, webhooks=[webhook])
        admission = Admission(send, service, served)
        lab.create_many([configuration])
        eventually(lambda: admission.shown(pod("a", SPACE)))
        yield admission
        send("DELETE", configuration)
        # While the server still calls the webhook, other tests' dry runs would fail without it.
        eventually(lambda: not admission.shown(pod("a", SPACE)))


def structs(value, schema, keys=()):
    """The place and the type of each."""
    if schema and isinstance(value, dict | list) and keys[:1] not in [("metadata",), ("status",)]:
        if schema.fields:
            yield keys, schema
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from structs(entry, schema.child(key) if isinstance(value, dict) else schema.values, (*keys, key))


def with_field(body, keys, name, value):
    body = deepcopy(body)
    value_at(body, keys).pop(name, None)
    value_at(body, keys).update({} if value is None else {name: value})
    return body


def variants(admission, sample, tried):
    """The sample, the least of it that the server takes, and each field of each type absent, zero and set."""
    schema, draw = built_in((sample["apiVersion"], sample["kind"]), MINOR), random.Random(1)
    waiting, least = [sample], sample
    assert admission.shown(sample), sample
    for keys, _ in reversed(list(structs(sample, schema))):
        for name in sorted(value_at(sample, keys).keys() - {"apiVersion", "kind", "metadata"}):
            less = with_field(least, keys, name, None)
            least = less if admission.shown(less) else least
    yield from ((body, admission.shown(body)) for body in (sample, least))
    while waiting:
        body = waiting.pop()
        for keys, struct in structs(body, schema):
            for name, field in struct.fields.items():
                if (struct, name) in tried or (not keys and name in ("apiVersion", "kind", "metadata", "status")):
                    continue
                tried.add((struct, name))
                values = [None, ZEROS.get(field.type), *(random_value(field, draw, 3) for _ in range(3))]
                for value in {json.dumps(one): one for one in values}.values():
                    changed = with_field(body, keys, name, value)
                    if changed != body and (shown := admission.shown(changed)):
                        waiting.append(changed)
                        yield changed, shown


def differences(ours, theirs, path):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in (ours.keys() | theirs.keys()) - CHOSEN:
            yield from differences(ours.get(key, "absent"), theirs.get(key, "absent"), f"{path}/{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for pair in zip(ours, theirs, strict=True):
            yield from differences(*pair, f"{path}/*")
    elif ours != theirs and not CHOSEN_PATHS.match(path):
        yield f"{path}: {ours!r} here, {theirs!r} there"


def test_every_kind_that_a_policy_can_see_has_a_sample(admission):
    seen = {(version, kind) for version, kind in admission.served if not is_never_admitted(group_of(version), kind)}
    assert seen - {(body["apiVersion"], body["kind"]) for body in SAMPLES} == set()


def test_an_object_has_the_form_that_the_server_shows_to_admission(admission):
    tried = {(named(struct, MINOR), name) for struct, names in NOT_TRIED.items() for name in names.split()}
    found, count = set(), 0
    for sample in map(admission.placed, SAMPLES):
        for body, shown in variants(admission, sample, tried):
            count += 1
            found.update(differences(as_created(body, Schemas()), shown, body["kind"]))
    assert sorted(found) == []
    assert count > 1000
