"""One request to an API server, and what can go wrong with it."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ..core.data import Object, dig
from ..core.errors import BulwarkError
from ..core.libraries import urllib3
from .connection import Connection

_CONNECT_SECONDS = 10
_READ_SECONDS = 70  # The API server gives up after 60, and its answer says more than our timeout would.
_RETRIES = 3
_NOT_YAML_TEXT = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


class UnreachableError(BulwarkError):
    """No usable answer came, so asking about other objects is pointless."""


class StatusError(BulwarkError):
    """The server's answer to one request. Its text may quote the object that was sent."""

    def __init__(self, code: int, status: Object) -> None:
        super().__init__(status.get("message") or f"the server answered HTTP {code}")
        self.code = code
        self.continue_token: str = dig(status, "metadata", "continue") or ""
        causes = dig(status, "details", "causes") or []
        self.ownership_conflicts = [
            f"{cause.get('field')} ({cause.get('message')})"
            for cause in causes
            if cause.get("reason") == "FieldManagerConflict"
        ]

    @property
    def is_stale(self) -> bool:
        """The object changed after it was read."""
        return self.code == 409 and not self.ownership_conflicts


class Reply(NamedTuple):
    body: Object
    warnings: list[str]


class Api:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def request(
        self,
        method: str,
        path: str,
        query: dict[str, str] | None = None,
        body: Object | list[Object] | None = None,
        content_type: str = "application/json",
    ) -> Reply:
        response = self._send(method, f"{path}?{urlencode(query)}" if query else path, body, content_type)
        try:
            answer = json.loads(response.data)
        except ValueError:
            answer = None
        if response.status == 401:
            raise UnreachableError(f"{self._connection.host} did not accept the credentials")
        if response.status >= 300:
            raise StatusError(response.status, answer if isinstance(answer, dict) else {})
        if not isinstance(answer, dict):
            raise UnreachableError(f"{self._connection.host} did not answer like a Kubernetes API server")
        warnings = _WARNING.findall(response.headers.get("Warning", ""))
        return Reply(answer, [re.sub(r"\\(.)", r"\1", warning) for warning in warnings])

    def _send(self, method: str, target: str, body: Object | list[Object] | None, content_type: str) -> Any:
        host = self._connection.host
        headers = self._connection.headers()
        headers.update({"Accept": "application/json", "Content-Type": content_type, "User-Agent": "bulwark.k8s"})
        # Repeat only what the server cannot have acted on: a failed connection, or a request that it throttled.
        retries = urllib3.Retry(
            total=_RETRIES,
            connect=1,
            read=False,
            other=0,
            status_forcelist=[429],
            allowed_methods=None,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        try:
            return self._connection.pool.request(
                method,
                host + target,
                body=None if body is None else _encoded(body),
                headers=headers,
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=_READ_SECONDS),
                retries=retries,
                redirect=False,
            )
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise UnreachableError(f"no answer from {host}: {getattr(error, 'reason', None) or error}") from None
        except ValueError:
            # The library's message would quote the header, which may be the token.
            raise UnreachableError("a credential or an impersonated name holds a character that HTTP forbids") from None


def _encoded(body: Object | list[Object]) -> bytes:
    """JSON that is also YAML, which is how the server reads an apply.

    YAML refuses the escaped surrogate pairs of ASCII-only JSON, and refuses or folds a few unescaped characters.
    """
    text = json.dumps(body, ensure_ascii=False)
    return _NOT_YAML_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
