"""The name of a cluster's folder in the output folder."""

from __future__ import annotations

import hashlib
from urllib.parse import quote

_LONGEST = 255
_KEPT = 200


def folder_name(cluster: str) -> str:
    """A context's name may hold slashes, as an EKS cluster's does, or be too long for a file system."""
    name = quote(cluster, safe="") if cluster not in (".", "..") else "%2E" * len(cluster)
    return name if len(name) <= _LONGEST else f"{name[:_KEPT]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
