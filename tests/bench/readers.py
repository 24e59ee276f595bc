"""Times ways to read 10,000 two-container pods, as ratios to PyYAML's C loader in the same run."""

import json
import tempfile
import time
from collections import deque
from pathlib import Path

import ryml
import yaml

from ansible_collections.bulwark.k8s.plugins.module_utils.core.manifests.reader import read_manifests
from ansible_collections.bulwark.k8s.plugins.module_utils.core.manifests.yaml_full import parse_full

PODS = 10_000
RUNS = 3


def container(name, index):
    return {
        "name": name,
        "image": f"registry.example.com/shop/{name}:1.{index % 50}.0",
        "ports": [{"containerPort": 8080, "protocol": "TCP"}],
        "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "SHARD", "value": str(index)}],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"cpu": "500m", "memory": "256Mi"}},
        "securityContext": {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }


def pod(index):
    metadata = {"name": f"web-{index}", "namespace": f"team-{index % 40}", "labels": {"app": "web", "tier": "front"}}
    spec = {"containers": [container("app", index), container("proxy", index)]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def seconds(read):
    start = time.perf_counter()
    deque(read(), maxlen=0)
    return time.perf_counter() - start


def main():
    pods = [pod(index) for index in range(PODS)]
    text = yaml.dump_all(pods, Dumper=yaml.CSafeDumper)
    texts = text.split("---\n")
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        Path(file.name).write_text(text)
        readers = {
            "PyYAML CSafeLoader": lambda: yaml.load_all(text, yaml.CSafeLoader),
            "rapidyaml alone": lambda: (json.loads(ryml.emit_json(ryml.parse_in_arena(one.encode()))) for one in texts),
            "bulwark.k8s, libyaml only": lambda: (parse_full(one, 1).value for one in texts),
            "bulwark.k8s": lambda: (manifest.body for manifest in read_manifests(paths=[file.name])),
        }
        for name, read in readers.items():
            if list(read()) != pods:
                raise SystemExit(f"{name} read something else")
        del pods
        best = {name: min(seconds(read) for _ in range(RUNS)) for name, read in readers.items()}
    print(f"{PODS:,} pods, {len(text) / 1e6:.1f} MB, best of {RUNS}")
    for name, taken in best.items():
        print(f"{name:<28}{taken:6.2f} s {best['PyYAML CSafeLoader'] / taken:6.1f}x")


if __name__ == "__main__":
    main()
