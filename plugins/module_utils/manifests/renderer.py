"""What running `kustomize` and `helm` have in common."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from ..base.options import named
from ..base.processes import run_process
from ..secrets import vaulted
from ..secrets.guesses import looks_random
from ..secrets.logins import url_logins
from ..secrets.masking import HIDDEN, without_values
from .file_content import MAX_FILE_BYTES

SECONDS = 120

_COMPLAINT_CHARACTERS = 1500
_ACCIDENTAL_OPENING = re.compile(r"\{\{[^-.\s]")
_DISGUISED_VALUE = re.compile(r"`[^`]{7}\.\.\.`|\[[0-9]{1,3}(?: [0-9]{1,3}){2,}\]")
"""Go's YAML reader quotes the start of a long value, and Go prints bytes as a list of numbers."""


class Output(NamedTuple):
    text: str
    complaint: str
    """Its standard error, which may quote a secret."""
    failed: bool


def run_renderer(command: Sequence[str], seconds: float, stdin: str = "", variables: Mapping[str, str] = {}) -> Output:
    program = Path(command[0]).absolute()
    try:
        # An empty folder, or Helm would take a folder in it for the repository's chart of that name.
        with tempfile.TemporaryDirectory(prefix="bulwark-") as folder:
            variables = {"GIT_TERMINAL_PROMPT": "0", "HELM_DEBUG": "false", **variables}
            done = run_process([str(program), *command[1:]], variables, seconds, stdin.encode(), folder)
    except subprocess.TimeoutExpired:
        message = f"{program.name} did not finish within {seconds:g} seconds; see {named('render_timeout')}"
        raise InputError(message) from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot run {program}: {getattr(error, 'strerror', error)}") from None
    if len(done.stdout) > MAX_FILE_BYTES:
        raise InputError(f"{program.name} printed more than {MAX_FILE_BYTES // 2**20} MiB")
    complaint = done.stderr.decode(errors="replace") or f"it ended with status {done.returncode}"
    return Output(done.stdout.decode(errors="replace"), complaint, failed=done.returncode != 0)


def fit_to_show(complaint: str, secrets: Sequence[str]) -> str:
    """The error alone, on one line."""
    # YAML's errors quote an alias or a tag without its first character.
    values = [form for secret in (*secrets, *vaulted.values, *vaulted.words) for form in (secret, secret.lstrip("*&!"))]
    values += [word for value in values if "{{" in value for word in _template_words(value)]
    said = without_values(_DISGUISED_VALUE.sub(HIDDEN, complaint), [*values, *url_logins(complaint)])
    error = said.partition("Error: ")[2] or said
    return " ".join(error.replace("Use --debug flag to render out invalid YAML", "").split())[:_COMPLAINT_CHARACTERS]


def _template_words(value: str) -> list[str]:
    """Helm quotes the word at which `tpl` stops. Those of a real template, which has `{{ ` or `{{.`, may be shown."""
    words = re.findall(r"[^\W_]+", value.partition("{{")[2])
    return words if _ACCIDENTAL_OPENING.search(value) else list(filter(looks_random, words))


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """One source's failure does not hide the next one's."""
    try:
        yield
    except InputError as error:
        problems += error.problems
    except OSError as error:
        problems.append(f"{error.filename}: {error.strerror}")
