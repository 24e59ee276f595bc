"""Rego files, by conftest's conventions. Each package with a `deny`, `violation` or `warn` rule is a policy."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from ....base.data import Object, type_name
from ....base.errors import EvaluationError, InputError, refuse
from ....base.findings import Finding, Result
from ....base.objects import OWN_API_VERSION, Manifest, Source, Unknown
from ....base.validation import anything, record, string
from ....kube.schemas.built_in import ApiType
from ....kube.schemas.registry import Schemas
from ...compile.dialect import UnsupportedError
from ...compile.output import Settings
from ...engines.opa import RegoError
from ...engines.program import WORKERS
from ...model import Policy, PolicyLoader, Rule, digest_of
from ...policy_kinds import REGO_DATA_KIND, REGO_MODULE_KIND
from ...request import CueEngine, EvaluationContext, Request, Violation
from ..rego_common.modules import RegoDefinition, RegoModule, dangling, reached, read_module
from .lint import VERDICT_RULE, gives_verdicts, misnamed_rules, not_only_for_gatekeeper, other_input
from .runner import RegoRunner

_SHAPES = {
    REGO_MODULE_KIND: record({"text": string, "root": string}, ["text", "root"], closed=False),
    REGO_DATA_KIND: record({"value": anything}, ["value"], closed=False),
}
_GIVEN_BY_CONFTEST: Object = {"conftest": {"file": {"name": "", "dir": ""}}}


@dataclass(frozen=True, eq=False, kw_only=True)
class RegoRule(Rule):
    runner: RegoRunner
    package: tuple[str, ...]
    result: Result
    excepted_as: str
    """The name by which an `exception` rule means it."""

    def prepare(self, requests: Sequence[Request], context: EvaluationContext) -> None:
        self.runner.run(requests, context)

    def violations(self, request: Request, context: EvaluationContext) -> list[Violation] | None:
        values = request.memo[self.runner]
        if isinstance(values, str):
            return [Violation("error", values)]
        exceptions = values.get((*self.package, "exception"))
        if isinstance(exceptions, list) and any(
            isinstance(one, list) and self.excepted_as in one for one in exceptions
        ):
            return None
        found = values.get((*self.package, self.name), [])
        if not isinstance(found, list):
            message = f"{self.name} is {type_name(found)}, and must be a set; write `{self.name} contains msg if`"
            return [Violation("error", message)]
        return [self._violation(one, request) for one in found]

    def reads(self, request: Request, unknown: Unknown, *, applies: bool) -> bool:
        return self.runner.vocabulary.may_read(request, unknown, "input")

    def _violation(self, found: Any, request: Request) -> Violation:
        message = found.get("msg") if isinstance(found, dict) else found
        if not (message and isinstance(message, str)):
            return Violation("error", f"{self.name} gave something that is neither a message nor a map with a msg")
        return Violation(self.result, self.runner.vocabulary.fit_to_show(message, request))


@dataclass(frozen=True, eq=False, kw_only=True)
class RegoPolicy(Policy):
    mistakes: tuple[tuple[Source, str], ...]

    def audits_group(self, group: str) -> bool:
        return True

    def audits(self, api_type: ApiType, context: EvaluationContext) -> bool:
        return True

    def lint(self, schemas: Schemas, at_hand: Collection[ApiType]) -> Iterator[Finding]:
        for source, message in self.mistakes:
            yield replace(self.warning(None, "high", message), result="error", source=source)

    def builder(self, settings: Settings) -> NoReturn:
        raise UnsupportedError("it is Rego, which is only run, and never compiled or installed")


class RegoLoader(PolicyLoader):
    def __init__(self, given: Sequence[Manifest], cue: CueEngine) -> None:
        self._texts: dict[str, str] = {}
        self._data: Object = {}
        self._root = Path()

    def attach(self, manifest: Manifest) -> list[str] | None:
        if manifest.group_kind not in _SHAPES:
            return None
        if problems := list(_SHAPES[manifest.group_kind](manifest.body, "")):
            return problems
        if manifest.group_kind == REGO_DATA_KIND:
            return list(_merge(self._data, manifest.body["value"], "data"))
        self._texts[manifest.identity.name] = manifest.body["text"]
        self._root = Path(manifest.body["root"])
        return []

    def assembled(self) -> Iterator[Policy]:
        if not self._texts:
            return
        try:
            modules = self._modules()
            runner = RegoRunner(modules, self._data, self._root)
        except EvaluationError as error:
            raise InputError(f"{next(iter(self._texts))}: {error}") from None
        every = list(modules.values())
        starts = (rule for one in every for rule in one.rules if rule.path in runner.documents)
        run = reached(starts, not_only_for_gatekeeper(every))
        mistakes = {file: list(self._mistakes(file, modules, run)) for file in modules}
        if not runner.documents and not any(mistakes.values()):
            raise InputError(f"{next(iter(self._texts))}: no Rego file has a rule called deny, violation or warn")
        for package in dict.fromkeys(module.package for module in modules.values()):
            own = {file: module for file, module in modules.items() if module.package == package}
            rules = tuple(_rules(package, runner, digest_of([module.text for module in own.values()])))
            found = tuple(mistake for file in own for mistake in mistakes[file])
            if rules or found:
                used = reached((rule for module in own.values() for rule in module.rules), run)
                texts = sorted(one.text for one in every if not used.isdisjoint(one.rules))
                yield RegoPolicy(
                    name=".".join(package),
                    body={"apiVersion": OWN_API_VERSION, "kind": "RegoPackage"},
                    source=Source(next(iter(own))),
                    rules=rules,
                    parts=[*texts, self._data],
                    runs_in_batches=True,
                    mistakes=found,
                )

    def _modules(self) -> dict[str, RegoModule]:
        with ThreadPoolExecutor(WORKERS) as pool:
            read = dict(zip(self._texts, pool.map(read_module, self._texts.values()), strict=True))
        refuse(f"{Source(file, one.line)}: {one.message}" for file, one in read.items() if isinstance(one, RegoError))
        modules = {
            file: one for file, one in read.items() if isinstance(one, RegoModule) and not _only_tests(file, one)
        }
        refuse(f"{Source(file, line)}: {why}" for file, one in modules.items() for line, why in one.withheld_calls())
        return modules

    def _mistakes(
        self, file: str, modules: dict[str, RegoModule], run: set[RegoDefinition]
    ) -> Iterator[tuple[Source, str]]:
        module, every = modules[file], list(modules.values())
        own = [rule for rule in module.rules if rule in run]
        found = [*dangling(own, every, self._data | _GIVEN_BY_CONFTEST), *misnamed_rules(module, every)]
        if any(map(gives_verdicts, module.rules)):
            found += other_input(module)
        return ((Source(file, line), message) for line, message in dict.fromkeys(found))


def _only_tests(file: str, module: RegoModule) -> bool:
    return file.endswith("_test.rego") and not any(map(gives_verdicts, module.rules))


def _rules(package: tuple[str, ...], runner: RegoRunner, digest: str) -> Iterator[RegoRule]:
    for path in runner.documents:
        if path[:-1] == package and (name := VERDICT_RULE.fullmatch(path[-1])):
            yield RegoRule(
                name=path[-1],
                normalised_digest=digest,
                digest="",
                operations=frozenset(["CREATE", "UPDATE"]),
                severity="medium",
                title="",
                gives_messages=True,
                runner=runner,
                package=package,
                result="warn" if name[1] == "warn" else "fail",
                excepted_as=name[2] or "",
            )


def _merge(whole: Object, part: Any, path: str) -> Iterator[str]:
    if not isinstance(part, dict):
        yield f"is neither a policy nor a map of data for Rego, but {type_name(part)}"
        return
    for key, value in part.items():
        if isinstance(whole.get(key), dict) and isinstance(value, dict):
            yield from _merge(whole[key], value, f"{path}.{key}")
        elif whole.setdefault(key, value) != value:
            yield f"{path}.{key}: has another value in another data file"
