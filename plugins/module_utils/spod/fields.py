"""The core fields of a SPOD's spec: what each may hold, its default, and its place in each layout."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core.labels import LABEL_SELECTOR
from ..core.schema import Check, boolean, integer, list_of, matching, one_of, record, set_of, word
from .pod_types import AFFINITY, RESOURCE_REQUIREMENTS, TOLERATION

PERMISSIVE_ACTIONS = tuple(f"SCMP_ACT_{name}" for name in ("ALLOW", "LOG", "TRACE", "NOTIFY"))
RESTRICTIVE_ACTIONS = tuple(f"SCMP_ACT_{name}" for name in ("KILL", "KILL_PROCESS", "KILL_THREAD", "TRAP", "ERRNO"))


class Field(NamedTuple):
    flat: str
    """The dotted path up to operator 0.10, and in this collection's input."""
    grouped: str
    """The dotted path from operator 1.0."""
    check: Check
    default: Any = None
    """What the operator acts on when the field is left alone: the CRD's default, or what it creates a SPOD with."""


_INITIAL_TOLERATIONS = [
    {"key": "node-role.kubernetes.io/master", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"},
]
_PULL_SECRET = record({"name": word}, required=["name"])
_WEBHOOK = record(
    {
        "name": word,
        "failurePolicy": one_of("Fail", "Ignore"),
        "namespaceSelector": LABEL_SELECTOR,
        "objectSelector": LABEL_SELECTOR,
    },
    required=["name"],
)
_PROC_PATH = matching(r"/proc(/.*)?", "must be /proc or a path below it")
_ACTION = one_of(*PERMISSIVE_ACTIONS, *RESTRICTIVE_ACTIONS)

FIELDS = (
    Field("verbosity", "verbosity", integer(range(2**31)), 0),
    Field("enableProfiling", "enableProfiling", boolean, False),
    Field("enableMemoryOptimization", "enableMemoryOptimization", boolean, False),
    Field("enableAppArmor", "enableAppArmor", boolean, False),
    Field("hostProcVolumePath", "hostProcVolumePath", _PROC_PATH, "/proc"),
    Field("imagePullSecrets", "imagePullSecrets", set_of(_PULL_SECRET, key="name")),
    Field("daemonResourceRequirements", "daemonResourceRequirements", RESOURCE_REQUIREMENTS),
    # No default: unset means on for OpenShift and off elsewhere.
    Field("enableSelinux", "selinux.enable", boolean),
    Field("selinuxTypeTag", "selinux.typeTag", word, "spc_t"),
    Field("selinuxOptions.allowedSystemProfiles", "selinux.options.allowedSystemProfiles", set_of(word), ["container"]),
    Field("enableLogEnricher", "enricher.enableLogEnricher", boolean, False),
    Field("enableBpfRecorder", "enricher.enableBpfRecorder", boolean, False),
    Field("staticWebhookConfig", "webhook.staticConfig", boolean, False),
    Field("webhookOptions", "webhook.options", set_of(_WEBHOOK, key="name")),
    Field("tolerations", "scheduling.tolerations", list_of(TOLERATION), _INITIAL_TOLERATIONS),
    Field("affinity", "scheduling.affinity", AFFINITY),
    Field("priorityClassName", "scheduling.priorityClassName", word, "system-node-critical"),
    Field("allowedSyscalls", "security.allowedSyscalls", set_of(word)),
    Field("allowedSeccompActions", "security.allowedSeccompActions", list_of(_ACTION)),
    Field(
        "disableOciArtifactSignatureVerification", "security.disableOciArtifactSignatureVerification", boolean, False
    ),
)

LATER_FIELDS = (
    "enableJsonEnricher",
    "jsonEnricherOptions",
    "jsonEnricherFilters",
    "logEnricherFilters",
    "logEnricherSource",
    "enableInsecureMetricsAccess",
    "enricher",
    "scheduling",
    "security",
    "selinux",
    "webhook",
)
"""Valid upstream and not read here. Named so that they are not mistaken for a misspelt core field."""
