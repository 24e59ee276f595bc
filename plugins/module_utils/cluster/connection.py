"""Turns connection options into an authenticated transport, by the rules that kubernetes.core's users know."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.errors import BulwarkError
from ..core.libraries import kubernetes, urllib3

PARALLEL_REQUESTS = 8

_CONFIGURATION_FIELDS = {
    "host": "host",
    "validate_certs": "verify_ssl",
    "ca_cert": "ssl_ca_cert",
    "client_cert": "cert_file",
    "client_key": "key_file",
    "proxy": "proxy",
    "no_proxy": "no_proxy",
}
_CREDENTIALS = (("api_key",), ("username", "password"), ("client_cert", "client_key"))


class Connection:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        # Refreshing a token resets the loaded configuration, so the options overwrite a copy.
        self._loaded = _load(options)
        settings = copy.copy(self._loaded)
        for option, field in _CONFIGURATION_FIELDS.items():
            if options.get(option) not in (None, ""):
                setattr(settings, field, options[option])
        if proxy_headers := options.get("proxy_headers"):
            settings.proxy_headers = urllib3.make_headers(**proxy_headers)
        settings.connection_pool_maxsize = PARALLEL_REQUESTS
        self.host: str = settings.host.rstrip("/")
        self.verifies_tls = bool(settings.verify_ssl)
        try:
            self.pool = kubernetes.client.ApiClient(settings).rest_client.pool_manager
        except urllib3.exceptions.HTTPError as error:
            raise BulwarkError(f"proxy: is not a usable URL ({type(error).__name__})") from None

    def headers(self) -> Any:
        """Who is asking. Built for each request, because a token may have been refreshed."""
        options = self._options
        headers = urllib3.HTTPHeaderDict()
        if options.get("api_key"):
            headers["Authorization"] = f"Bearer {options['api_key'].strip()}"
        elif options.get("username") and options.get("password"):
            headers.update(urllib3.make_headers(basic_auth=f"{options['username']}:{options['password']}"))
        else:
            headers.update({auth["key"]: auth["value"] for auth in self._loaded.auth_settings().values()})
        if options.get("impersonate_user"):
            headers["Impersonate-User"] = options["impersonate_user"]
        for group in options.get("impersonate_groups") or []:
            headers.add("Impersonate-Group", group)
        return headers


def _load(options: Mapping[str, Any]) -> Any:
    configuration = kubernetes.client.Configuration()
    if options.get("host") and any(all(map(options.get, names)) for names in _CREDENTIALS):
        return configuration
    kubeconfig, context = options.get("kubeconfig"), options.get("context") or None
    if kubeconfig and isinstance(kubeconfig, str):
        kubeconfig = _rooted(kubeconfig, options.get("root", "."))
    loading = {"context": context, "client_configuration": configuration}
    config = kubernetes.config
    try:
        if isinstance(kubeconfig, dict):
            config.load_kube_config_from_dict(kubeconfig, persist_config=False, **loading)
        elif not kubeconfig and not context and _runs_in_a_pod():
            config.load_incluster_config(client_configuration=configuration)
        else:
            files = kubeconfig or default_kubeconfig()
            config.load_kube_config(files, persist_config=bool(options.get("persist_config")), **loading)
    except Exception as error:
        # A malformed kubeconfig raises anything, and only the client's own messages are sure to quote no credential.
        reason = (
            str(error) if isinstance(error, config.ConfigException) else f"it is malformed ({type(error).__name__})"
        )
        raise BulwarkError(f"cannot use {_described(kubeconfig, context)}: {reason}") from None
    return configuration


def default_kubeconfig() -> str:
    """The client reads the variable once, when it is imported, which may be before a task has set it."""
    return os.environ.get("KUBECONFIG") or "~/.kube/config"


def _rooted(kubeconfig: str, root: str) -> str:
    # Messages name the path, so content must not get that far.
    if "\n" in kubeconfig or kubeconfig.lstrip().startswith("{"):
        raise BulwarkError("kubeconfig: give a path or a dictionary; pass a file's text through from_yaml")
    paths = map(os.path.expanduser, filter(None, kubeconfig.split(os.pathsep)))
    return os.pathsep.join(str(Path(root, path)) for path in paths)


def _runs_in_a_pod() -> bool:
    token = Path(kubernetes.config.incluster_config.SERVICE_TOKEN_FILENAME)
    return "KUBERNETES_SERVICE_HOST" in os.environ and token.exists()


def _described(kubeconfig: Any, context: str | None) -> str:
    if not kubeconfig or isinstance(kubeconfig, str):
        where = f"the kubeconfig {kubeconfig or default_kubeconfig()}"
    else:
        where = "the inline kubeconfig"
    return f"context {context!r} of {where}" if context else where
