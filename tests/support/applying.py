"""Runs the gate in the test's own process, for tests that need many runs or two at once."""

from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.connection import Connection
from ansible_collections.bulwark.k8s.plugins.module_utils.core.manifests.reader import read_manifests
from ansible_collections.bulwark.k8s.plugins.module_utils.core.waivers.register import Waivers
from ansible_collections.bulwark.k8s.plugins.module_utils.engines.cue import Cue
from ansible_collections.bulwark.k8s.plugins.module_utils.engines.web import Web
from ansible_collections.bulwark.k8s.plugins.module_utils.policy.request import Engines
from ansible_collections.bulwark.k8s.plugins.module_utils.task.gate_options import BATCH, GATE
from ansible_collections.bulwark.k8s.plugins.module_utils.workflows.gate.evaluator import PolicyContext
from ansible_collections.bulwark.k8s.plugins.module_utils.workflows.gate.run import GateOptions, gated_apply

_DEFAULTS = {name: option.get("default") for name, option in (GATE | BATCH).items()} | {"namespace": "default"}


def apply_in_process(connection, objects, **options):
    """With no policy. `options` are the module's."""
    policy_context = PolicyContext(None, Waivers(), Engines(Cue(), Web([]).fetch))
    gate = GateOptions.of(_DEFAULTS | options, deleting=False, check_mode=False)
    return gated_apply(Connection(connection), read_manifests(objects), policy_context, gate)
