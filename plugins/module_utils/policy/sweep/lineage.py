"""Finds the workloads that a live object really comes from. Anyone can write an owner reference, so it is no proof."""

from __future__ import annotations

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...base.data import Object, dig
from ...base.objects import Identity, group_of
from ...kube.controllers import CONTROLLERS, MADE, TEMPLATE_HASH, controller_user
from ...kube.schemas.admitted import as_admitted
from ...kube.schemas.built_in import ApiType
from ...kube.schemas.registry import Schemas
from .live_reader import Reader
from .made_pods import PodTemplate

_REVISION, _EARLIER_REVISIONS = "deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history"
_REVISIONS = ("apps/v1", "ControllerRevision")
_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
_SCHEDULED = "batch.kubernetes.io/cronjob-scheduled-timestamp"
_LONGEST_NAME = 253
_OWNERS_HELD = 64


class Origin(NamedTuple):
    owners: tuple[Identity, ...] = ()
    """The nearest first."""
    current: int = 0
    """How many of them, from the nearest on, still have the template that the object was made from."""
    volumes: Sequence[str] = ()
    """For a Pod, the names of its volumes in the order in which a waiver of its workload counts them."""


class Lineage:
    """Lists come in the order of their namespaces, so it holds the workloads of one namespace at a time."""

    def __init__(self, reader: Reader, *, allows_additions: bool) -> None:
        """With `allows_additions`, a pod that has more than its template, such as a sidecar, still comes from it."""
        self._allows_additions = allows_additions
        self._namespace = lru_cache(maxsize=1)(lambda name: _Workloads(reader, name))

    def origin(self, body: Object) -> Origin:
        owner = self._owner_of(body)
        if not owner:
            return Origin()
        if body["kind"] != "Pod":
            return owner.origin_of(body)
        for age, template in enumerate(owner.pod_templates()):
            if template.makes(body, allows_additions=self._allows_additions):
                volumes = template.unclaimed_volumes(body) if self._allows_additions else template.volumes
                return Origin((owner.identity, *owner.origin.owners), 0 if age else 1 + owner.origin.current, volumes)
        return Origin()

    def maker(self, body: Object) -> str:
        """The user of the controller that has made it, if one has."""
        return next((controller_user(owner.kind) for owner in self.origin(body).owners), "")

    def is_history(self, body: Object) -> bool:
        """A ReplicaSet with no pods, which its Deployment keeps only for a rollback."""
        has_pods = dig(body, "spec", "replicas") or dig(body, "status", "replicas")
        return body["kind"] == "ReplicaSet" and not has_pods and bool(self._owner_of(body))

    def _owner_of(self, body: Object) -> _Owner | None:
        is_live = MADE.get(body["kind"]) == body["apiVersion"] and dig(body, "metadata", "uid")
        return self._namespace(body["metadata"]["namespace"]).owner_of(body) if is_live else None


class _Workloads:
    """Those of one namespace. Each kind is listed when it is first needed, and kept compressed."""

    def __init__(self, reader: Reader, namespace: str) -> None:
        self._reader, self._namespace = reader, namespace
        self._by_uid: dict[ApiType, dict[str, bytes]] = {}
        self._by_owner: dict[tuple[ApiType, str], list[bytes]] = defaultdict(list)
        self._owner = lru_cache(maxsize=_OWNERS_HELD)(self._find)

    def owner_of(self, body: Object) -> _Owner | None:
        reference = _controller_reference(body)
        controller = CONTROLLERS.get(reference.get("kind", ""))
        if not controller or controller.makes != body["kind"]:
            return None
        if group_of(reference["apiVersion"]) != group_of(controller.api_version):
            return None
        owner = self._owner((controller.api_version, reference["kind"]), reference["uid"])
        return owner if owner and owner.identity.name == reference["name"] else None

    def owned_by(self, owner: Object, api_type: ApiType) -> list[Object]:
        self._list(api_type)
        return list(map(_unpacked, self._by_owner.get((api_type, owner["metadata"]["uid"]), ())))

    def _find(self, api_type: ApiType, uid: str) -> _Owner | None:
        self._list(api_type)
        packed = self._by_uid[api_type].get(uid)
        return _Owner(_unpacked(packed), self) if packed else None

    def _list(self, api_type: ApiType) -> None:
        if api_type in self._by_uid:
            return
        by_uid = self._by_uid[api_type] = {}
        for body in self._reader.owners(Identity(*api_type, self._namespace, "")):
            body["metadata"].pop("managedFields", None)
            packed = by_uid[body["metadata"]["uid"]] = zlib.compress(json.dumps(body).encode(), 1)
            self._by_owner[api_type, _controller_reference(body).get("uid", "")].append(packed)


