"""The cases with rules in CEL."""

from tests.bench import table
from tests.bench.offline import beside_conftest, evaluate_files
from tests.bench.processes import expect, quickest
from tests.bench.workload import failures, write_yaml
from tests.support.builders import ROOT
from tests.support.generated.cluster import crowded_cluster


def rules_10k(folder):
    ours, peer = beside_conftest(folder, 10_000, runs=2, rules="workloads-cel.yaml")
    yield table.against_peer("10,000 pods, 20 rules in CEL", ours, "conftest", peer, speed=3, memory_share=0.2)


def cluster_hygiene(folder):
    def evaluate(count):
        objects = write_yaml(folder / f"cluster-{count}.yaml", crowded_cluster(count))
        cost = evaluate_files(folder, objects, ROOT / "packs/cluster-hygiene.yaml")
        found.append(failures(folder / "result.json").total())
        return cost

    found = []
    base, cost = quickest(1, lambda: evaluate(500), lambda: evaluate(5_000))
    expect(found[0] and found[1] == 10 * found[0], "ten times the objects did not give ten times the findings")
    times = cost.seconds / base.seconds
    targets = {"at most 11 times the time": times <= 11}
    yield table.row(
        "`cluster-hygiene`, 5,000 objects", cost, "500 objects", base, f"{times:.1f} times the time", targets
    )
