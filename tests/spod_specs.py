"""A spec that sets all 20 core fields."""

SELECTOR = {"matchExpressions": [{"key": "team", "operator": "In", "values": ["a"]}]}

EVERY_CORE_FIELD = {
    "verbosity": 1,
    "enableProfiling": True,
    "enableMemoryOptimization": True,
    "enableAppArmor": True,
    "hostProcVolumePath": "/proc/host",
    "imagePullSecrets": [{"name": "pull"}],
    "daemonResourceRequirements": {"limits": {"cpu": 1, "memory": "128Mi"}},
    "enableSelinux": False,
    "selinuxTypeTag": "unconfined_t",
    "selinuxOptions": {"allowedSystemProfiles": ["container", "net_container"]},
    "enableLogEnricher": True,
    "enableBpfRecorder": True,
    "staticWebhookConfig": True,
    "webhookOptions": [{"name": "binding.spo.io", "failurePolicy": "Ignore", "namespaceSelector": SELECTOR}],
    "tolerations": [{"operator": "Exists"}],
    "affinity": {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [SELECTOR]}},
        "podAntiAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [
                {"weight": 1, "podAffinityTerm": {"topologyKey": "zone", "labelSelector": SELECTOR}}
            ]
        },
    },
    "priorityClassName": "high",
    "allowedSyscalls": ["read", "write"],
    "allowedSeccompActions": ["SCMP_ACT_ALLOW"],
    "disableOciArtifactSignatureVerification": True,
}
