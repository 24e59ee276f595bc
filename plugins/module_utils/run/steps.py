"""One cluster's run: render, check the batch, write, wait. Most runs are the one step `run`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..core.data import Object
from ..core.errors import BulwarkError, InputError, refuse
from ..core.findings import Finding, Verdict, own_error
from ..core.objects import Manifest
from ..core.schema import list_of, one_of
from ..task.steps import stored_report
from ..task.task import UNFINISHED, Task, TaskResult
from ..workflows.server.fleet import changed_files, joined_verdict, write_lines
from .batch import Batch
from .component import Component
from .config_sync import ConfigSync
from .context import Run
from .hsts import Hsts
from .machines import Handover
from .server_config import Server
from .spod import Spod

_COMPONENTS = {component.role: component for component in (Spod, ConfigSync, Hsts, Server)}
_THOSE_IN_USE = ["all"]


def perform(task: Task) -> TaskResult:
    run = Run(task)
    handed_on = STEPS[task.params["step"]](run)
    return replace(run.report, private={**handed_on, **({"facts": run.facts} if run.facts else {})})


def _probe(run: Run) -> Object:
    """Before a rollout. Until the cluster's wave has run, it counts as not checked."""
    refuse(problem for name, problem in run.task.params["broken_variables"].items() if name.startswith("bulwark_"))
    run.api.request("GET", "/version")
    _stop(run, "the rollout stopped before it")
    return {"answers": True}


def _render(run: Run) -> Object:
    rendered = _rendered(_components(run))
    return {"rendered": [manifest.body for manifest in rendered]}


def _run(run: Run) -> Object:
    """With machines it is called twice: to give what they are to be inspected for, and with their answers."""
    params, components = run.task.params, _components(run)
    server = next((one for one in components if isinstance(one, Server) and one.machines), None)
    if server and not params["handover"]:
        handover = Handover.create(Path(params["scratch"]), server.delivery())
        _stop(run, "the run stopped while its machines were inspected")
        return {"machines": server.machines, "handover": handover._asdict()}

    batch = Batch(run, _rendered(components), has_components=bool(components))
    if server:
        server.add_inspections(Handover(**params["handover"]).take_answers())
    if run.has_own_objects and run.variables["policy_enforce_action"] and not run.variables["policy_enforce_target"]:
        message = "nothing is enforced in the cluster: policy_enforce_action needs policy_enforce_target"
        run.add(_finding(Finding("warn", "bulwark", "not-enforced", "high", message, waivable=False)))
    if run.mode == "apply" and not run.report.verdict.passed:
        run.add(replace(TaskResult.empty({}), lines=["Refused: nothing was written."]))
        return {}
    applied = batch.perform() if batch.is_needed else None
    if run.mode == "apply" and applied and applied.verdict.passed:
        for component in components:
            component.finish(applied)
    if run.report.verdict.passed and not run.report.verdict.resources:
        run.add(_finding(own_error("nothing-evaluated", "nothing was evaluated: there are no objects")))
    if server and run.mode == "apply" and run.report.verdict.passed:
        run.add(_finding(UNFINISHED))
        run.add(_finding(_may_be_written(server.machines)))
        return {"machines": server.machines, "handover": params["handover"]}
    return {}


def _conclude(run: Run) -> Object:
    """After the writes to the machines, or after a task has failed: add that to what the run has recorded."""
    params = run.task.params
    recorded, run.task.cluster = stored_report(Path(params["dest"]), params["run_id"])
    was_writing = params["handover"] and UNFINISHED in recorded.verdict.findings
    answers = Handover(**params["handover"]).take_answers() if was_writing else []
    if not params["failure"]:
        placeholders = (UNFINISHED, _may_be_written([answer["machine"] for answer in answers]))
        recorded.verdict.findings = [one for one in recorded.verdict.findings if one not in placeholders]
    run.add(recorded)
    if answers:
        verdict, changed = Verdict(findings=joined_verdict(answers).findings), changed_files(answers)
        run.add(TaskResult(verdict, lines=write_lines(changed, passed=verdict.passed, check_mode=run.task.check_mode)))
        run.facts["server_config_changed_hosts"] = list(changed)
    if params["failure"]:
        raise BulwarkError(params["failure"])
    return {}


STEPS: dict[str, Callable[[Run], Object]] = {"run": _run, "probe": _probe, "render": _render, "conclude": _conclude}


def _components(run: Run) -> list[Component]:
    """Those that take part. A variable of any other may be as broken as it likes."""
    params = run.task.params
    broken: dict[str, str] = params["broken_variables"]
    if params["roles"] == _THOSE_IN_USE:
        roles = [
            role
            for role, component in _COMPONENTS.items()
            if component.is_in_use(run.variables, run.mode) or broken.keys() & component.inputs
        ]
    else:
        roles = params["roles"]
        refuse(list_of(one_of(*_COMPONENTS))(roles, "policy_batch_roles"))
    idle = tuple(f"{role}_" for role in _COMPONENTS if role not in roles)
    if problems := [problem for name, problem in broken.items() if not name.startswith(idle)]:
        raise InputError(*problems)
    return [_COMPONENTS[role](run) for role in roles]


def _rendered(components: list[Component]) -> list[Manifest]:
    return [manifest for component in components for manifest in component.render()]


def _stop(run: Run, reason: str) -> None:
    """The result, unless a later step replaces it."""
    run.add(_finding(own_error("not-checked", reason)))


def _may_be_written(machines: list[str]) -> Finding:
    return own_error("not-checked", f"the files on {', '.join(machines)} may be partly written")


def _finding(finding: Finding) -> TaskResult:
    return TaskResult(Verdict(findings=[finding]))
