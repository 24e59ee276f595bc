"""The objects that the pack cluster-hygiene compares with each other."""

from tests.support.admission import deployment
from tests.support.builders import resource


def ingress(name, namespace, *hosts):
    return resource(
        "Ingress", name, namespace, "networking.k8s.io/v1", spec={"rules": [{"host": one} for one in hosts]}
    )


def budget(name, namespace, **selector):
    return resource(
        "PodDisruptionBudget", name, namespace, "policy/v1", spec={"selector": selector, "maxUnavailable": 1}
    )


def crowded_cluster(count):
    """The worst case: one namespace has most objects, and labels and hosts repeat. Four in ten objects fail."""
    for index in range(count // 10):
        labels = {"part-of": "shop", "app": f"app-{index}"}
        yield deployment(f"covered-{index}", "shop", 2, labels)
        yield budget(f"covered-{index}", "shop", matchLabels=labels)
        yield deployment(f"bare-{index}", "shop", 2, labels | {"app": f"bare-{index}"})
        yield budget(f"idle-{index}", "shop", matchLabels=labels | {"app": f"idle-{index}"})
        yield ingress(f"own-{index}", "shop", "shop.example.com", f"{index}.example.com")
        yield ingress(f"shared-{index}", "shop", "shared.example.com")
        yield ingress(f"shared-{index}", f"team-{index}", "shared.example.com")
        yield resource("Namespace", f"team-{index}")
        yield resource("NetworkPolicy", "deny", f"team-{index}", "networking.k8s.io/v1", spec={"podSelector": {}})
        yield resource("Namespace", f"open-{index}")
