"""The pool of connections to a server, direct or through a proxy."""

from __future__ import annotations

import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies

from ..core.data import Object
from ..core.errors import InputError
from ..core.libraries import kubernetes, urllib3
from .login import basic_authorization

PARALLEL_REQUESTS = 8


def connection_pool(cluster: Object, tls: ssl.SSLContext, options: Mapping[str, Any]) -> Any:
    settings = kubernetes.client.Configuration()
    settings.host = cluster["server"]
    settings.verify_ssl = tls.verify_mode != ssl.CERT_NONE
    settings.connection_pool_maxsize = PARALLEL_REQUESTS
    # Chosen here, since releases of the client differ. As with kubectl, NO_PROXY is no way round a named proxy.
    ambient = {} if "proxy-url" in cluster else getproxies()
    proxy = cluster.get("proxy-url") or ambient.get(urlsplit(cluster["server"]).scheme)
    settings.no_proxy = options.get("no_proxy") or ambient.get("no", "")
    try:
        settings.proxy, login = _split_login(proxy) if proxy else (None, {})
        settings.proxy_headers = login | urllib3.make_headers(**options.get("proxy_headers") or {})
        pool = kubernetes.client.ApiClient(settings).rest_client.pool_manager
    except (urllib3.exceptions.HTTPError, ValueError):
        raise InputError("the proxy's address is not a URL such as http://proxy.example.com:3128") from None
    except ImportError:
        raise InputError("a SOCKS proxy needs the Python package PySocks") from None
    pool.connection_pool_kw.update(ssl_context=tls, ca_certs=None, server_hostname=cluster.get("tls-server-name"))
    return pool


def _split_login(proxy: str) -> tuple[str, dict[str, str]]:
    """urllib3 ignores the login in an HTTP proxy's URL, so it becomes a header."""
    url = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    if not url.hostname or "@" in "".join(url[2:]):
        raise ValueError
    if not url.username or url.scheme.startswith("socks"):
        return url.geturl(), {}
    login = basic_authorization(unquote(url.username), unquote(url.password or ""))
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}", {"proxy-authorization": login}
