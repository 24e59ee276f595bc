"""The options of the gate. The documentation fragment `gate` describes them."""

from __future__ import annotations

from .options import ArgumentSpec

GATE: ArgumentSpec = {
    "gate": {"type": "bool", "default": True},
    "force_conflicts": {"type": "bool", "default": False},
    "accept_profile_loss": {"type": "bool", "default": False},
    "field_manager": {"type": "str", "default": "bulwark"},
    "on_failure": {"type": "str", "default": "stop", "choices": ["stop", "rollback"]},
}
"""Of every module that writes through the gate."""
