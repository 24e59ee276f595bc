"""Finds the config that a task names: inline or in a file, bare or inside a ConfigMap."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...base.data import Object, plain, type_name
from ...base.errors import InputError
from ...base.objects import Source
from ...base.options import named
from ...manifests.document import ParseError
from ...manifests.file_content import read_text
from ...manifests.stream import documents


def read_config(inline: Any, file: str | None, root: Path) -> tuple[Object, Source | None]:
    if (inline is None) == (not file):
        raise InputError(f"give one of {named('config')} and {named('config_path')}")
    if not file:
        return _unwrapped(plain(inline), named("config")), None
    try:
        config, line = _only_document(read_text(file, root), file)
    except OSError as error:
        raise InputError(f"{file}: cannot be read in {root.absolute()}: {error.strerror}") from None
    return _unwrapped(config, file), Source(file, line)


def _only_document(text: str, origin: str) -> tuple[Object, int]:
    try:
        found = [document for document in documents(text) if document.value is not None]
    except ParseError as error:
        raise InputError(f"{origin}:{error.line}: {error}") from None
    if len(found) != 1:
        raise InputError(f"{origin}: must hold one config, and holds {len(found)} documents")
    if not isinstance(found[0].value, dict):
        raise InputError(f"{origin}: must hold a map, not {type_name(found[0].value)}")
    return found[0].value, found[0].line


def _unwrapped(config: Object, origin: str) -> Object:
    if config.get("kind") != "ConfigMap":
        return config
    data = config["data"] if isinstance(config.get("data"), dict) else {}
    keys = [key for key, text in data.items() if key.endswith("config.yaml") and isinstance(text, str)]
    if len(keys) != 1:
        raise InputError(f"{origin}: the ConfigMap must have one key that ends in config.yaml, and has {len(keys)}")
    return _only_document(data[keys[0]], f"{origin}: data.{keys[0]}")[0]
