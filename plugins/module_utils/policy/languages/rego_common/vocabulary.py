"""What can be told from the words in some Rego: which fields it may read, and which words of a message are its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from ....base.data import Object
from ....base.objects import Unknown
from ....kube.schemas.built_in import built_in
from ....secrets.masking import HIDDEN, holds_secrets, masked, secret_values
from ....secrets.spellings import SecretFinder
from ...request import Request
from .modules import RegoModule

_SYMBOLS = re.compile(r"[^\w\s\0]+")
_WORD = re.compile(rf"\w+|{_SYMBOLS.pattern}")
_FORMAT_VERB = re.compile(r"%[-+#. 0-9]*[a-zA-Z]")
_READ_EVERY_FIELD = frozenset(["walk", "json.marshal", "json.marshal_with_options", "yaml.marshal"])
_HIDDEN_RUN = re.compile(r"\0(?:[^\w\s]*\0)*")
_LEVELS_OF_A_CUSTOM_KIND = 2


class Vocabulary:
    def __init__(self, modules: Sequence[RegoModule], data: Any) -> None:
        """`data` is what the modules are given beside an object, such as parameters."""
        texts = {*(text for module in modules for text in module.strings), *_texts_in(data)}
        references = [reference for module in modules for reference in module.references if reference.is_path]
        self._words = words_in([_FORMAT_VERB.sub(" ", text) for text in texts])
        self._names = texts | words_in([text for text in texts if " " not in text])
        self._iterated = {step for one in references for step, following in pairwise(one.steps) if following is None}
        self._reads_all = any(str(one) in _READ_EVERY_FIELD for one in references)

    def has(self, name: str) -> bool:
        return name in self._names

    def may_read(self, request: Request, unknown: Unknown, root: str) -> bool:
        """A field is out of reach if one on the way to it is never named. `root` is the Rego's name for the object."""
        schema, parent = built_in(request.identity[:2]), root
        is_built_in = bool(schema)
        for depth, key in enumerate(unknown.keys):
            is_field = bool(schema and key in schema.fields) if is_built_in else depth < _LEVELS_OF_A_CUSTOM_KIND
            if is_field and isinstance(key, str) and key not in self._names and parent not in self._iterated:
                return self._reads_all
            schema = schema and (schema.values if isinstance(key, int) else schema.child(key))
            parent = str(key)
        return True

    def fit_to_show(self, message: str, request: Request, looked_up: SecretsInView | None = None) -> str:
        """Rego can cut up or encode a secret. So beside one, only the words that come from elsewhere are kept.

        `looked_up` are those of other objects that the Rego was given.
        """
        bodies = [body for body in (request.manifest.body, request.old) if body]
        if looked_up is None and not any(map(holds_secrets, bodies)):
            return request.quoting(message)
        views = [SecretsInView(bodies), *filter(None, [looked_up])]

        def shown(word: str) -> str:
            if word in self._words or any(word in one.harmless_words for one in views):
                return word
            is_punctuation = _SYMBOLS.fullmatch(word) and not any(one.has_symbols_of(word) for one in views)
            return word if is_punctuation else "\0"

        said = request.quoting(looked_up.finder.replace(message, HIDDEN) if looked_up else message)
        return _HIDDEN_RUN.sub(HIDDEN, _WORD.sub(lambda word: shown(word[0]), said.replace(HIDDEN, "\0")))


class SecretsInView:
    """Those of some objects that Rego is given."""

    def __init__(self, bodies: Sequence[Object]) -> None:
        values = [value for body in bodies for value in secret_values(body)]
        self.finder = SecretFinder(values)
        self.harmless_words = words_in(list(map(masked, bodies)))
        self._symbol_pairs = {pair for value in values for run in _SYMBOLS.findall(value) for pair in pairwise(run)}

    def has_symbols_of(self, symbols: str) -> bool:
        """Messages are full of single ones, so only two in a row tell."""
        return not self._symbol_pairs.isdisjoint(pairwise(symbols))


def words_in(value: Any) -> set[str]:
    return {word for text in _texts_in(value) for word in _WORD.findall(text)}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _texts_in([*value, *value.values()])
    elif isinstance(value, list):
        for entry in value:
            yield from _texts_in(entry)
    else:
        yield str(value)
