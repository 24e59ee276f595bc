"""Plays AWX's part for the example project: it syncs the inventory, and runs the jobs through ansible-runner."""

import json
import os
import shutil
import signal
import subprocess
from collections import defaultdict
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import yaml

from tests.support.builders import ROOT

EXAMPLE = ROOT / "examples/awx"


def controller(name):
    return yaml.safe_load((EXAMPLE / "controller" / f"{name}.yml").read_text().replace("!unsafe", ""))


TEMPLATES = {template["name"]: template for template in controller("job_templates")}


class _UnsafeDumper(yaml.SafeDumper):
    pass


_UnsafeDumper.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


def as_extra_vars(variables):
    """Every string and key is `!unsafe`, which ansible-core 2.19 retypes."""
    return yaml.dump(variables, Dumper=_UnsafeDumper)


class Job(NamedTuple):
    status: str
    artifacts: dict
    events: list[str]
    """The output of each."""

    @property
    def output(self):
        return "\n".join(self.events).replace("\r", "")


class Awx:
    """`git` is the project, which a test may change between two jobs."""

    def __init__(self, folder, environment, kubeconfig):
        self.git, self.jobs = folder / "git", folder / "jobs"
        shutil.copytree(EXAMPLE, self.git)
        self._environment, self._kubeconfig, self._ids = environment, kubeconfig, count(1)
        self.vault = {}
        """The environment of a Vault credential, for the syncs and the jobs."""
        self._groups, self._hosts, self._of_all = {}, {}, {}

    def sync(self, source="inventory.yml"):
        """The variables of `all` are merged with those of earlier syncs, and all the others are replaced."""
        credential = self.git.with_name("credential-of-the-sync")
        credential.write_text(self._kubeconfig)
        environment = self._environment | self.vault | {"INVENTORY_UPDATE_ID": "1"} | _injected(credential)
        command = ["ansible-inventory", "--list", "--export", "-i", source]
        done = subprocess.run(command, cwd=self.git, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        credential.unlink()
        self._groups = json.loads(done.stdout)
        variables = self._groups.pop("_meta")["hostvars"]
        self._of_all |= self._groups.pop("all").get("vars", {})
        hosts = {host for group in self._groups.values() for host in group.get("hosts", ())}
        self._hosts = {host: variables.get(host, {}) for host in sorted(hosts)}

    def workflow(self, name, *, approve=lambda: True, **answers):
        """The jobs by their nodes. Each node gets the artifacts of all those before it."""
        workflow = next(one for one in controller("workflows") if one["name"] == name)
        questions = controller("surveys")[workflow["survey"]]["spec"]
        answers = {one["variable"]: one["default"] for one in questions if "default" in one} | answers
        own = {"awx_workflow_job_id": next(self._ids), "awx_workflow_job_name": name}
        nodes = {node["identifier"]: node for node in workflow["nodes"]}
        jobs, artifacts, node = {}, {}, workflow["nodes"][0]
        while node:
            if "approval" in node:
                job = Job("successful" if approve() else "failed", {}, [])
            else:
                job = self.launch(node["template"], artifacts | answers | own)
            jobs[node["identifier"]], artifacts = job, artifacts | job.artifacts
            following = node.get("always") or (node.get("success") if job.status == "successful" else None)
            node = nodes[following[0]] if following else None
        return jobs

    def launch(self, name, variables):
        """Slices get the hosts in turn, run as a workflow of their own, and have their artifacts merged."""
        hosts = list(self._hosts)
        slices = min(TEMPLATES[name].get("job_slice_count", 1), len(hosts))
        if slices <= 1:
            return self.job(name, variables)
        variables = variables | {"awx_workflow_job_id": next(self._ids), "awx_workflow_job_name": name}
        jobs = [self.job(name, variables, hosts[index::slices]) for index in range(slices)]
        return Job(
            "successful" if {job.status for job in jobs} == {"successful"} else "failed",
            {key: value for job in jobs for key, value in job.artifacts.items()},
            [event for job in jobs for event in job.events],
        )

    def job(self, name, variables, hosts=None, *, cancel_at=None):
        """It is cancelled once its output has the text `cancel_at`. The last event that has artifacts gives them."""
        folder = self.jobs / str(number := next(self._ids))
        own = {"awx_job_id": number, "awx_inventory_id": 1, "awx_job_template_name": name}
        environment = self._prepare(folder, TEMPLATES[name], variables | own, self._hosts if hosts is None else hosts)
        check = ["--cmdline=--check"] if TEMPLATES[name].get("job_type") == "check" else []
        command = ["ansible-runner", "run", folder, "--json", "-p", TEMPLATES[name]["playbook"], *check]
        artifacts, events = {}, []
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as runner:
            for event in (json.loads(line) for line in runner.stdout if line.startswith(b'{"')):
                artifacts = event.get("event_data", {}).get("artifact_data") or artifacts
                events.append(event["stdout"])
                if cancel_at and cancel_at in event["stdout"]:
                    _kill_with_descendants(runner.pid)
                    break
        shutil.rmtree(folder)
        print("\n".join(events))
        status = {0: "successful", -signal.SIGKILL: "canceled"}.get(runner.returncode, "failed")
        return Job(status, artifacts, events)

    def _prepare(self, folder, template, variables, hosts):
        groups = {
            name: group | {"hosts": [host for host in hosts if host in group.get("hosts", ())]}
            for name, group in self._groups.items()
        }
        inventory = groups | {
            "all": {"children": list(groups), "vars": self._of_all},
            "_meta": {"hostvars": {host: self._hosts[host] for host in hosts}},
        }
        shutil.copytree(self.git, folder / "project", symlinks=True)
        files = {
            "inventory/hosts": f"#!/usr/bin/env python3\nprint({json.dumps(inventory)!r})\n",
            "env/extravars": as_extra_vars(template.get("extra_vars", {}) | variables),
            "env/credential": self._kubeconfig,
        }
        for file, text in files.items():
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text)
        (folder / "inventory/hosts").chmod(0o700)
        return (
            self._environment | self.vault | (_injected(folder / "env/credential") if template.get("connects") else {})
        )


def _injected(file):
    return dict.fromkeys(controller("credential_type")["injectors"]["env"], str(file))


def _kill_with_descendants(pid):
    """As when a container is killed: no process gets to clean up."""
    children = defaultdict(list)
    for line in subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True).splitlines():
        child, parent = map(int, line.split())
        children[parent].append(child)
    family = [pid]
    for member in family:
        family += children[member]
    for sent in (signal.SIGSTOP, signal.SIGKILL):
        for member in family:
            with suppress(ProcessLookupError):
                os.kill(member, sent)
