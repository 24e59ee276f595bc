"""Runs all the rules of all the Rego files on a batch of objects."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ....base.data import Object
from ....base.errors import refuse
from ....base.objects import Source
from ...engines.opa import Bundle, RegoError
from ...request import EvaluationContext, Request
from ..rego_common.modules import RegoModule
from ..rego_common.vocabulary import Vocabulary
from .lint import VERDICT_RULE


class RegoRunner:
    def __init__(self, modules: Mapping[str, RegoModule], data: Object, root: Path) -> None:
        """The objects' files are relative to `root`. Raises InputError if the modules do not compile."""
        self._root = root
        self._files, every = list(modules), list(modules.values())
        rules = dict.fromkeys(rule.path for one in every for rule in one.rules if not rule.is_function)
        judging = {path[:-1] for path in rules if VERDICT_RULE.fullmatch(path[-1])}
        self.documents = [
            path
            for path in rules
            if path[:-1] in judging and (path[-1] == "exception" or VERDICT_RULE.fullmatch(path[-1]))
        ]
        self.vocabulary = Vocabulary(every, data)
        self._bundle = Bundle([(one.text, one.is_v1) for one in every], self.documents, data)
        refuse(map(self._described, self._bundle.errors()))

    def run(self, requests: Sequence[Request], context: EvaluationContext) -> None:
        """Leaves in each request's memo the value of each document that has one, or else an error's message."""
        waiting = [request for request in requests if self not in request.memo]
        results = self._bundle.evaluate(list(map(self._item, waiting)), context.engines.program_seconds)
        for request, result in zip(waiting, results, strict=True):
            if isinstance(result, RegoError):
                request.memo[self] = request.quoting(self._described(result))
            else:
                request.memo[self] = {
                    path: found[0] for path, found in zip(self.documents, result, strict=True) if found
                }

    def _item(self, request: Request) -> Object:
        item: Object = {"input": _as_in_its_file(request)}
        if self.vocabulary.has("conftest"):
            source = request.manifest.source
            file = source and Path(os.path.normpath(self._root / source.file))
            item["conftest"] = {"file": {"name": file.name, "dir": str(file.parent)} if file else {}}
        return item

    def _described(self, error: RegoError) -> str:
        if error.module is None:
            return error.message
        return f"{Source(self._files[error.module], error.line)}: {error.message}"


def _as_in_its_file(request: Request) -> Object:
    """A rule may ask for a namespace to be stated or left out, so one that a check has settled is put back."""
    body, written = request.as_written or request.manifest.body, request.manifest.written_namespace
    if not request.as_written or written is None:
        return body
    metadata = {name: value for name, value in body["metadata"].items() if name != "namespace"}
    return body | {"metadata": metadata | {"namespace": written} if written else metadata}
