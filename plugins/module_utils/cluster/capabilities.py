"""What a chart may ask about a cluster: its version, and the APIs that it serves."""

from __future__ import annotations

from .api import Api, StatusError
from .discovery import Discovery
from .parallel import in_parallel


def server_version(api: Api) -> str:
    return str(api.request("GET", "/version").body.get("gitVersion"))


def served_apis(api: Api) -> list[str]:
    """Each API version, and each of its kinds as `apps/v1/Deployment`."""
    discovery = Discovery(api)

    def of_version(api_version: str) -> list[str]:
        try:
            return [api_version, *(f"{api_version}/{kind}" for kind in discovery.served(api_version))]
        except StatusError:
            # As for Helm, an aggregated API that is down must not stop every chart.
            return [api_version]

    return [name for names in in_parallel(of_version, discovery.api_versions()) for name in names]
