"""Argument specs that several modules share. Each has a documentation fragment."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import env_fallback

from ..cluster.connection import TIMEOUTS

ArgumentSpec = dict[str, dict[str, Any]]


def _from_environment(prefix: str, spec: ArgumentSpec) -> ArgumentSpec:
    return {
        name: option
        | {"fallback": (env_fallback, [prefix + key.upper() for key in (name, *option.get("aliases", []))])}
        for name, option in spec.items()
    }


def manifests_options(inline: str, paths: str) -> ArgumentSpec:
    return {
        inline: {"type": "list", "elements": "dict", "default": []},
        paths: {"type": "list", "elements": "path", "default": []},
    }


ROOT: ArgumentSpec = {"root": {"type": "path", "default": "."}}

RECORD: ArgumentSpec = {
    "dest": {"type": "path"},
    "max_findings": {"type": "int", "default": 200},
    "run_id": {"type": "str"},
    "cluster_name": {"type": "str"},
}

RESULTS: ArgumentSpec = {**ROOT, **RECORD, **manifests_options("waivers", "waiver_paths")}

FAIL_ON: ArgumentSpec = {"fail_on": {"type": "str", "default": "violation", "choices": ["violation", "error", "never"]}}

POLICIES = manifests_options("policies", "policy_paths")

NAMESPACE: ArgumentSpec = {"namespace": {"type": "str", "default": "default"}}

SPOD: ArgumentSpec = {
    **manifests_options("profiles", "profile_paths"),
    "spec": {"type": "dict"},
    "profile_namespace": {"type": "str", "default": "default"},
}

OPERATOR: ArgumentSpec = {"namespace": {"type": "str"}}

WAITING: ArgumentSpec = {
    "wait_timeout": {"type": "float", "default": 300},
    "restore": {"type": "bool", "default": False},
}

SYNCS: ArgumentSpec = {**manifests_options("syncs", "sync_paths"), **NAMESPACE, "sync": {"type": "dict"}}

SYNC_PARTS: ArgumentSpec = {
    "secrets": {"type": "list", "elements": "dict", "default": [], "no_log": False},
    "templates": {"type": "dict", "default": {}},
}

SYNC_WAITING: ArgumentSpec = {"wait": {"type": "bool", "default": False}, "wait_timeout": WAITING["wait_timeout"]}

RESOURCES: ArgumentSpec = {**manifests_options("resources", "resource_paths"), **NAMESPACE}

_PROXY_HEADERS: ArgumentSpec = {
    "proxy_basic_auth": {"type": "str", "no_log": True},
    "basic_auth": {"type": "str", "no_log": True},
    "user_agent": {"type": "str"},
}

CONNECTION: ArgumentSpec = {
    **_from_environment(
        "K8S_AUTH_",
        {
            "kubeconfig": {"type": "raw"},
            "context": {"type": "str"},
            "host": {"type": "str"},
            "api_key": {"type": "str", "no_log": True},
            "username": {"type": "str"},
            "password": {"type": "str", "no_log": True},
            "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
            "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
            "client_cert": {"type": "path", "aliases": ["cert_file"]},
            "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
            "proxy": {"type": "str"},
            "no_proxy": {"type": "str"},
            "persist_config": {"type": "bool"},
            "impersonate_user": {"type": "str"},
            "impersonate_groups": {"type": "list", "elements": "str"},
            "cluster_uid": {"type": "str"},
            **{name: {"type": "float", "default": seconds} for name, seconds in TIMEOUTS.items()},
        },
    ),
    "proxy_headers": {
        "type": "dict",
        "apply_defaults": True,
        "options": _from_environment("K8S_AUTH_PROXY_HEADERS_", _PROXY_HEADERS),
    },
}
