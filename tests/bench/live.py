"""The cases that talk to a lab, beside kubernetes.core."""

import json
from itertools import chain, count

from tests.bench import peers, table
from tests.bench.processes import expect, play, quickest
from tests.bench.workload import NAMESPACES, RULES, application, failures, pod, pods_file, write_yaml
from tests.builders import resource
from tests.lab.cluster import running_lab

_POLICIES = {"policy_paths": [str(RULES / "workloads.yaml")], "dest": "result.json"}


def apply(folder, applications=250):
    """Each contender writes a batch of its own, and then applies that batch again."""
    with running_lab() as lab:
        _create_namespaces(lab)
        numbers, batches = count(), {}

        def write_new(contender):
            name = f"batch{next(numbers)}"
            objects = chain.from_iterable(application(index, name) for index in range(applications))
            batches[contender] = write_yaml(folder / f"{name}.yaml", objects)
            return write(contender, changes=2 * applications)

        def write(contender, changes=0):
            before = _versions(lab)
            cost = contender(folder, lab, batches[contender])
            expect(len(_versions(lab) - before) == changes, f"{contender.__name__} did not change {changes} objects")
            return cost

        new = quickest(2, lambda: write_new(_gated_apply), lambda: write_new(_k8s))
        unchanged = quickest(2, lambda: write(_gated_apply), lambda: write(_k8s))
    for case, (ours, peer), speed in (("unchanged", unchanged, 2), ("new", new, 1.3)):
        yield table.against_peer(f"`gated_apply` of 500 {case} objects", ours, "`k8s`", peer, speed=speed)


def audit(folder, pods=10_000):
    with running_lab() as lab:
        _create_namespaces(lab)
        lab.create_many(map(pod, range(pods)))
        connection = {"kubeconfig": str(lab.kubeconfig)}
        ours = play(folder, {"bulwark.k8s.policy_audit": {**_POLICIES, **connection, "fail_on": "never"}})
        fetch = {
            "kubernetes.core.k8s_info": {**connection, "kind": "Pod"},
            "register": "fetched",
            "failed_when": f"fetched.resources | length != {pods}",
        }
        peer = play(folder, fetch, collections=peers.kubernetes_core(), TMPDIR=str(folder))
    audited = failures(folder / "result.json")
    expect(json.loads((folder / "result.json").read_text())["summary"]["resources"] == pods, "the audit missed pods")
    offline = {**_POLICIES, "resource_paths": [str(pods_file(folder, pods))], "fail_on": "never"}
    play(folder, {"bulwark.k8s.policy_evaluate": offline})
    expect(audited and audited == failures(folder / "result.json"), "the audit and the files give other verdicts")
    case = "`policy_audit` of 10,000 pods, 20 rules"
    yield table.against_peer(case, ours, "`k8s_info`", peer, speed=8, memory_share=0.2)


def _gated_apply(folder, lab, batch):
    options = {**_POLICIES, "kubeconfig": str(lab.kubeconfig), "resource_paths": [str(batch)]}
    return play(folder, {"bulwark.k8s.gated_apply": options})


def _k8s(folder, lab, batch):
    server_side = {"apply": True, "server_side_apply": {"field_manager": "peer"}}
    task = {"kubernetes.core.k8s": {"kubeconfig": str(lab.kubeconfig), "src": str(batch), **server_side}}
    # It keeps what it has discovered in the temporary folder.
    return play(folder, task, collections=peers.kubernetes_core(), TMPDIR=str(folder))


def _create_namespaces(lab):
    lab.create_many(resource("Namespace", name) for name in NAMESPACES)


def _versions(lab):
    items = lab.get("configmaps,deployments", "--all-namespaces", "--selector=app=web") or {"items": []}
    return {(item["metadata"]["uid"], item["metadata"]["resourceVersion"]) for item in items["items"]}
