"""Checks what is live against policy and against the baseline. It only reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..apply.baseline import Baseline
from ..apply.batch import prepare
from ..apply.enforcement.install_target import InstallTarget
from ..apply.options import WriteOptions
from ..base.data import Object, dig
from ..base.errors import InputError
from ..base.findings import Verdict, own_error
from ..base.lines import abridged
from ..base.objects import Manifest
from ..base.options import Options, named, option
from ..base.outcome import Outcome
from ..base.validation import list_of, then, word
from ..cluster.finder import Finder
from ..cluster.store import NAMESPACE_NAME
from ..components.component import Component, objects_of
from ..components.special_kinds import SPECIAL_CHANGES
from ..components.spod.chain.live.audit import ChainAudit
from ..components.spod.component import Spod
from ..policy.loader import NO_POLICY
from ..policy.model import Policy
from ..policy.policy_kinds import API_VERSION, KIND
from ..policy.request import EvaluationContext
from ..policy.sweep.live_objects import sweep
from ..policy.sweep.live_reader import Reader
from ..policy.sweep.progress import Progress
from ..policy.sweep.scope import is_audited
from ..report.fleet import is_not_checked
from ..run.baseline_options import BaselineOptions
from ..run.caller import Caller
from ..run.run import Run
from ..waivers.register import POLICY_CHECKS
from .compile import compile_for, enforcers_of

_NAMES_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class AuditOptions(BaselineOptions):
    namespaces: Sequence[str] = option(
        (),
        "Audit only these Namespaces and what is in them. Other cluster-scoped kinds are then left out.",
        "One that does not exist is an C(error).",
        variable="policy_audit_namespaces",
        in_roles={"description": "In an audit they take the place of C(hsts_namespaces)."},
    )
    installed_policies: bool = option(
        False,
        "Whether an audit also runs the ClusterValidatePolicy objects that are in the cluster.",
        "A policy that is given takes the place of an installed one of the same name.",
        variable="policy_audit_installed",
    )
    admission_policies: bool = option(
        False,
        "Whether an audit also runs the cluster's ValidatingAdmissionPolicies, with their bindings and params.",
        "That shows which of the objects that are already there the cluster would refuse.",
        variable="policy_audit_admission_policies",
        since="0.2.0",
    )
    cluster_policies: bool = option(
        False,
        "Whether an audit also runs all of the cluster's own policies: its ValidatingAdmissionPolicies, Gatekeeper's "
        "Constraints, Kyverno's policies and its ClusterValidatePolicy objects.",
        "An engine that the cluster does not have is passed over.",
        variable="policy_audit_cluster_policies",
        since="0.3.0",
    )
    compare_baseline: bool = option(
        True,
        "Whether an audit also reports the baseline's objects and installed policies that are missing or differ.",
        variable="policy_audit_baseline",
        in_modules=False,
    )

    def problems(self) -> Iterator[str]:
        return list_of(then(word, NAMESPACE_NAME))(list(self.namespaces), named("namespaces"))

    @property
    def runs_live_policies(self) -> bool:
        return self.installed_policies or self.admission_policies or self.cluster_policies

    @property
    def needs_policy(self) -> bool:
        """Policies that are named and turn out to be none are an error even with no gate."""
        is_asked_for = self.gate or self.names_policies or self.runs_live_policies or bool(self.target)
        return is_asked_for or not self.compare_baseline


def audit(
    options: AuditOptions, caller: Caller, components: Sequence[Component[Options]] = (), *, alone: bool = False
) -> Outcome:
    """If the components run `alone` and have no objects, their own checks are enough."""
    run = Run(options, caller, may_be_empty=options.allow_empty)
    # Bad input is reported before the cluster is asked anything.
    _ = run.all_waivers, run.policies
    rendered = objects_of(components, lambda component: component.audit(run, options.namespaces))
    has_baseline = rendered or options.names_resources or options.target or options.apply_set
    has_policies = options.names_policies or options.runs_live_policies or (options.gate and not alone)
    chain = ChainAudit(is_due=any(isinstance(component, Spod) for component in components))
    if has_baseline or has_policies or not components:
        run.add(_audited(run, rendered, chain))
    if (chain.is_due or has_policies or not alone) and not any(map(is_not_checked, run.outcome.verdict.findings)):
        unread = chain.look_for_bindings(run.discovery, options.namespaces)
        if chain.is_due or unread:
            found = (
                chain.outcome(run.discovery, options.namespaces) if chain.is_due else Outcome(Verdict(findings=unread))
            )
            if not run.outcome.verdict.resources:
                found.verdict.resources = dig(found.details, "confinement", "containers") or 0
            run.add(replace(found, verdict=run.waivers("spod", report_unused=False).applied_to(found.verdict)))
    return run.outcome


def _audited(run: Run[AuditOptions], rendered: list[Manifest], chain: ChainAudit) -> Outcome:
    options, engines = run.options, run.engines
    if options.needs_policy and not options.runs_live_policies:
        alternative = f", or {named('gate')}: false to audit only the baseline"
        run.required_policies(alternative if options.gate and named("gate", "") else "")
    baseline = _baseline(run, rendered)
    reader = Reader(run.api, run.discovery, set(options.namespaces))
    policies = list(run.policies)
    if options.installed_policies or (options.cluster_policies and reader.serves(API_VERSION, KIND)):
        policies += reader.installed_policies(policies, engines)
    if options.admission_policies or options.cluster_policies:
        policies += reader.admission_policies(policies, engines, with_generated=not options.cluster_policies)
    if options.cluster_policies:
        policies += reader.engines_policies(policies, engines)
    if not policies and not reader.findings and (options.needs_policy or not baseline):
        raise InputError(NO_POLICY)
    compared_baseline = bool(baseline)
    if options.compare_baseline and options.target and run.policies and not options.namespaces:
        cluster = InstallTarget(run.api, baseline.bodies, run.discovery)
        baseline.expect(enforcers_of(compile_for(run, run.policies, baseline.bodies, cluster).compiled))
    verdict = _verdict(run, reader, policies, baseline, chain)
    verdict = run.waivers(POLICY_CHECKS, "api-server", "baseline").applied_to(verdict)
    rules_not_run = list(_rules_not_run(policies))
    details = {
        "rules_not_run": rules_not_run,
        "kinds_not_listed": reader.kinds_not_listed,
        "namespaces": sorted(options.namespaces),
        "compared_baseline": compared_baseline,
        "cue_version": engines.cue.version,
    }
    if not options.needs_policy:
        details["gate"] = False
    return Outcome(verdict, details, notes=_left_out(rules_not_run, reader.kinds_not_listed))


def _baseline(run: Run[AuditOptions], rendered: list[Manifest]) -> Baseline:
    options = run.options
    if not options.compare_baseline:
        return Baseline([], WriteOptions(), options.default_namespace, run.caller.role_use, run.unread)
    changes = prepare([*rendered, *run.stream_manifests(live=True)], SPECIAL_CHANGES)
    run.refuse_ambiguous_namespaces(changes)
    return Baseline(changes, options, options.default_namespace, run.caller.role_use, run.unread)


def _verdict(
    run: Run[AuditOptions], reader: Reader, policies: list[Policy], baseline: Baseline, chain: ChainAudit
) -> Verdict:
    options = run.options
    reader.check_namespaces()
    context = EvaluationContext(
        run.engines, Finder(run.api, run.discovery), default_namespace=options.default_namespace
    )
    progress = Progress(run.caller.tell_progress)
    evaluation, lost = sweep(reader, policies, context, lambda body: progress.count(chain.note(body)), run.waivers())
    verdict = evaluation.verdict
    if not lost:
        compared = baseline.compare(run.discovery, options.namespaces)
        chain.note_baseline(baseline.found())
        verdict.findings += evaluation.warnings()
        verdict.add(compared)
        # The operator's objects are in no namespace, so an audit of some has only their pods to go by.
        is_idle = not (evaluation.has_applied or compared.resources or (chain.is_due and not policies))
        if is_idle and compared.passed:
            message = "nothing was evaluated: no rule applies to any object"
            verdict.findings.append(own_error("nothing-evaluated", message))
    verdict.findings += reader.findings
    return verdict


def _rules_not_run(policies: list[Policy]) -> Iterator[Object]:
    for policy in policies:
        for rule in policy.rules:
            if not is_audited(rule):
                yield {"policy": policy.name, "rule": rule.name, "operations": sorted(rule.operations)}


def _left_out(rules: list[Object], kinds: list[Object]) -> list[str]:
    left_out = {
        "Not run, as they target neither CREATE nor UPDATE": ["{policy}/{rule}".format(**rule) for rule in rules],
        "Not listed, as they have no namespace": [kind["kind"] for kind in kinds],
    }
    return [f"{why}: {', '.join(abridged(names, _NAMES_SHOWN, 'of them'))}" for why, names in left_out.items() if names]
