"""Short ways to write ValidatingAdmissionPolicies, their bindings, and rules with `cel`."""

from tests.support.builders import policy, resource

API_VERSION = "admissionregistration.k8s.io/v1"


def resource_rule(*resources, group="", operations=("CREATE", "UPDATE"), **fields):
    return {
        "apiGroups": [group],
        "apiVersions": ["v1"],
        "resources": list(resources),
        "operations": list(operations),
        **fields,
    }


def native(*validations, name="native", on=None, constraints=None, **spec):
    """A validation may be only its expression."""
    match = {"resourceRules": [on or resource_rule("pods")], **(constraints or {})}
    listed = [{"expression": one} if isinstance(one, str) else one for one in validations]
    spec = {"matchConstraints": match, "validations": listed, **spec}
    return resource("ValidatingAdmissionPolicy", name, api_version=API_VERSION, spec=spec)


def binding(policy_name="native", *actions, name=None, **spec):
    spec = {"policyName": policy_name, "validationActions": list(actions or ["Deny"]), **spec}
    return resource(
        "ValidatingAdmissionPolicyBinding", name or f"{policy_name}-binding", api_version=API_VERSION, spec=spec
    )


def kyverno(*validations, **spec):
    return native(*validations, name="kyverno", **spec) | {
        "apiVersion": "policies.kyverno.io/v1",
        "kind": "ValidatingPolicy",
    }


def named(**expressions):
    return [{"name": name, "expression": expression} for name, expression in expressions.items()]


def cel_policy(expression, selectors=(), name="test", rule=None, **fields):
    return policy(
        {"name": "rule", "cel": {"expression": expression, **fields}, **(rule or {})}, name=name, selectors=selectors
    )


def deployment(name, namespace=None, replicas=1, labels=None, metadata=None, **pod_spec):
    labels = labels or {"app": name}
    containers = [{"name": "app", "image": "registry.example.com/app:1"}]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers, **pod_spec}}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return resource("Deployment", name, namespace, "apps/v1", metadata, spec=spec)
