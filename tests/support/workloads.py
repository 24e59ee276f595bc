"""Short ways to write the workloads and RBAC objects that tests of the gate need, and to read its results."""

from tests.support.builders import resource

RBAC = "rbac.authorization.k8s.io/v1"


def template(name, image="app:1", container=None, **spec):
    containers = [{"name": "app", "image": image, **(container or {})}]
    return {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **spec}}


def workload(kind, name, namespace, image="app:1", container=None, metadata=None, **spec):
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template(name, image, container), **spec}
    return resource(kind, name, namespace, "apps/v1", metadata, spec=spec)


def deployment(name, namespace, *more, **spec):
    return workload("Deployment", name, namespace, *more, **spec)


def job(name, namespace, image="app:1", metadata=None, **spec):
    spec = {"template": template(name, image, restartPolicy="Never"), "backoffLimit": 0, **spec}
    return resource("Job", name, namespace, "batch/v1", metadata, spec=spec)


def service_for(name, namespace, port=80, **spec):
    return resource(
        "Service", name, namespace, spec={"selector": {"app": name}, "ports": [{"name": "web", "port": port}], **spec}
    )


def deny_all(name, namespace, **spec):
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], **spec}
    return resource("NetworkPolicy", name, namespace, "networking.k8s.io/v1", spec=spec)


def role_binding(name, namespace, role, kind="Role", user="someone"):
    reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": role}
    return resource("RoleBinding", name, namespace, RBAC, roleRef=reference, subjects=[{"kind": "User", "name": user}])


def annotations(*pairs):
    return {"annotations": dict(zip(pairs[::2], pairs[1::2], strict=True))}


def done(result):
    """What was written, in order."""
    return [f"{one['action']} {one['resource']['name']}" for one in result["changes"] if one["written"]]


def found(result):
    return [
        (one["result"], one["rule"], one["path"] or (one["resource"] or {}).get("name")) for one in result["findings"]
    ]


def is_quiet(result):
    return (result["failed"], result["changed"], result["findings"]) == (False, False, [])
