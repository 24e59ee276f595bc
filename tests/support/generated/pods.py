"""Seeded pods that keep to the restricted Pod Security Standard but for a few changes, some of them harmless."""

import random

from tests.support.builders import resource

_APPARMOR = "container.apparmor.security.beta.kubernetes.io/"
_PROFILES = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "p"}]
_SELINUX = [
    *({"type": name} for name in ("container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t")),
    *({field: "a"} for field in ("user", "role", "level")),
]
_CAPABILITIES = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
    "NET_RAW",
    "NET_ADMIN",
    "SYS_ADMIN",
    "CAP_CHOWN",
    "chown",
    "ALL",
]
_SYSCTLS = [
    *("kernel.shm_rmid_forced", "kernel.msgmax", "net.core.somaxconn", "net/ipv4/tcp_syncookies"),
    *(
        f"net.ipv4.ip_{name}"
        for name in ("local_port_range", "local_reserved_ports", "unprivileged_port_start", "forward")
    ),
    *(f"net.ipv4.tcp_{name}" for name in ("fin_timeout", "rmem", "wmem", "syncookies", "notsent_lowat")),
    *(f"net.ipv4.tcp_keepalive_{name}" for name in ("intvl", "probes", "time")),
    "net.ipv4.ping_group_range",
]
_VOLUMES = [
    {},
    {"emptyDir": {}},
    {"emptyDir": {"medium": "Memory"}},
    {"configMap": {"name": "a"}},
    {"secret": {"secretName": "a"}},
    {"csi": {"driver": "a.example.com"}},
    {"downwardAPI": {}},
    {"projected": {"sources": []}},
    {"persistentVolumeClaim": {"claimName": "a"}},
    {"image": {"reference": "a"}},
    {
        "ephemeral": {
            "volumeClaimTemplate": {
                "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1"}}}
            }
        }
    },
    *[{"hostPath": {"path": "/"}}] * 3,
    {"nfs": {"server": "a", "path": "/"}},
    {"gitRepo": {"repository": "a"}},
    {"flexVolume": {"driver": "a"}},
]
_IN_EITHER_CONTEXT = {
    "seccompProfile": [*_PROFILES, None],
    "appArmorProfile": _PROFILES,
    "seLinuxOptions": _SELINUX,
    "runAsNonRoot": [True, False, None],
    "runAsUser": [0, 1000],
}


def pods(seed, count):
    chance = random.Random(seed)
    return [_pod(chance) for _ in range(count)]


def _pod(chance):
    names = ["app", *["side"] * chance.randrange(2), *["init"] * chance.randrange(2)]
    windows = chance.random() < 0.08
    own = {} if windows else {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    shared = {"runAsNonRoot": True, **({} if windows else {"seccompProfile": _PROFILES[0]})}
    at_pod = {key: value for key, value in shared.items() if chance.random() < 0.5}
    context = own | {key: value for key, value in shared.items() if key not in at_pod}
    containers = [{"name": name, "image": "a.example.com/a:1", "securityContext": dict(context)} for name in names]
    spec = {"securityContext": at_pod, **({"os": {"name": "windows"}} if windows else {})}
    body = resource("Pod", "a", metadata={"annotations": {}}, spec=spec)
    for _ in range(chance.choice([1, 1, 1, 2, 2, 4])):
        chance.choice(_CHANGES)(chance, body, chance.choice(containers))
    spec["initContainers"] = [one for one in containers if one["name"] == "init"]
    spec["containers"] = [one for one in containers if one["name"] != "init"]
    return body


def _in_either_context(chance, body, container):
    field = chance.choice(list(_IN_EITHER_CONTEXT))
    chance.choice([body["spec"], container])["securityContext"][field] = chance.choice(_IN_EITHER_CONTEXT[field])


def _privileges(chance, body, container):
    options = [{"privileged": True, "allowPrivilegeEscalation": None}, {"privileged": False}]
    container["securityContext"] |= chance.choice(
        [*options, *({"allowPrivilegeEscalation": one} for one in (True, None))]
    )


def _capabilities(chance, body, container):
    added = chance.choice([[], ["NET_BIND_SERVICE"], chance.sample(_CAPABILITIES, 1), chance.sample(_CAPABILITIES, 3)])
    container["securityContext"]["capabilities"] = {
        "add": added,
        "drop": chance.choice([["ALL"], ["KILL", "ALL"], ["all"], []]),
    }


def _host_namespace(chance, body, container):
    body["spec"][chance.choice(["hostNetwork", "hostPID", "hostIPC"])] = chance.random() < 0.7


def _host_process(chance, body, container):
    enabled = chance.random() < 0.6
    body["spec"]["hostNetwork"] = enabled
    chance.choice([body["spec"], container])["securityContext"]["windowsOptions"] = {"hostProcess": enabled}


def _port(chance, body, container):
    container["ports"] = [{"containerPort": 81}, {"containerPort": 80, "hostPort": chance.choice([0, 80])}]


def _handler(chance, body, container):
    handler = {
        chance.choice(["httpGet", "tcpSocket"]): {"port": 80, "host": chance.choice(["", "127.0.0.1", "a.example.com"])}
    }
    container |= chance.choice(
        [
            *({f"{name}Probe": handler} for name in ("liveness", "readiness", "startup")),
            *({"lifecycle": {name: handler}} for name in ("postStart", "preStop")),
        ]
    )
    if container["name"] == "init":
        container["restartPolicy"] = "Always"


def _annotation(chance, body, container):
    prefix = chance.choice([_APPARMOR, _APPARMOR, "container.seccomp.security.alpha.kubernetes.io/", "a.example.com/"])
    body["metadata"]["annotations"][prefix + container["name"]] = chance.choice(
        ["", "unconfined", "runtime/default", "localhost/p"]
    )


def _proc_mount(chance, body, container):
    body["spec"]["hostUsers"] = False
    container["securityContext"]["procMount"] = chance.choice(["Default", "Unmasked"])


def _sysctls(chance, body, container):
    body["spec"]["securityContext"]["sysctls"] = [{"name": name, "value": "1"} for name in chance.sample(_SYSCTLS, 2)]


def _volumes(chance, body, container):
    body["spec"]["volumes"] = [
        {"name": f"v{index}", **source} for index, source in enumerate(chance.sample(_VOLUMES, 2))
    ]


_CHANGES = [
    *[_in_either_context] * 5,
    *(_privileges, _capabilities, _host_namespace, _host_process, _port, _handler, _annotation, _proc_mount),
    *(_sysctls, _volumes),
]
