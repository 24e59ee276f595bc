"""Plays the Security Profiles Operator, which cannot run here: its first SPOD, and single steps of a rollout."""

import json

NAMESPACE = MANAGER = "security-profiles-operator"

_TOLERATIONS = [
    {"key": "node-role.kubernetes.io/master", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"},
]


def create_first_spod(lab, version, namespace=NAMESPACE, *, static_webhook=False):
    scheduling, options = (
        {"priorityClassName": "system-node-critical", "tolerations": _TOLERATIONS},
        {"allowedSystemProfiles": ["container"]},
    )
    if version.startswith("1."):
        api_version, spec = (
            "v1",
            {
                "scheduling": scheduling,
                "selinux": {"options": options},
                "enricher": {"logEnricherSource": "Auditd"},
                "webhook": {"staticConfig": static_webhook},
                "security": {},
            },
        )
    else:
        api_version, spec = (
            "v1alpha1",
            {
                **scheduling,
                "selinuxOptions": options,
                **({"staticWebhookConfig": True} if static_webhook else {}),
                **({"logEnricherSource": "auditd"} if version.startswith("0.10") else {}),
            },
        )
    spod = {
        "apiVersion": f"security-profiles-operator.x-k8s.io/{api_version}",
        "kind": "SecurityProfilesOperatorDaemon",
        "metadata": {"name": "spod", "namespace": namespace, "labels": {"app": MANAGER}},
        "spec": {"hostProcVolumePath": "/proc", **spec},
    }
    lab.kubectl("create", f"--field-manager={MANAGER}", "-f-", objects=[spod])


def workload(kind, name, namespace=NAMESPACE, **container):
    template = {
        "metadata": {"labels": {"name": name}},
        "spec": {"containers": [{"name": "a", "image": "a", **container}]},
    }
    spec = {"selector": {"matchLabels": {"name": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def write_status(lab, resource, **status):
    lab.kubectl(
        "patch",
        resource,
        "-n",
        NAMESPACE,
        "--subresource=status",
        "--type=merge",
        "--patch",
        json.dumps({"status": status}),
    )


def report_pods(lab, *, available, updated=3):
    generation = lab.get("daemonset/spod", "-n", NAMESPACE)["metadata"]["generation"]
    counts = {"desiredNumberScheduled": 3, "updatedNumberScheduled": updated, "numberAvailable": available}
    write_status(lab, "daemonset/spod", observedGeneration=generation, numberReady=3, **counts)
