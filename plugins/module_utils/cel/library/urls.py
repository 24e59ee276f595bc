"""URLs, read by the rules of Go's net/url."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes

from ..functions import CelError, Function, Opaque, function, method, quoted, succeeds

URL = "kubernetes.URL"

_SCHEME = re.compile(r"([A-Za-z][-+.A-Za-z0-9]*):")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2}).{0,2}", re.DOTALL)
_BAD_IN_HOST = re.compile(r"%(?!25|[89A-Fa-f][0-9A-Fa-f]).{0,2}|[^-\w.~!$&'()*+,;=:\[\]<>\"%\x80-\U0010ffff]")
_PORT = re.compile(r"(?::[0-9]*)?")
_USER = re.compile(r"[-\w.:~!$&'()*+,;=%@]*", re.ASCII)
_ESCAPED_PATH = re.compile(r"[-\w.~!$&'()*+,;=:@\[\]%/]*", re.ASCII)


class _Url(NamedTuple):
    scheme: str = ""
    host: str = ""
    path: str = ""
    query: str = ""


def _refuse_bad_escapes(text: str) -> None:
    if found := _BAD_ESCAPE.search(text):
        raise CelError(f"invalid URL escape {quoted(found[0])}")


def _host(authority: str) -> str:
    user, _, host = authority.rpartition("@")
    if host.startswith("[") and "]" not in host:
        raise CelError("missing ']' in host")
    after_name = host.rfind("]") + 1 if host.startswith("[") else host.rfind(":") if ":" in host else len(host)
    if not _PORT.fullmatch(host[after_name:]):
        raise CelError(f"invalid port {quoted(host[after_name:])} after host")
    if found := _BAD_IN_HOST.search(host):
        is_escape = found[0].startswith("%")
        raise CelError(
            f"invalid URL escape {quoted(found[0])}"
            if is_escape
            else f"invalid character {quoted(found[0])} in host name"
        )
    if host.startswith("["):
        try:
            ipaddress.IPv6Address(unquote(host[1 : after_name - 1]))
        except ValueError:
            raise CelError("invalid IP-literal") from None
    if not _USER.fullmatch(user):
        raise CelError("net/url: invalid userinfo")
    _refuse_bad_escapes(user)
    return unquote(host)


def _parts(text: str, *, is_request: bool) -> _Url:
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise CelError("net/url: invalid control character in URL")
    if not text or text.startswith(":"):
        raise CelError("missing protocol scheme" if text else "empty url")
    if text == "*":
        return _Url(path=text)
    scheme = match[1].lower() if (match := _SCHEME.match(text)) else ""
    rest, _, query = text[match.end() if match else 0 :].partition("?")
    if not rest.startswith("/"):
        if not scheme:
            raise CelError("invalid URI for request")
        return _Url(scheme, query=query)
    host = ""
    if rest.startswith("//") and (scheme or not (is_request or rest.startswith("///"))):
        authority, slash, path = rest[2:].partition("/")
        host, rest = _host(authority), slash + path
    _refuse_bad_escapes(rest)
    return _Url(
        scheme, host, rest if _ESCAPED_PATH.fullmatch(rest) else quote(unquote_to_bytes(rest), "$&+,/:;=@"), query
    )


def parse_request_uri(text: str) -> None:
    try:
        _parts(text, is_request=True)
    except CelError as error:
        raise CelError(f"parse {quoted(text)}: {error}") from None


@lru_cache(maxsize=1024)
def _read(text: str) -> _Url:
    """A request's URI has no fragment, so Kubernetes reads the text a second time as any URL."""
    try:
        parse_request_uri(text)
        before, _, fragment = text.partition("#")
        _refuse_bad_escapes(fragment)
        return _parts(before, is_request=False)
    except CelError as error:
        raise CelError(f"URL parse error during conversion from string: {error}") from None


def _url(text: str) -> Opaque:
    scheme = _read(text).scheme
    return Opaque(URL, scheme + text[len(scheme) :])


def _host_and_port(url: _Url) -> tuple[str, str]:
    name, colon, port = url.host.rpartition(":")
    if not colon or not _PORT.fullmatch(colon + port):
        name, port = url.host, ""
    return name[1:-1] if name.startswith("[") and name.endswith("]") else name, port


def _query(url: _Url) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in url.query.split("&"):
        if pair and ";" not in pair and not _BAD_ESCAPE.search(pair):
            key, _, value = pair.partition("=")
            found.setdefault(unquote_plus(key), []).append(unquote_plus(value))
    return found


def _getter(signature: str, get: Callable[[_Url], Any]) -> Function:
    return method(URL, signature, lambda url: get(_read(url.text)))


FUNCTIONS = [
    function(f"url(string) -> {URL}", _url),
    function("isURL(string) -> bool", succeeds(parse_request_uri)),
    _getter("getScheme() -> string", lambda url: url.scheme),
    _getter("getHost() -> string", lambda url: url.host),
    _getter("getHostname() -> string", lambda url: _host_and_port(url)[0]),
    _getter("getPort() -> string", lambda url: _host_and_port(url)[1]),
    _getter("getEscapedPath() -> string", lambda url: url.path),
    _getter("getQuery() -> map<string,list<string>>", _query),
]
