"""Evaluates every live object that some policies select."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from ...base.data import Object
from ...base.findings import own_error
from ...base.objects import Manifest
from ...cluster.api import UnreachableError
from ...kube.controllers import descendants
from ...kube.schemas.built_in import ApiType
from ...waivers.register import Waivers
from ..evaluator import Evaluation
from ..model import Policy, PolicySet
from ..request import EvaluationContext, Request
from .folding import Folding
from .lineage import Lineage
from .live_reader import Reader
from .scope import ListScope, as_audited, targets


def sweep(
    reader: Reader,
    policies: Iterable[Policy],
    context: EvaluationContext,
    matters: Callable[[Object], bool] = bool,
    waivers: Waivers | None = None,
    coming: Iterable[Request] = (),
) -> tuple[Evaluation, bool]:
    """Also tells whether the connection was lost. What was found until then is kept, beside an error.

    With `waivers`, what a controller has made is traced to its workload. What is `coming` is evaluated too.
    """
    audited = PolicySet(map(as_audited, policies))
    # The cluster cannot tell what a webhook has added to a controller's request.
    lineage = Lineage(reader, allows_additions=context.as_compiled)
    context = replace(context, schemas=reader.schemas, has_user=False, maker=lineage.maker)
    folding = waivers and Folding(lineage, waivers, audited)
    evaluation = Evaluation(audited, context, folding.sift if folding else None)
    evaluation.evaluate(coming)
    listable_types = partial(reader.listable_types, context)
    try:
        for listed_type, target in sorted(targets(audited, listable_types).items(), key=_workloads_first):
            bodies = filter(matters, reader.objects(listed_type, target))
            requests = (Request(Manifest(body, "live"), "UPDATE", old=body, is_audit=True) for body in bodies)
            evaluation.evaluate(requests, among=PolicySet(target.policies))
    except UnreachableError as error:
        evaluation.verdict.findings.append(own_error("connection", str(error)))
        return evaluation, True
    return evaluation, False


def _workloads_first(entry: tuple[ApiType, ListScope]) -> tuple[int, ApiType]:
    api_type, _ = entry
    return -len(list(descendants(api_type[1]))), api_type
