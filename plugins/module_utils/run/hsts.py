"""The part of OpenShift's required HSTS policies in a run."""

from __future__ import annotations

from ..core.data import Object
from ..core.errors import InputError
from ..core.objects import Manifest
from ..openshift.hsts.evaluate import RouteEvaluation, RouteInputs, evaluate_offline
from ..openshift.hsts.lint import CHECK, INGRESS, MERGE_ANNOTATION
from ..report.terminal import finding_lines
from ..task.task import TaskResult
from ..workflows.hsts.live import OpenShift
from .component import Component


class Hsts(Component):
    role = "hsts"
    inputs = ("hsts_policies",)

    @classmethod
    def is_in_use(cls, variables: Object, mode: str) -> bool:
        """An empty list removes the cluster's policies."""
        return variables.get("hsts_policies") is not None

    def render(self) -> list[Manifest]:
        policies = self.variables["hsts_policies"]
        if policies is None:
            raise InputError("hsts_policies: is required")
        body = {
            "apiVersion": INGRESS.api_version,
            "kind": INGRESS.kind,
            "metadata": {"name": INGRESS.name, "annotations": {MERGE_ANNOTATION: "true"}},
            "spec": {"requiredHSTSPolicies": policies},
        }
        ingress = Manifest(body, "hsts_policies")
        if not policies:
            return [ingress]
        if self.run.mode == "plan":
            self._check_files(ingress)
            return [ingress]
        return [ingress, *(Manifest(repair, "hsts_repair") for repair in self._check_cluster(ingress))]

    def _check_files(self, ingress: Manifest) -> None:
        run, namespace = self.run, self.run.options["namespace"]
        given = RouteInputs([ingress, *run.manifests], namespace, run.references)
        policies, domain = self.variables["hsts_policies"], self.variables["hsts_domain"]
        run.add(
            TaskResult(
                run.waivers(CHECK).applied_to(evaluate_offline(policies, given, RouteInputs((), namespace), domain))
            )
        )

    def _check_cluster(self, ingress: Manifest) -> list[Object]:
        """Gives the repaired Routes."""
        run, variables, applies = self.run, self.variables, self.run.mode == "apply"
        audited = [] if applies else variables["policy_audit_namespaces"]
        openshift = OpenShift(run.api, run.discovery, audited or variables["hsts_namespaces"])
        given, waivers = (
            RouteInputs([ingress, *run.manifests] if applies else [], run.options["namespace"]),
            run.waivers(CHECK),
        )
        cluster = openshift.cluster(variables["hsts_policies"], given, None)
        evaluation = RouteEvaluation(
            cluster, applies, waivers.waive, [] if applies and variables["hsts_repair"] else None
        )
        openshift.evaluate_routes(evaluation, given)
        verdict = waivers.applied_to(evaluation.verdict(live=True))
        run.add(TaskResult(verdict))
        if applies and verdict.passed and verdict.summary()["warn"]:
            run.task.tell_progress("\n".join(["before anything is written:", *finding_lines(verdict.ordered())]))
        return evaluation.repairs or []
