"""The cases that talk to a lab, beside kubernetes.core."""

import json
from itertools import chain, count

from tests.bench import peers, table
from tests.bench.processes import expect, play, quickest
from tests.bench.workload import NAMESPACES, RULES, application, failures, pod, pods_file, write_yaml
from tests.lab.cluster import running_lab
from tests.support.builders import config_map, resource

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


def apply_set(folder, applications=250):
    """The same batch under two names, one of them in a set."""
    with running_lab() as lab:
        _create_namespaces(lab)

        def contender(name, **options):
            objects = chain.from_iterable(application(index, name) for index in range(applications))
            batch = write_yaml(folder / f"{name}.yaml", objects)
            _gated_apply(folder, lab, batch, **options)
            return lambda: _gated_apply(folder, lab, batch, **options)

        contenders = contender("member", apply_set="bench", prune=True), contender("plain")
        before = _versions(lab)
        ours, plain = quickest(3, *contenders)
        expect(len(before) == 4 * applications and _versions(lab) == before, "an unchanged batch was written")
    ratio, case = ours.seconds / plain.seconds, "500 unchanged objects, with `apply_set` and `prune`"
    yield table.row(case, ours, "without", plain, f"{ratio:.2f} times as long", {"at most 1.2 times": ratio <= 1.2})


def rollback(folder):
    """The last write of each batch fails, as two Services ask for one address."""

    def roll_back(size):
        spec = {"clusterIP": "10.96.0.77", "ports": [{"port": 80}]}
        maps = (config_map(f"map-{index}", "default", key="value") for index in range(size - 1))
        batch = write_yaml(folder / "batch.yaml", [*maps, *(resource("Service", name, spec=spec) for name in "ab")])
        cost = _gated_apply(folder, lab, batch, statuses=(2,), gate=False, on_failure="rollback")
        changes = json.loads((folder / "result.json").read_text())["changes"]
        expect(sum(change["rolled_back"] for change in changes) == size, f"{size} writes were not rolled back")
        return cost

    with running_lab() as lab:
        many, few = quickest(2, lambda: roll_back(1200), lambda: roll_back(120))
    ratio, case = many.seconds / few.seconds, "Writing and rolling back 1,200 objects"
    yield table.row(case, many, "120", few, f"{ratio:.1f} times as long", {"at most 10 times": ratio <= 10})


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


def _gated_apply(folder, lab, batch, statuses=(0,), **options):
    options = {**_POLICIES, "kubeconfig": str(lab.kubeconfig), "resource_paths": [str(batch)], **options}
    return play(folder, {"bulwark.k8s.gated_apply": options}, statuses=statuses)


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
