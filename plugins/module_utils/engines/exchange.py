"""One HTTP request and its answer, within a time and a size."""

from __future__ import annotations

import http.client
import ssl
import tempfile
import threading
import urllib.error
import urllib.request
from concurrent.futures import Future, wait
from email.message import Message
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from ..core.web import Tls, WebRequest

MAX_REPLY_BYTES = 2**20

_URL_SYNTAX = "%/:?#[]@!$&'()*+,;="


class NoAnswerError(Exception):
    """Its text quotes nothing that was sent or received."""


class Answer(NamedTuple):
    status: int
    header: Message
    body: bytes
    trailer: Message


def exchange(request: WebRequest, seconds: float) -> Answer:
    """Raises TimeoutError after `seconds`. A socket's timeout alone would miss a slow name lookup and a slow drip."""
    answer: Future[Answer] = Future()

    def work() -> None:
        try:
            answer.set_result(_exchange(request, seconds))
        except (OSError, ValueError, http.client.HTTPException) as error:
            answer.set_exception(_described(error))

    threading.Thread(target=work, daemon=True).start()
    if not wait([answer], seconds).done:
        raise TimeoutError
    return answer.result()


def _exchange(request: WebRequest, seconds: float) -> Answer:
    headers = {"User-Agent": "bulwark.k8s", "Content-Type": "application/json"}
    url = quote(request.url, safe=_URL_SYNTAX)
    prepared = urllib.request.Request(url, request.body, headers, method=request.method)
    for name, value in request.headers:
        prepared.add_header(name, value.encode().decode("latin-1"))
    # With only these two handlers, nothing follows a redirect or opens a file: URL.
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(_Handler(request.tls))
    with opener.open(prepared, timeout=seconds) as response:
        body = response.read(MAX_REPLY_BYTES + 1)
        if len(body) > MAX_REPLY_BYTES:
            raise OSError(None, f"the reply is larger than {MAX_REPLY_BYTES // 2**20} MiB")
        return Answer(response.status, response.headers, body, response.trailer)


def _described(error: Exception) -> Exception:
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, TimeoutError):
        return cause
    if isinstance(cause, OSError) and cause.strerror:
        return NoAnswerError(cause.strerror)
    if isinstance(cause, ValueError | http.client.InvalidURL):
        return NoAnswerError("its method, URL or a header holds a character that HTTP forbids")
    return NoAnswerError(f"there was no valid HTTP reply ({type(cause).__name__})")


class _ResponseWithTrailer(http.client.HTTPResponse):
    trailer = Message()

    def _read_and_discard_trailer(self) -> None:
        """Policies can read trailers, which http.client has no public way to keep."""
        self.trailer = http.client.parse_headers(self.fp)


class _Handler(urllib.request.AbstractHTTPHandler):
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def __init__(self, tls: Tls) -> None:
        super().__init__()
        self._tls = tls

    def http_open(self, request: urllib.request.Request) -> Any:
        return self.do_open(_PlainConnection, request)

    def https_open(self, request: urllib.request.Request) -> Any:
        return self.do_open(_SecureConnection, request, context=_context(self._tls))


class _PlainConnection(http.client.HTTPConnection):
    response_class = _ResponseWithTrailer


class _SecureConnection(http.client.HTTPSConnection):
    response_class = _ResponseWithTrailer


@cache
def _context(tls: Tls) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=tls.ca or None)
    if tls.client_certificate and tls.client_key:
        # The ssl module reads a key only from a file. This one is private, and gone at once.
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_text(f"{tls.client_certificate}\n{tls.client_key}", encoding="utf-8")
            context.load_cert_chain(file.name, password="")
    return context
