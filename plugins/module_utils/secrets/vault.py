"""Decrypts Ansible Vault text with the run's vault secrets, which never leave the controller's process."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing.connection import Client
from pathlib import Path

from ..base.errors import InputError

HEADER = "$ANSIBLE_VAULT;"

SOCKET = "BULWARK_VAULT_SOCKET"
"""The variable in which an action plugin tells a module on the same machine where to have text decrypted."""
PLAINTEXT, REFUSAL = b"+", b"-"
"""How the answers on that socket start."""
KNOWN_SECRETS = b"secrets"
"""Sent in place of ciphertext, it asks for the values that Ansible itself has decrypted."""

Decrypt = Callable[[bytes], bytes]
"""Raises an InputError that says why it cannot."""


def _ask_the_controller(question: bytes) -> bytes:
    try:
        with Client(os.environ[SOCKET], "AF_UNIX") as controller:
            controller.send_bytes(question)
            answer = controller.recv_bytes()
    except (KeyError, OSError, EOFError):
        raise InputError(
            "the run's vault secrets cannot be reached from here; "
            "run the task on the controller, with a local connection and without async or become"
        ) from None
    if answer.startswith(REFUSAL):
        raise InputError(answer[1:].decode())
    return answer[1:]


# For the whole process, since a token's file may be read again on any thread.
_decrypters: list[Decrypt] = [_ask_the_controller]


@contextmanager
def decrypting_with(decrypt: Decrypt) -> Iterator[None]:
    _decrypters.append(decrypt)
    try:
        yield
    finally:
        _decrypters.pop()


def known_secrets() -> list[str]:
    """For a module in a process of its own. A live object may hold one that no argument does."""
    try:
        return list(json.loads(_ask_the_controller(KNOWN_SECRETS)))
    except InputError:
        return []


def is_encrypted(text: str) -> bool:
    return text.startswith(HEADER)


@cache
def is_encrypted_file(file: str) -> bool:
    with suppress(OSError, ValueError):
        if Path(file).is_file():
            with Path(file).open("rb") as stream:
                return stream.read(len(HEADER)) == HEADER.encode()
    return False


def decrypted(ciphertext: str) -> bytes:
    try:
        return _decrypters[-1]("\n".join(line.strip() for line in ciphertext.strip().splitlines()).encode())
    except InputError as error:
        raise InputError(f"is encrypted with Ansible Vault, and {error}") from None
