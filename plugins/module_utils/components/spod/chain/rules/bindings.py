"""Which containers the operator's webhook confines as a binding asks, and why it passes over the others."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .....base.data import dig
from .....base.findings import Finding, Result
from .....base.objects import Manifest
from .....base.pointers import pointer
from .....base.typos import near_miss
from .....policy.pods import Pod
from .confinement import is_enforcing
from .links import ProfileTarget, links_of, target_of
from .pod_settings import MECHANISM_OF, SELINUX, UNCONFINED, ContainerSettings, containers_of
from .view import ChainView

_ANY_IMAGE = "*"
_AROUND_THE_REPOSITORY = re.compile(r"^docker\.io/(?:library/)?|(?::[^/@]*)?(?:@.*)?$")


def binds(binding: Manifest, container: ContainerSettings) -> bool:
    """The image must be the very same text. Any image is bound through the pod, and so reaches ephemeral ones too."""
    return _is_default(binding) or (_image(binding) == container.image and not container.is_ephemeral)


def is_meant_for(binding: Manifest, container: ContainerSettings) -> bool:
    """So it is even if the tag or the digest differs."""
    return binds(binding, container) or _repository(_image(binding)) == _repository(container.image)


def image_problems(binding: Manifest, view: ChainView, pods: Iterable[Any]) -> Iterator[tuple[Result, str]]:
    """What in its image keeps a binding from acting, each as the end of "has no effect"."""
    # Files that are checked for no one cluster may be overlays, which never meet.
    certain: Result = "fail" if view.cluster or view.release else "warn"
    if why := _why_passed_over(binding, view):
        yield certain, f": {why}"
    if _is_default(binding):
        return
    own, containers = _image(binding), [one for pod in pods for one in containers_of(pod)]
    if _ANY_IMAGE in own:
        yield "fail", ": its image must be * alone, or a whole image, since the webhook knows no patterns"
        return
    is_idle = not any(binds(binding, one) for one in containers)
    bound = {_image(one) for one in (binding, *view.bindings(binding.identity.namespace))}
    for image in sorted({one.image for one in containers if is_meant_for(binding, one)} - bound):
        why = "the webhook compares the whole text, with its tag"
        yield certain if is_idle else "warn", f" on the image {image}: {why}"
    if any(is_meant_for(binding, one) for one in containers):
        return
    if meant := _meant_image(own, sorted({one.image for one in containers} - bound)):
        yield certain, f": no container has its image; did you mean {meant}?"


def passed_over(
    workload: Manifest, pod: Pod, view: ChainView, *, is_running: bool, unmet: str = ""
) -> Iterator[Finding]:
    """Where several bindings are for a container, any one will do. `unmet` is what the webhook asks of its labels."""
    bindings, containers = view.bindings(workload.identity.namespace), list(containers_of(pod.value))
    for container in containers:
        meant = [(one, link.target) for one in bindings if binds(one, container) for link in links_of(one)]
        for binding, target in meant:
            mechanism = MECHANISM_OF[target.kinds[0]]
            setting, is_default = container.settings.get(mechanism), _is_default(binding)
            own = setting and target_of(setting)
            is_bound = own and any(own.name == other.name.removesuffix(".json") for _, other in meant)
            profiles = view.profiles(own) if own else []
            will_be_bound = not is_running and any(
                other.kinds == target.kinds and _overrides(one, other, container, view) for one, other in meant
            )
            result: Result = "fail"
            if container.is_privileged:
                why = "it is privileged"
            elif (
                will_be_bound
                or (is_bound and profiles)
                or (is_default and any(is_enforcing(one, view) for one in profiles))
            ):
                continue
            elif unmet:
                result, why = "warn", f"the webhook selects only pods with {unmet}"
            elif setting and (setting.value or not is_running):
                # A binding for any image is a default, which gives way to a pod's own choice.
                result = "warn" if is_default and setting.value != UNCONFINED else "fail"
                why = f"it has {setting.value or f'its own {mechanism.field}'}"
            elif is_default and (first := _first_to_act(bindings, containers, view, is_running=is_running)):
                why = f"the webhook applies no binding for * to a pod that {first.identity} has changed"
            elif is_running:
                why = _why_passed_over(binding, view) or "the binding had no effect when the pod was created"
            else:
                continue
            verb = "is not" if is_running else "would not be"
            message = f"{verb} confined by the profile {target}, as {binding.identity} asks: {why}"
            path = pointer(*pod.in_object((*container.steps, "securityContext", mechanism.field)))
            place = workload.identity, None if is_running else workload.source, path
            yield Finding(result, "spod", "pod-not-bound", "high", message, *place, container=container.name)


def _why_passed_over(binding: Manifest, view: ChainView) -> str:
    is_default, reference = _is_default(binding), dig(binding.body, "spec", "profileRef")
    if is_default and not view.binds_any_image:
        return "the image * came with operator 0.8.3"
    # Which one wins depends on the order of the webhook's cache.
    for other in view.bindings(binding.identity.namespace):
        theirs = dig(other.body, "spec", "profileRef")
        if other.identity.name == binding.identity.name or _image(other) != _image(binding) or theirs == reference:
            continue
        if is_default:
            return f"the webhook applies only one binding for * in a namespace, and may take {other.identity}"
        if dig(theirs, "kind") == dig(reference, "kind"):
            return f"a container has only one {dig(reference, 'kind')}, and the webhook may take {other.identity}"
    return ""


def _meant_image(own: str, images: Sequence[str]) -> str | None:
    """One that differs by a slip, or by its registry."""
    with_a_registry = (one for one in images if one.endswith(f"/{own}") or own.endswith(f"/{one}"))
    return near_miss(own, images, strictly=True) or next(with_a_registry, None)


def _first_to_act(
    bindings: Sequence[Manifest], containers: Sequence[ContainerSettings], view: ChainView, *, is_running: bool
) -> Manifest | None:
    """A binding for one image that changes the pod. A running pod no longer shows what it had before."""
    for binding in (one for one in bindings if not _is_default(one)):
        for container in (one for one in containers if binds(binding, one)):
            if is_running or any(_overrides(binding, link.target, container, view) for link in links_of(binding)):
                return binding
    return None


def _overrides(binding: Manifest, target: ProfileTarget, container: ContainerSettings, view: ChainView) -> bool:
    """Whether a binding for the container's image changes it. Before 1.0 the container's own setting stays."""
    if _is_default(binding):
        return False
    setting = container.settings.get(MECHANISM_OF[target.kinds[0]])
    if not (setting and setting.container):
        return True
    # The webhook compares the other two mechanisms by a pointer, and so always finds a change.
    own = target_of(setting) if setting.mechanism is SELINUX else None
    return bool(view.release and view.release.grouped) and not (own and own.name == target.name)


def _is_default(binding: Manifest) -> bool:
    return _image(binding) == _ANY_IMAGE


def _image(binding: Manifest) -> str:
    return str(dig(binding.body, "spec", "image"))


def _repository(image: str) -> str:
    return _AROUND_THE_REPOSITORY.sub("", image)
