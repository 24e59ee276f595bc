"""Short ways to write the objects and policies that tests need."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def resource(kind, name, namespace=None, api_version="v1", metadata=None, **fields):
    placed = {"namespace": namespace} if namespace else {}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **placed, **(metadata or {})}, **fields}


def config_map(name, namespace=None, metadata=None, **data):
    return resource("ConfigMap", name, namespace, metadata=metadata, data=data)


def pod(name, namespace=None, container=None, **spec):
    containers = [{"name": "app", "image": "registry.example.com/app:1", **(container or {})}]
    return resource("Pod", name, namespace, spec={"containers": containers, **spec})


def crd(group, kind, scope="Namespaced", **properties):
    plural = f"{kind.lower()}s"
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}
    spec = {
        "group": group,
        "scope": scope,
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
    }
    return resource("CustomResourceDefinition", f"{plural}.{group}", api_version="apiextensions.k8s.io/v1", spec=spec)


def kubeconfig(lab, user=None, **cluster):
    """The lab's, with another user or more fields of its cluster."""
    (own_cluster,), (own_user,) = lab.config["clusters"], lab.config["users"]
    clusters = [{**own_cluster, "cluster": own_cluster["cluster"] | cluster}]
    return {**lab.config, "clusters": clusters, "users": [{**own_user, "user": user or own_user["user"]}]}


def condition(cond, path, root="current", source=None, **fields):
    """`source` is the `k8s` or `http` of the reference."""
    return {"cond": cond, "dataRef": {"from": root, "path": path, **({root: source} if source else {})}, **fields}


def rule(cond, path, root="current", operations=None, **fields):
    template = {"type": "condition", "condition": condition(cond, path, root, **fields)}
    return {"template": template, **({"targetOperations": operations} if operations else {})}


def policy(*rules, name="test", selectors=()):
    spec = {"validateRules": list(rules), "resourceSelectors": list(selectors)}
    return resource("ClusterValidatePolicy", name, api_version="policy.kcloudlabs.io/v1alpha1", spec=spec)


def waiver(policy_name, *resources, **fields):
    terms = {"reason": "is being replaced", "owner": "platform", "expires": "2999-01-01"}
    return {"policy": policy_name, "resources": list(resources), **terms, **fields}


NO_HOST_NETWORK = policy(
    rule("Equal", "/spec/hostNetwork", value={"boolean": True}, message="hostNetwork is not allowed"),
    name="no-host-network",
)
