"""Takes the example fleet through the apply playbook, on one lab for each cluster, and tells what happened."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.lab.binaries import LabError
from tests.lab.cluster import outside_environment, running_lab

CLUSTERS = ("staging", "production")
OUTPUT = Path("examples/output")
LOG = OUTPUT / "demo.log"


def main():
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    print(f"Starting an API server for each of: {', '.join(CLUSTERS)}", flush=True)
    with ExitStack() as stack:
        labs = [stack.enter_context(running_lab(name)) for name in CLUSTERS]
        for lab in labs:
            lab.install_operators()
        env = {**outside_environment(), "KUBECONFIG": os.pathsep.join(str(lab.kubeconfig) for lab in labs)}

        results = apply("1. Apply the baseline", env)
        expect(all(result["passed"] and result["changes"] for result in results), "the baseline was not applied")

        results = apply("2. Apply it again", env)
        expect(all(result["passed"] and not result["changes"] for result in results), "the second run did not settle")

        results = apply("3. Add a bad workload", env, "-e", "policy_manifest_paths=manifests,refused")
        expect(results[0]["summary"]["fail"], "the canary did not refuse the bad workload")
        expect(not any(lab.get("daemonset/sniffer", "-n", "shop") for lab in labs), "the bad workload was written")
    print(f"\nThe labs are stopped. Results and Ansible's own output are in {OUTPUT}/.")


def apply(title, env, *arguments):
    command = ["ansible-playbook", "-i", "examples/inventory.yml", "bulwark.k8s.apply", *arguments]
    print(f"\n{title}\n   $ {shlex.join(command)}", flush=True)
    files = [OUTPUT / cluster / "baseline.apply.json" for cluster in CLUSTERS]
    for file in files:
        file.unlink(missing_ok=True)
    with LOG.open("a") as log:
        subprocess.run(command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    expect(all(file.exists() for file in files), "the playbook did not reach the gate")
    results = [json.loads(file.read_text()) for file in files]
    for cluster, result in zip(CLUSTERS, results, strict=True):
        describe(cluster, result)
    return results


def describe(cluster, result):
    written = [change for change in result.get("changes", []) if change["written"]]
    outcome = "passed" if result["passed"] else "REFUSED" if result["summary"]["fail"] else "skipped"
    print(
        f"   {cluster:<11} {outcome:<8} {len(written)} written, "
        f"{result.get('unchanged', 0)} unchanged, {result['summary']['pass']} checks passed"
    )
    for change in written:
        print(f"      {change['action']} {change['resource']['kind']} {change['resource']['name']}")
    for finding in result["findings"]:
        place = "{file}:{line} ".format(**finding["source"]) if "source" in finding else ""
        print(f"      {finding['result']} {place}{finding['policy']}/{finding['rule']}: {finding['message']}")


def expect(condition, otherwise):
    if not condition:
        raise LabError(f"The demo went wrong: {otherwise}. See {LOG}.")


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(str(error))
