"""One request to an API server, and what can go wrong with it."""

from __future__ import annotations

import json
import re
from typing import NamedTuple
from urllib.parse import urlencode

from ..core.data import Object, dig
from ..core.errors import BulwarkError
from .connection import Answer, Connection, UnreachableError
from .patience import Attempts

__all__ = ["Api", "Reply", "StatusError", "UnreachableError"]

_NOT_YAML_TEXT = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_WARNING = re.compile(r'299 \S+ "((?:[^"\\]|\\.)*)"')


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
    created: bool = False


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
        is_dry_run = bool(dig(query, "dryRun") or (method == "DELETE" and dig(body, "dryRun")))
        attempts = Attempts(self._connection.patience, is_read=method == "GET", is_dry_run=is_dry_run)
        target = f"{path}?{urlencode(query)}" if query else path
        answer = self._send(method, target, None if body is None else _encoded(body), content_type, attempts)
        try:
            content = json.loads(answer.data)
        except (ValueError, RecursionError):
            content = None
        if answer.status >= 300:
            raise StatusError(answer.status, content if isinstance(content, dict) else {})
        if not isinstance(content, dict):
            raise UnreachableError(f"{self._connection.host} did not answer like a Kubernetes API server")
        warnings = _WARNING.findall(answer.headers.get("Warning", ""))
        return Reply(content, [re.sub(r"\\(.)", r"\1", warning) for warning in warnings], answer.status == 201)

    def _send(self, method: str, target: str, body: bytes | None, content_type: str, attempts: Attempts) -> Answer:
        headers = {"Accept": "application/json", "Content-Type": content_type, "User-Agent": "bulwark.k8s"}
        while True:
            try:
                answer = self._connection.exchange(method, target, body, headers)
            except UnreachableError as error:
                if not (error.may_pass and attempts.again_after_silence(may_have_acted=error.may_have_acted)):
                    raise
            else:
                if not attempts.again_after_status(answer.status, answer.headers.get("Retry-After", "")):
                    return answer


def _encoded(body: Object | list[Object]) -> bytes:
    """JSON that is also YAML, which is how the server reads an apply.

    YAML refuses the escaped surrogate pairs of ASCII-only JSON, and refuses or folds a few unescaped characters.
    """
    text = json.dumps(body, ensure_ascii=False)
    return _NOT_YAML_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()
