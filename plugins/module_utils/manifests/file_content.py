"""Reads a user's file, which may be encrypted with Ansible Vault."""

from __future__ import annotations

import os
import stat
from pathlib import Path
from typing import NamedTuple

from ..base.decoding import decoded
from ..base.errors import InputError
from ..secrets import vault
from .steadiness import expect_unchanged

MAX_FILE_BYTES = 128 * 2**20


class Content(NamedTuple):
    text: str
    was_encrypted: bool


def read_text(file: str, root: Path) -> str:
    """For a file that may not be encrypted, since it is written back or shown."""
    text = decoded(_unchanged_bytes(file, root), file)
    if vault.is_encrypted(text):
        raise InputError(f"{file}: is encrypted with Ansible Vault, which this kind of file cannot be")
    return text


def read_content(file: str, root: Path, *, may_change: bool = False) -> Content:
    text = decoded(read_bytes(file, root) if may_change else _unchanged_bytes(file, root), file)
    if not vault.is_encrypted(text):
        return Content(text, was_encrypted=False)
    return Content(decoded(decrypted_file(text, file), file), was_encrypted=True)


def decrypted_file(ciphertext: str, file: str) -> bytes:
    try:
        return vault.decrypted(ciphertext)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def read_bytes(file: str, root: Path) -> bytes:
    mode = (root / file).stat().st_mode
    # Opening a FIFO waits for a writer, and reading a terminal waits for a person.
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or (root / file).samefile(os.devnull)):
        kind = "a FIFO" if stat.S_ISFIFO(mode) else "a socket or a device"
        raise InputError(f"{file}: is {kind}, not a regular file; save its content in a file")
    with (root / file).open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{file}: is larger than {MAX_FILE_BYTES // 2**20} MiB; split it")
    return data


def _unchanged_bytes(file: str, root: Path) -> bytes:
    content = read_bytes(file, root)
    expect_unchanged(file, root, content)
    return content


def described(error: Exception, path: str) -> str:
    return str(error) if isinstance(error, InputError) else f"{path}: cannot be read: {error}"
