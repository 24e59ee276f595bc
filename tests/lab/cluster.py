"""A throwaway cluster: a real etcd and kube-apiserver on loopback, with no nodes, controllers or operators."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.lab.binaries import LabError, search_path

UPSTREAM = Path(os.environ["BULWARK_UPSTREAM"]) if os.environ.get("BULWARK_UPSTREAM") else None

_OPERATOR_NAMESPACES = ("security-profiles-operator", "config-management-system")


class Lab:
    def __init__(self, name, url, folder, ca_file, tokens, pids):
        self.url, self.folder, self.ca_file, self.tokens, self.pids = url, Path(folder), ca_file, tokens, pids
        self.kubeconfig = self.folder / "kubeconfig"
        self.config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": name, "cluster": {"server": url, "certificate-authority": ca_file}}],
            "users": [{"name": name, "user": {"token": tokens["admin"]}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        }
        self.kubeconfig.write_text(json.dumps(self.config))
        self.env = {"PATH": search_path(), "KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": f"{folder}/cache"}

    def kubectl(self, *arguments, objects=()):
        done = subprocess.run(
            ["kubectl", *map(str, arguments)],
            input="\n".join(map(json.dumps, objects)),
            env={**os.environ, **self.env},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise LabError(done.stderr)
        return done.stdout

    def get(self, *arguments):
        """What `kubectl get` shows, or None if the object does not exist."""
        return json.loads(self.kubectl("get", *arguments, "--ignore-not-found", "--output=json") or "null")

    def install_crds(self, path):
        self.kubectl("apply", "--server-side", "--filename", path)
        self.kubectl("wait", "--for=condition=Established", "--filename", path)

    def install_operators(self):
        """Stand in for installing the operators: their CRDs and namespaces, and nothing that runs."""
        self.install_crds(UPSTREAM / "crds" / "spo-0.10.1" if UPSTREAM else Path(__file__).with_name("crds"))
        for namespace in _OPERATOR_NAMESPACES:
            self.kubectl("create", "namespace", namespace)


@contextmanager
def running_lab(name="lab"):
    """Start a cluster whose kubeconfig context is `name`."""
    with subprocess.Popen(
        [sys.executable, "-I", str(Path(__file__).with_name("keeper.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PATH": search_path()},
        # Out of reach of a signal to our process group, so that it can still clean up.
        start_new_session=True,
    ) as keeper:
        ready = keeper.stdout.readline()
        if not ready:
            raise LabError("The lab did not start; its logs are above.")
        yield Lab(name, **json.loads(ready))


def outside_environment():
    """The environment without the variables that could send a task to a real cluster."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("K8S_AUTH_", "KUBE"))}
