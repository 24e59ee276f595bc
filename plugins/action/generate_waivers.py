from __future__ import annotations

from ..modules import generate_waivers
from ..plugin_utils.in_process import action_for

ActionModule = action_for(generate_waivers)
