"""Learns which text came from Ansible Vault. Ansible's own mark is lost in Jinja, and a vaulted file's has none."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from inspect import isroutine
from itertools import chain
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing import vault as ansible_vault
from ansible.vars.hostvars import HostVars
from jinja2.runtime import Context

from ..module_utils.base.data import plain
from ..module_utils.base.errors import InputError
from ..module_utils.secrets import vault, vaulted
from ..module_utils.secrets.guesses import is_ordinary
from .roles.template_errors import OF_OTHER_HOSTS, names_behind, templates_in
from .synced_secrets import synced_secrets

try:
    from ansible._internal._datatag._tags import Origin
    from ansible._internal._templating._jinja_plugins import JinjaPluginIntercept
except ImportError:  # Before ansible-core 2.19.
    from ansible.template import JinjaPluginIntercept

    Origin = None

_MAY_HIDE_A_SOURCE = re.compile(r"\||\.\w+\(|\b(?:hostvars|lookup|query|q)\b")
_SETTING_NAME = re.compile(r"(?:export )?[A-Z]+[0-9]?[A-Z]*(?:_[A-Z0-9]+)*|[a-z]+(?:_[a-z]+)+")
_LOOKUP_THAT_ACTS = re.compile(
    r"""\b(?:lookup|query|q)\s*\((?!\s*['"](?:ansible\.builtin\.)?(?:env|file|ini|template|unvault|vars)['"])"""
)


def remember_marked(value: Any) -> None:
    """What still has Ansible's mark is treated as a `!vault` value in a manifest is."""
    if isinstance(value, Mapping | list | tuple):
        for entry in value.values() if isinstance(value, Mapping) else value:
            remember_marked(entry)
    elif _is_marked(value):
        with suppress(AnsibleError):  # Reported when the arguments are read.
            vaulted.values.add(plain(value))


def remember_variables(variables: Mapping[str, Any], loader: Any = None) -> None:
    """All that are vaulted, since `set_fact` may have made any other from them."""
    if loader and not loader._vault.secrets:
        return
    files: set[str] = set()
    own = {name: value for name, value in variables.items() if name not in OF_OTHER_HOSTS}
    vaulted.remember(_vaulted_part(own, files))
    if loader:
        vaulted.remember(synced_secrets(variables, loader))
    if Origin is None and loader:
        # There a number does not know its file, and nor does anything in JSON.
        for file in files | loader._FILE_CACHE.keys():
            with suppress(AnsibleError, InputError):
                content = loader.load_from_file(file, unsafe=True) if vault.is_encrypted_file(file) else None
                if isinstance(content, dict):
                    vaulted.remember(plain({name: one for name, one in content.items() if own.get(name) == one}))


def remember_task(written: Any, variables: Mapping[str, Any], loader: Any, templar: Any) -> None:
    """Ansible has templated a task's arguments unobserved, so those that may have changed a secret are done again."""
    if not loader._vault.secrets:
        return
    remember_variables(variables, loader)
    templates = [text for _, text in templates_in(written, "")]

    @cache  # Many templates may name one large variable.
    def leads_to_an_action(word: str) -> bool:
        return any(map(_LOOKUP_THAT_ACTS.search, _templates_behind(word, variables)))

    with following_secrets(loader):
        for text in {*templates, *_templates_behind(" ".join(templates), variables)}:
            may_act = _LOOKUP_THAT_ACTS.search(text) or any(map(leads_to_an_action, re.findall(r"\w+", text)))
            if not may_act and _MAY_HIDE_A_SOURCE.search(text):
                with suppress(Exception):  # The task need not have used it.
                    plain(templar.template(text))


@contextmanager
def following_secrets(loader: Any) -> Iterator[None]:
    """Remembers what Ansible decrypts meanwhile, and what Jinja makes of a secret. Ansible has no hooks for this."""
    hosts: set[str] = set()

    def of_a_host(arguments: tuple[Any, ...], variables: Any) -> Any:
        if isinstance(variables, dict) and arguments[1] not in hosts:
            hosts.add(arguments[1])
            remember_variables(variables, loader)
        return variables

    with ExitStack() as stack:
        if loader._vault.secrets:
            stack.enter_context(_observing(ansible_vault.VaultLib, "decrypt_and_get_vault_id", _decrypted))
            stack.enter_context(_observing(JinjaPluginIntercept, "__getitem__", _found_filter))
            stack.enter_context(_observing(Context, "call", _called))
            stack.enter_context(_observing(HostVars, "raw_get", of_a_host))
        yield


Observer = Callable[[tuple[Any, ...], Any], Any]
"""Takes a call's arguments and its result, and gives the result."""


@contextmanager
def _observing(owner: type, method: str, observer: Observer) -> Iterator[None]:
    original = getattr(owner, method)
    setattr(owner, method, _passing(original, observer))
    try:
        yield
    finally:
        setattr(owner, method, original)


def _passing(function: Callable[..., Any], observer: Observer) -> Callable[..., Any]:
    return wraps(function)(lambda *arguments, **keywords: observer(arguments, function(*arguments, **keywords)))


def _decrypted(_: tuple[Any, ...], answer: Any) -> Any:
    vaulted.remember_secret(answer[0].decode(errors="replace"))
    return answer


def _found_filter(_: tuple[Any, ...], function: Any) -> Any:
    return _passing(function, _filtered)


def _filtered(arguments: tuple[Any, ...], result: Any) -> Any:
    """The text to filter comes after Jinja's own context, if the filter takes that."""
    _follow(arguments[:2], result)
    return result


def _called(arguments: tuple[Any, ...], result: Any) -> Any:
    """Such as the method in `login.split(':')`."""
    _follow([getattr(arguments[1], "__self__", None)] if isroutine(arguments[1]) else [], result)
    return result


def _follow(inputs: Sequence[Any], result: Any) -> None:
    """Remembers a result that would not be recognised, or that a further step may take apart."""
    given = next((str(one).strip() for one in inputs if isinstance(one, str) or _is_marked(one)), "")
    finds = vaulted.finder(with_words=True).finds
    if not (isinstance(result, str | dict | list | tuple) and finds(given)):
        return
    is_all_secret = given in vaulted.values or any(given in one for one in chain(vaulted.values, vaulted.words))
    if isinstance(result, str):
        if not finds(result) or (is_all_secret and "\n" not in given and not is_ordinary(given)):
            vaulted.remember(plain(result))
    elif is_all_secret and isinstance(result, dict):
        vaulted.remember(plain(result))
    elif is_all_secret:
        for part in plain(list(result)):
            # The NAME of `NAME=value` becomes a key, or a variable's name.
            if not (given.startswith(f"{part}=") and _SETTING_NAME.fullmatch(str(part).strip())):
                vaulted.remember(part)


def _vaulted_part(value: Any, files: set[str], *, is_vaulted: bool = False) -> Any:
    """A copy with None for all else. Variables are merged from several files, so each value is asked."""
    if file := _file_of(value):
        files.add(file)
        is_vaulted = vault.is_encrypted_file(file)
    if isinstance(value, dict):
        return {str(key): _vaulted_part(entry, files, is_vaulted=is_vaulted) for key, entry in value.items()}
    if isinstance(value, list):
        return [_vaulted_part(entry, files, is_vaulted=is_vaulted) for entry in value]
    if is_vaulted or _is_marked(value):
        with suppress(AnsibleError, InputError):  # It may be for another vault's secret.
            return plain(value)
    return None


def _templates_behind(text: str, variables: Mapping[str, Any]) -> list[str]:
    return [one for name in names_behind(text, variables) for _, one in templates_in(variables[name], name)]


def _is_marked(value: Any) -> bool:
    if helper := getattr(ansible_vault, "VaultHelper", None):
        return bool(helper.get_ciphertext(value, with_tags=False))
    return hasattr(type(value), "__ENCRYPTED__")


def _file_of(value: Any) -> str | None:
    return getattr(Origin.get_tag(value), "path", None) if Origin else getattr(value, "_data_source", None)
