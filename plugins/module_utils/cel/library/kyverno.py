"""Kyverno's functions on image references and service accounts."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ..functions import CelError, Function, Opaque, function, method, succeeds

IMAGE = "kyverno.image"

_HUB = "index.docker.io"
_REFERENCE = re.compile(
    r"(?:(?P<registry>(?=[^/]*[.:])[-\w.]+(?::[0-9]*)?|\[[0-9A-Fa-f:]+\](?::[0-9]*)?)/)?"
    r"(?P<repository>[-a-z0-9_./]{2,255})(?::(?P<tag>[-\w.]{0,128}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)


class _Image(NamedTuple):
    registry: str
    repository: str
    tag: str
    digest: str


@lru_cache(maxsize=4096)
def _parse(text: str) -> _Image:
    """As go-containerregistry does, which calls Docker Hub index.docker.io and forgets a tag beside a digest."""
    match = _REFERENCE.fullmatch(text)
    if not match:
        raise CelError(f"could not parse reference: {text}")
    registry = _HUB if match["registry"] in (None, "docker.io") else match["registry"]
    repository = match["repository"]
    if registry == _HUB and "/" not in repository:
        repository = f"library/{repository}"
    return _Image(registry, repository, "" if match["digest"] else match["tag"] or "latest", match["digest"] or "")


def _image(text: str) -> Opaque:
    _parse(text)
    return Opaque(IMAGE, text)


def _getter(signature: str, get: Callable[[_Image], object]) -> Function:
    return method(IMAGE, signature, lambda image: get(_parse(image.text)))


def _service_account(username: str) -> dict[str, str]:
    match = re.fullmatch("system:serviceaccount:([^:]*):(.*)", username)
    namespace, name = match.groups() if match else ("", "")
    return {"Namespace": namespace, "Name": name}


FUNCTIONS = [
    *(function(f"{name}(string) -> {IMAGE}", _image) for name in ("image", "parseImageReference")),
    function("isImage(string) -> bool", succeeds(_parse)),
    _getter("registry() -> string", lambda image: image.registry),
    _getter("repository() -> string", lambda image: image.repository),
    _getter("tag() -> string", lambda image: image.tag),
    _getter("digest() -> string", lambda image: image.digest),
    _getter("identifier() -> string", lambda image: image.digest or image.tag),
    _getter("containsDigest() -> bool", lambda image: bool(image.digest)),
    function("parseServiceAccount(string) -> map<string,string>", _service_account),
]
