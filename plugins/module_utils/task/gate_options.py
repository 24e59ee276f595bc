"""The options of the gate. The documentation fragment `gate` describes them."""

from __future__ import annotations

from .options import ArgumentSpec

OWNERSHIP: ArgumentSpec = {
    "exclusive": {"type": "bool", "default": False},
    "ignore_fields": {"type": "list", "elements": "dict", "default": []},
}
"""What an audit shares with an apply."""

GATE: ArgumentSpec = {
    "gate": {"type": "bool", "default": True},
    "force_conflicts": {"type": "bool", "default": False},
    "accept_profile_loss": {"type": "bool", "default": False},
    "field_manager": {"type": "str", "default": "bulwark"},
    "on_failure": {"type": "str", "default": "stop", "choices": ["stop", "rollback"]},
    **OWNERSHIP,
    "adopt": {"type": "bool", "default": False},
    "recreate": {"type": "bool", "default": False},
    "create_namespaces": {"type": "bool", "default": False},
}
"""Of every module that writes through the gate."""

APPLY_SET: ArgumentSpec = {
    "apply_set": {"type": "str"},
    "apply_set_namespace": {"type": "str", "default": "kube-system"},
}

BATCH: ArgumentSpec = {
    **APPLY_SET,
    "lease_timeout": {"type": "float", "default": 120},
    "prune": {"type": "bool", "default": False},
    "prune_kinds": {"type": "list", "elements": "str", "default": []},
    "allow_empty": {"type": "bool", "default": False},
    "wait": {"type": "bool", "default": False},
    "wait_timeout": {"type": "float", "default": 300},
}
"""Of the modules whose objects are a whole source."""
