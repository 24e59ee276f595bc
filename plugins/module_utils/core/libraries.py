"""Third-party libraries, imported at first use.

A task pays only for the libraries that it needs, and a missing one gives Ansible's usual message.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from ansible.module_utils.basic import missing_required_lib

from .errors import BulwarkError

__all__ = ["kubernetes", "libyaml", "re2", "ryml", "urllib3", "yaml"]


class _Library:
    def __init__(self, module: str, package: str) -> None:
        self._module = module
        self._package = package

    def __getattr__(self, name: str) -> Any:
        try:
            module = importlib.import_module(self._module)
        except ImportError as error:
            raise BulwarkError(missing_required_lib(self._package)) from error
        value = getattr(module, name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import kubernetes
    import re2
    import ryml
    import urllib3
    import yaml
    from yaml import cyaml as libyaml
else:
    kubernetes = _Library("kubernetes", "kubernetes")
    libyaml = _Library("yaml.cyaml", "PyYAML")
    re2 = _Library("re2", "google-re2")
    ryml = _Library("ryml", "rapidyaml")
    urllib3 = _Library("urllib3", "kubernetes")
    yaml = _Library("yaml", "PyYAML")
