"""Plays the Security Profiles Operator's SPOD controller, defects included, and the nodes that run its pods.

It follows the operator's source, and shares no code with the collection.
"""

import json
import ssl
import threading
import time
import uuid
from contextlib import closing, contextmanager
from http.client import HTTPSConnection
from urllib.parse import urlsplit

from tests.lab.spo import MANAGER, NAMESPACE

_DAEMON_SETS = f"/apis/apps/v1/namespaces/{NAMESPACE}/daemonsets"
_GROUPS = ("enricher", "scheduling", "webhook")
_RENAMED = {"enable": "enableSelinux", "typeTag": "selinuxTypeTag"}
_RESOURCES = {
    "requests": {"cpu": "100m", "memory": "64Mi", "ephemeral-storage": "50Mi"},
    "limits": {"memory": "128Mi", "ephemeral-storage": "200Mi"},
}
_ENRICHERS = {
    "enableLogEnricher": "log-enricher",
    "enableBpfRecorder": "bpf-recorder",
    "enableJsonEnricher": "json-enricher",
}
_SWITCHES = {
    "enableAppArmor": "apparmor",
    "enableMemoryOptimization": "mem-optim",
    "enableInsecureMetricsAccess": "insecure-metrics-access",
}
_JSON_OPTIONS = {
    "auditLogIntervalSeconds": "interval-seconds",
    "auditLogMaxAge": "maxage",
    "auditLogMaxSize": "maxsize",
    "auditLogMaxBackups": "maxbackup",
    "auditLogPath": "path",
}


def pod_spec(spod_spec, remembered=None):
    """`remembered` is what the operator keeps in memory until it restarts."""
    remembered = {} if remembered is None else remembered
    spec = {**spod_spec, **{name: value for group in _GROUPS for name, value in spod_spec.get(group, {}).items()}}
    spec |= {_RENAMED.get(name, name): value for name, value in spod_spec.get("selinux", {}).items()}
    enrichers = [name for switch, name in _ENRICHERS.items() if spec.get(switch)]
    arguments = ["daemon", *["--with-selinux=true"] * bool(spec.get("enableSelinux"))]
    arguments += [f"--with-recording={json.dumps(bool(enrichers))}"]
    arguments += [f"--with-{flag}=true" for switch, flag in _SWITCHES.items() if spec.get(switch)]
    remembered["privileged"] = remembered.get("privileged") or bool(spec.get("enableAppArmor"))
    daemon = {
        "name": MANAGER,
        "args": arguments,
        "resources": spec.get("daemonResourceRequirements", _RESOURCES),
        "securityContext": {
            "privileged": remembered["privileged"],
            "seLinuxOptions": {"type": spec.get("selinuxTypeTag", "spc_t")},
        },
    }
    has_own_proc = enrichers and spec.get("hostProcVolumePath", "/proc") != "/proc"
    mounts = {"volumeMounts": [{"name": "host-proc-volume", "mountPath": "/proc"}]} if has_own_proc else {}
    containers = [daemon, *[{"name": "selinuxd"}] * bool(spec.get("enableSelinux"))]
    for name in enrichers:
        remembered[name] = remembered.get(name, {}) | _flags(name, spec)
        flags = [f"--{flag}={value}" for flag, value in remembered[name].items()]
        containers.append({"name": name, "args": [name, *flags], **mounts})
    variables = [{"name": "SPO_VERBOSITY", "value": str(spec.get("verbosity", 0))}]
    variables += [{"name": "SPO_PROFILING", "value": "true"}] * bool(spec.get("enableProfiling"))
    volumes = [{"name": "tmp-volume", "emptyDir": {}}]
    volumes += [{"name": "host-proc-volume", "hostPath": {"path": spec["hostProcVolumePath"]}}] if has_own_proc else []
    pod = {
        "containers": [{**one, "image": MANAGER, "env": variables} for one in containers],
        "volumes": volumes,
        "hostPID": bool(enrichers or spec.get("enableAppArmor")),
        **{name: spec.get(name) for name in ("tolerations", "affinity", "imagePullSecrets", "priorityClassName")},
    }
    # Go leaves empty fields out, so a merge patch never removes one.
    return {name: value for name, value in pod.items() if value}


