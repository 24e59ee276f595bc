"""What one more cluster costs the playbooks, with the example baseline."""

import json
import shutil

from tests.bench import table
from tests.bench.processes import expect, playbook
from tests.builders import ROOT
from tests.lab.cluster import running_lab

CLUSTERS = [f"cluster-{number}" for number in range(100)]


def plan(folder):
    yield _row(_examples(folder), "plan")


def audit(folder):
    """Every host is a context for the same lab, which has the baseline."""
    root = _examples(folder)
    with running_lab() as lab:
        lab.install_operators()
        [context] = lab.config["contexts"]
        contexts = [{**context, "name": name} for name in CLUSTERS]
        (root / "kubeconfig").write_text(json.dumps({**lab.config, "current-context": "", "contexts": contexts}))
        _run(root, "apply", CLUSTERS[:1])
        yield _row(root, "audit")


def _examples(folder):
    shutil.rmtree(folder / "fleet", ignore_errors=True)
    return shutil.copytree(ROOT / "examples", folder / "fleet", ignore=shutil.ignore_patterns("output"))


def _row(root, name):
    one, every = _run(root, name, CLUSTERS[:1]), _run(root, name, CLUSTERS)
    each = (every.seconds - one.seconds) / (len(CLUSTERS) - 1)
    return table.row(f"`{name}` for {len(CLUSTERS)} clusters", every, "one cluster", one, f"{each:.2f} s for each more")


def _run(root, name, clusters):
    (root / "inventory.yml").write_text(json.dumps({"fleet": {"hosts": dict.fromkeys(clusters)}}))
    # The lab's own namespaces break the example's policies.
    statuses = [2] if name == "audit" else [0]
    cost = playbook(
        root, "-i", "inventory.yml", f"bulwark.k8s.{name}", statuses=statuses, KUBECONFIG=str(root / "kubeconfig")
    )
    results = [json.loads((root / "output" / cluster / f"baseline.{name}.json").read_text()) for cluster in clusters]
    expect(all(result["summary"]["pass"] for result in results), f"{name} checked nothing for some cluster")
    expect(not any(result["summary"]["error"] for result in results), f"{name} gave errors")
    return cost