class _Owner:
    def __init__(self, body: Object, neighbours: _Workloads) -> None:
        self._body, self._neighbours = body, neighbours
        self.identity = Identity.of(body)

    @cached_property
    def origin(self) -> Origin:
        owner = self._neighbours.owner_of(self._body)
        return owner.origin_of(self._body) if owner else Origin()

    def pod_templates(self) -> Iterator[PodTemplate]:
        yield self._template
        if self.identity.kind in ("DaemonSet", "StatefulSet"):
            yield from self._earlier_templates

    def origin_of(self, child: Object) -> Origin:
        """Of a Deployment's ReplicaSet, or a CronJob's Job."""
        is_deployment, spec = self.identity.kind == "Deployment", self._body["spec"]
        is_current = _has_pods_of(child, spec) if is_deployment else _is_job_of(child, spec["jobTemplate"])
        if is_current:
            return Origin((self.identity,), current=1)
        is_earlier = self._has_replaced(child) if is_deployment else self._has_scheduled(child)
        return Origin((self.identity,)) if is_earlier else Origin()

    def _has_replaced(self, replica_set: Object) -> bool:
        """No record of an earlier template is kept but the ReplicaSet. Only its age cannot be forged."""
        if not (0 < _revision(replica_set) < _revision(self._body) and self._has_marked(replica_set)):
            return False
        own = _revisions(replica_set)
        older = (one for created, one in self._rollouts if created < _created(replica_set))
        return all(own.isdisjoint(other) and min(other) < min(own) for other in older)

    def _has_marked(self, replica_set: Object) -> bool:
        """The template's hash differs between versions of Kubernetes, so only its spelling is checked."""
        digest = dig(replica_set, "metadata", "labels", TEMPLATE_HASH) or ""
        selector = self._body["spec"]["selector"]
        labels = selector.get("matchLabels", {}) | {TEMPLATE_HASH: digest}
        return (
            bool(re.fullmatch("[4-9bcdf]{1,10}", digest))
            and replica_set["metadata"]["name"] == f"{self.identity.name[: _LONGEST_NAME - len(digest) - 1]}-{digest}"
            and replica_set["spec"]["selector"] == selector | {"matchLabels": labels}
        )

    def _has_scheduled(self, job: Object) -> bool:
        """From an earlier template. The CronJob's status names the Jobs that still run, and the latest schedule."""
        if any(one.get("uid") == job["metadata"]["uid"] for one in dig(self._body, "status", "active") or ()):
            return True
        conditions = dig(job, "status", "conditions") or ()
        has_ended = any(one["type"] in ("Complete", "Failed") and one["status"] == "True" for one in conditions)
        named = re.fullmatch(f"{re.escape(self.identity.name)}-([0-9]{{8}})", job["metadata"]["name"])
        if not (has_ended and named and dig(job, "metadata", "annotations", _SCHEDULED)):
            return False
        due = f"{datetime.fromtimestamp(0, timezone.utc) + timedelta(minutes=int(named[1])):%Y-%m-%dT%H:%M:%SZ}"
        latest = dig(self._body, "status", "lastScheduleTime") or ""
        return (
            _created(self._body) <= _created(job)
            and due <= _created(job)
            and (due == latest or _created(job) <= latest)
        )

    @cached_property
    def _rollouts(self) -> list[tuple[str, set[int]]]:
        """When each of the Deployment's ReplicaSets was created, and the revisions that it has stood for."""
        owned = self._neighbours.owned_by(self._body, (MADE["ReplicaSet"], "ReplicaSet"))
        return [(_created(one), _revisions(one)) for one in owned if 0 < _revision(one) <= _revision(self._body)]

    @cached_property
    def _template(self) -> PodTemplate:
        return PodTemplate(self._body["spec"].get("template") or {}, self._claims)

    @cached_property
    def _earlier_templates(self) -> list[PodTemplate]:
        revisions = self._neighbours.owned_by(self._body, _REVISIONS)
        templates = (dig(one, "data", "spec", "template") for one in revisions)
        return [PodTemplate(one, self._claims) for one in templates if isinstance(one, dict)]

    @property
    def _claims(self) -> list[str]:
        return [dig(one, "metadata", "name") for one in self._body["spec"].get("volumeClaimTemplates", ())]


def _controller_reference(body: Object) -> Object:
    return next((one for one in body["metadata"].get("ownerReferences", ()) if one.get("controller")), {})


def _unpacked(packed: bytes) -> Object:
    return dict(json.loads(zlib.decompress(packed)))


def _has_pods_of(child: Object, spec: Object) -> bool:
    return _unlabelled(child["spec"]["template"]) == _unlabelled(spec["template"])


def _is_job_of(job: Object, template: Object) -> bool:
    """Unlike a Deployment's controller, a CronJob's corrects nothing in a Job that claims to be its own."""
    labels = dig(template, "metadata", "labels") or {}
    has_labels = labels.items() <= (job["metadata"].get("labels") or {}).items()
    return has_labels and _has_pods_of(job, template["spec"]) and _settings(job) == _settings(template)


def _settings(job: Object) -> Object:
    """With their defaults, and without those that the server chooses or a queue changes."""
    spec = as_admitted({"apiVersion": MADE["Job"], "kind": "Job", "metadata": {}, "spec": job["spec"]}, Schemas())[
        "spec"
    ]
    return {name: value for name, value in spec.items() if name not in ("template", "selector", "suspend")}


def _unlabelled(template: Object) -> Object:
    """Without the labels that a controller or the API server adds."""
    metadata = template.get("metadata") or {}
    labels = {key: one for key, one in metadata.get("labels", {}).items() if key not in (TEMPLATE_HASH, *_JOB_LABELS)}
    return template | {"metadata": metadata | {"labels": labels}}


def _revision(body: Object) -> int:
    written = dig(body, "metadata", "annotations", _REVISION) or ""
    return int(written) if re.fullmatch("[0-9]{1,18}", written) else 0


def _revisions(replica_set: Object) -> set[int]:
    """A rollback gives it a new one."""
    earlier = dig(replica_set, "metadata", "annotations", _EARLIER_REVISIONS) or ""
    return {_revision(replica_set), *map(int, re.findall("[0-9]{1,18}", earlier))}


def _created(body: Object) -> str:
    return str(body["metadata"]["creationTimestamp"])