def _flags(container, spec):
    if container == "log-enricher":
        flags = {
            "enricher-filters-json": spec.get("logEnricherFilters"),
            "enricher-log-source": spec.get("logEnricherSource"),
        }
    else:
        flags = {f"audit-log-{_JSON_OPTIONS[name]}": one for name, one in spec.get("jsonEnricherOptions", {}).items()}
        flags["enricher-filters-json"] = spec.get("jsonEnricherFilters")
    return {flag: value for flag, value in flags.items() if value not in (None, "") and container != "bpf-recorder"}


def _derives(wanted, found):
    """Kubernetes' DeepDerivative, to which the start of a list is as good as all of it."""
    if isinstance(wanted, dict):
        return all(_derives(value, (found or {}).get(name)) for name, value in wanted.items())
    if isinstance(wanted, list):
        return len(wanted) <= len(found or ()) and all(map(_derives, wanted, found or ()))
    return str(wanted) == str(found)


class Controller:
    def __init__(self, lab, version="v1alpha1"):
        self.available = 3
        """How many of the three nodes' pods start."""
        self._lab, self._version, self._remembered = lab, version, {}
        self._tls = ssl.create_default_context(cafile=lab.ca_file)
        group = f"/apis/security-profiles-operator.x-k8s.io/{version}"
        self._spod = f"{group}/namespaces/{NAMESPACE}/securityprofilesoperatordaemons/spod"

    def restart(self):
        self._remembered = {}

    def settle(self):
        for _ in range(3):
            self.reconcile()

    @contextmanager
    def running(self):
        def loop():
            while not stop.wait(0.2):
                self.reconcile()

        stop, thread = threading.Event(), threading.Thread(target=loop)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def reconcile(self):
        spod, found = self._ask("GET", self._spod), self._ask("GET", f"{_DAEMON_SETS}/spod")
        wanted = pod_spec(spod["spec"], self._remembered)
        template = {"metadata": {"labels": {"name": "spod"}}, "spec": wanted}
        if found["kind"] == "Status":
            spec = {"selector": {"matchLabels": {"name": "spod"}}, "template": template}
            body = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "spod"}, "spec": spec}
            self._report(self._ask("POST", _DAEMON_SETS, body), "Creating", "CannotCreateSPOD")
            return
        pod = found["spec"]["template"]["spec"]
        is_current = _derives(wanted, pod) and wanted.get("hostPID") == pod.get("hostPID")
        if not is_current or len(wanted["containers"]) != len(pod["containers"]):
            answer = self._ask("PATCH", f"{_DAEMON_SETS}/spod", {"spec": {"template": template}})
            self._report(answer, "Updating", "CannotUpdateSPOD")
        elif self.available == 3 and spod.get("status", {}).get("state", "").capitalize() != "Running":
            self._set_state("Running")
        counts = {"desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberAvailable": self.available}
        status = {"observedGeneration": found["metadata"]["generation"], **counts}
        self._ask("PATCH", f"{_DAEMON_SETS}/spod/status", {"status": status})

    def _report(self, answer, state, reason):
        """A failure is only an event, and the state stays as it was."""
        if answer["kind"] != "Status":
            self._set_state(state)
            return
        event = {
            "metadata": {"name": f"spod.{uuid.uuid4().hex}"},
            "involvedObject": {"kind": "SecurityProfilesOperatorDaemon", "name": "spod", "namespace": NAMESPACE},
            "type": "Warning",
            "reason": reason,
            "message": answer["message"],
            "lastTimestamp": _now(),
        }
        self._ask("POST", f"/api/v1/namespaces/{NAMESPACE}/events", event)

    def _set_state(self, state):
        is_running = state == "Running"
        ready = {"type": "Ready", "status": str(is_running), "reason": "Available" if is_running else state}
        status = {
            "state": state if self._version == "v1" else state.upper(),
            "conditions": [{**ready, "message": "", "lastTransitionTime": _now()}],
        }
        self._ask("PATCH", f"{self._spod}/status", {"status": status})

    def _ask(self, method, path, body=None):
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._lab.tokens['admin']}", "Content-Type": kind, "User-Agent": MANAGER}
        with closing(HTTPSConnection(urlsplit(self._lab.url).netloc, context=self._tls)) as connection:
            connection.request(method, path, body and json.dumps(body), headers)
            return json.load(connection.getresponse())


def _now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
