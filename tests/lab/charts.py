"""Serves a chart from a loopback service, as a Helm repository and as an OCI registry."""

import hashlib
import io
import json
import tarfile

_MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def packaged(folder):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(folder, folder.name)
    return archive.getvalue()


def serve_in_repository(service, name, archives_by_version):
    entries = []
    for version, archive in archives_by_version.items():
        service.routes[f"/{name}-{version}.tgz"] = archive
        entries.append({"apiVersion": "v2", "name": name, "version": version, "urls": [f"{name}-{version}.tgz"]})
    service.routes["/index.yaml"] = {"apiVersion": "v1", "entries": {name: entries}}


def serve_in_registry(service, name, version, archive):
    """At oci://HOST/charts/NAME."""
    top = f"/v2/charts/{name}"

    def blob(media_type, data):
        service.routes[f"{top}/blobs/{_digest(data)}"] = data
        return {"mediaType": f"application/vnd.cncf.helm.{media_type}", "digest": _digest(data), "size": len(data)}

    config = blob("config.v1+json", json.dumps({"apiVersion": "v2", "name": name, "version": version}).encode())
    layers = [blob("chart.content.v1.tar+gzip", archive)]
    manifest = json.dumps({"schemaVersion": 2, "mediaType": _MANIFEST, "config": config, "layers": layers}).encode()
    headers = {"Content-Type": _MANIFEST, "Docker-Content-Digest": _digest(manifest)}
    for reference in (version, _digest(manifest)):
        service.routes[f"{top}/manifests/{reference}"] = lambda handler: handler.reply(manifest, **headers)
    service.routes["/v2/"] = {}
    service.routes[f"{top}/tags/list"] = {"name": f"charts/{name}", "tags": [version]}


def _digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
