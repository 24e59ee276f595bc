"""Reads the schemas that a cluster publishes, one API version at a time."""

from __future__ import annotations

from urllib.parse import quote

from ..core.data import Object, dig
from ..core.errors import EvaluationError
from .api import Api, StatusError, UnreachableError
from .store import ADDRESSABLE


class OpenApi:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._failure = ""
        """One that every other request would meet too."""

    def schemas(self, api_version: str) -> Object:
        """By name. There are none if the cluster does not serve the version."""
        if any(ADDRESSABLE({"apiVersion": api_version, "metadata": {"name": "any"}}, "")):
            return {}
        if self._failure:
            raise EvaluationError(self._failure)
        path = f"/openapi/v3/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"
        try:
            return dig(self._api.request("GET", path).body, "components", "schemas") or {}
        except UnreachableError as error:
            self._failure = str(error)
            raise EvaluationError(self._failure) from None
        except StatusError as error:
            if error.code == 404:
                return {}
            if error.code == 403:
                self._failure = "get on the nonResourceURL /openapi/* is forbidden"
            raise EvaluationError(self._failure or str(error)) from None
