"""A template's Rego, which `opa` runs on the review that Gatekeeper would give it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....base.data import Object, dig
from ....base.errors import EvaluationError, InputError, refuse
from ....base.objects import Unknown
from ....kube.schemas.built_in import ApiType
from ....secrets.masking import holds_secrets
from ...engines.opa import Bundle, RegoError
from ...namespaces import namespace_of
from ...request import EvaluationContext, Request, Violation
from ..cel_common.request_inputs import RequestInputs, server_view
from ..rego_common.modules import RegoModule, read_module
from ..rego_common.vocabulary import SecretsInView, Vocabulary
from .code import ConstraintCode
from .inventory import as_inventory, inventory_read, objects_read
from .subjects import ReviewSubject

WRITTEN_REVIEW = "the fields of a review, as a test gives them"
"""A key in a request's memo."""

_AS_IN_CEL = (
    *("kind", "resource", "subResource", "requestKind", "requestResource", "requestSubResource"),
    *("operation", "dryRun", "options"),
)
_NO_UID = "00000000-0000-0000-0000-000000000000"


class TemplateRego:
    def __init__(self, texts: Mapping[str, str], *, is_v1: bool) -> None:
        """`texts` are by their fields, and the libs come last. Raises InputError if they do not compile."""
        self._fields = list(texts)
        try:
            read = [read_module(text, is_v1=is_v1) for text in texts.values()]
            refuse(self.described(one._replace(module=at)) for at, one in enumerate(read) if isinstance(one, RegoError))
            self.modules = [one for one in read if isinstance(one, RegoModule)]
            if not any(rule.name == "violation" and not rule.is_function for rule in self.modules[0].rules):
                raise InputError(f"{self._fields[0]}: has no rule called violation")
            violation = (*self.modules[0].package, "violation")
            self.bundle = Bundle([(text, is_v1) for text in texts.values()], [violation], {})
            self.withheld = [
                self.described(RegoError(why, at, line))
                for at, module in enumerate(self.modules)
                for line, why in module.withheld_calls()
            ]
            if not self.withheld:
                refuse(map(self.described, self.bundle.errors()))
        except EvaluationError as error:
            raise InputError(f"{self._fields[0]}: {error}") from None
        self.inventory_reads = {read for one in self.modules for read in map(inventory_read, one.references) if read}

    def described(self, error: RegoError) -> str:
        if error.module is None:
            return error.message
        return f"{self._fields[error.module]}: line {error.line}: {error.message}"


class _Inventory(NamedTuple):
    shared: Object
    secrets: SecretsInView | None


class RegoCode(ConstraintCode):
    runs_in_batches = True

    def __init__(self, rego: TemplateRego, constraint: Object, synced: Sequence[ApiType]) -> None:
        self._rego, self._synced, self._name = rego, synced, constraint["metadata"]["name"]
        parameters = dig(constraint, "spec", "parameters")
        self._parameters = {} if parameters is None else parameters
        self._vocabulary = Vocabulary(rego.modules, self._parameters)
        self.looks_up_objects = bool(rego.inventory_reads) or self._vocabulary.has("namespaceObject")

    def prepare(self, subjects: Sequence[ReviewSubject], context: EvaluationContext) -> None:
        asked, items = [], []
        for subject in subjects:
            try:
                if self._rego.withheld:
                    raise EvaluationError(self._rego.withheld[0])
                self._inventory(subject.request, context)
                items.append({"input": {"review": self._review(subject, context), "parameters": self._parameters}})
                asked.append(subject.request)
            except EvaluationError as error:
                subject.request.memo[self] = RegoError(str(error))
        if asked:
            shared = self._inventory(asked[0], context).shared
            results = self._rego.bundle.evaluate(items, context.engines.program_seconds, shared)
            for request, result in zip(asked, results, strict=True):
                request.memo[self] = result

    def violations(self, subject: ReviewSubject, given: Request, context: EvaluationContext) -> list[Violation]:
        result = subject.request.memo[self]
        if isinstance(result, RegoError):
            return [Violation("error", given.quoting(self._rego.described(result)))]
        found: Any = result[0][0] if result[0] else []
        if not (isinstance(found, list) and all(isinstance(dig(one, "msg"), str) for one in found)):
            return [Violation("error", "violation must be a set of maps, each with a msg")]
        looked_up = self._inventory(subject.request, context).secrets
        return [Violation("fail", self._vocabulary.fit_to_show(one["msg"], given, looked_up)) for one in found]

    def reads(self, request: Request, unknown: Unknown) -> bool:
        in_review = unknown.keys[:1] == ("metadata",) and unknown.keys[1:] in (("name",), ("namespace",))
        is_named = in_review and self._vocabulary.has(str(unknown.keys[1]))
        return is_named or self._vocabulary.may_read(request, unknown, "object")

    def _inventory(self, request: Request, context: EvaluationContext) -> _Inventory:
        if self._rego not in context.memo:
            reads = self._rego.inventory_reads
            try:
                bodies = [body for read in reads for body in objects_read(read, self._synced, context.objects)]
            except EvaluationError as error:
                raise EvaluationError(f"data.inventory: {error}") from None
            shared = {"inventory": as_inventory(server_view(body, request, context) for body in bodies)}
            secrets = SecretsInView(bodies) if any(map(holds_secrets, bodies)) else None
            context.memo[self._rego] = _Inventory(shared if reads else {}, secrets)
        found: _Inventory = context.memo[self._rego]
        return found

    def _review(self, subject: ReviewSubject, context: EvaluationContext) -> Object:
        """What may not be known is asked for only if the Rego names it."""
        request, identity = subject.request, subject.request.identity
        if RegoCode not in request.memo:
            request.memo[RegoCode] = server_view(request.manifest.body, request, context)
        body, inputs = request.memo[RegoCode], RequestInputs(request, context, request.operation)
        review = {
            **{name: value for name in _AS_IN_CEL if (value := inputs.request_field(name)) not in ("", None)},
            "uid": _NO_UID,
            "object": body,
            "oldObject": body if request.operation == "DELETE" else None,
            "userInfo": {},
            **{name: value for name in ("name", "namespace") if (value := dig(body, "metadata", name))},
        }
        if self._vocabulary.has("oldObject") and (old := request.old_object()):
            review["oldObject"] = server_view(old, request, context)
        if self._vocabulary.has("namespaceObject"):
            review["namespaceObject"] = namespace_of(request, context) if identity.namespace else None
        if self._vocabulary.has("userInfo"):
            review["userInfo"] = context.user()
            if not context.has_user:
                context.note(self._name, "userInfo", "reads userInfo, which is empty in an audit")
        return {**review, **request.memo.get(WRITTEN_REVIEW, {})}
