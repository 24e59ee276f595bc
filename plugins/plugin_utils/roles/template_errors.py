"""Says why a variable could not be templated, without quoting a password that only looks like a template."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import Environment, TemplateSyntaxError

from ...module_utils.base.data import strings_in
from ...module_utils.secrets import vaulted
from ...module_utils.secrets.masking import HIDDEN, scrubbed, without_values
from ...module_utils.secrets.spellings import SHORT

_UNDEFINED = re.compile(r"'\w+' is undefined|'[\w .]+' has no attribute '[^']*'")
_OPENING = re.compile(r"\{[{%#]")
# People put a space in their templates, and password generators put none in their passwords.
_ACCIDENTAL_OPENING = re.compile(r"\{[{%#](?![-+]?\s)")
_OLD_PREAMBLE = "original message: "
_OLD_TYPE_ERROR = re.compile(r"Unexpected templating type error occurred on \(.*\): ", re.DOTALL)
# A quote may be left open, since only the first line of a message is kept.
_QUOTED = re.compile(r"""(?<!\w)b?(?:'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)""")
_ARGUMENTS = re.compile(r"(?<=\w)\(.*| in search paths?: .*")
"""Such as the command of a `pipe` lookup, which is not in quotes."""
_JINJAS_WORDS = re.compile(r"[\w.]+ object|dict|list|str|int|NoneType|end of [a-z ]+|end[a-z]+|else|elif|\W{1,2}")
OF_OTHER_HOSTS = frozenset(["hostvars", "groups", "vars"])
"""They are large, and to look into `hostvars` is to template every host's variables."""


def template_problem(error: Exception, name: str, variables: Mapping[str, Any]) -> str:
    templates = dict(templates_behind(name, variables))
    if suspects := [path for path, text in templates.items() if _ACCIDENTAL_OPENING.search(text)]:
        return (
            f"cannot be templated, and the reason may quote a secret. Look at {', '.join(suspects[:3])}: "
            "if it is not a template, mark it !unsafe; if it is, write a space after each {{ to see the reason"
        )
    return vaulted.finder(with_words=True).replace(_reason(error), HIDDEN)


def file_problem(error: Exception, text: str, variables: Mapping[str, Any]) -> str:
    """For a template's file, whose `text` may be shown. A filter may quote any value, so no value is."""
    values = [one for name in variables.keys() - OF_OTHER_HOSTS for one in strings_in(variables[name])]
    accidents = [one for one in values if _ACCIDENTAL_OPENING.search(one)]
    written = "\n".join([text, *(one for one in values if _OPENING.search(one) and one not in accidents)])

    def shown(quoted: re.Match[str]) -> str:
        words = quoted[0][1:-1]
        is_a_name = quoted.string.startswith(" is undefined", quoted.end())
        is_a_plugin = quoted.string.endswith(" plugin ", 0, quoted.start())
        if words in written or is_a_plugin or _JINJAS_WORDS.fullmatch(words):
            return quoted[0]
        return quoted[0] if is_a_name and not any(words in one for one in accidents) else HIDDEN

    secrets = [one for one in values if len(one) > SHORT and one not in written]
    reason = scrubbed(without_values(_reason(error), secrets)).partition("\n")[0]
    return _QUOTED.sub(shown, _ARGUMENTS.sub("", reason)) + _line_of(error, text)


def _reason(error: Exception) -> str:
    # Before ansible-core 2.19, the message quotes the whole template, which may hold a Secret.
    reason = _OLD_TYPE_ERROR.sub("", str(error).rpartition(_OLD_PREAMBLE)[2].partition(". String: ")[0])
    return str((_UNDEFINED.findall(reason) or [reason])[-1])


def _line_of(error: Any, text: str) -> str:
    """Jinja knows it only for a syntax error, which may also lie in a variable or an included file."""
    while error and not isinstance(error, TemplateSyntaxError):
        error = error.__cause__ or error.__context__
    if not (error and error.lineno):
        return ""
    if error.name:
        return f" (line {error.lineno} of {error.name})"
    return f" (line {error.lineno})" if error.source and text.endswith(error.source) else ""


def templates_behind(name: str, variables: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Those in a variable, and in the variables that they name, each with its path."""
    for one in names_behind(name, variables):
        yield from templates_in(variables[one], one)


def names_behind(text: str, variables: Mapping[str, Any]) -> list[str]:
    """The variables that a text names, and those that their templates name."""
    names: dict[str, None] = {}
    texts = [text]
    for current in texts:
        for word in re.findall(r"\w+", current):
            if word in variables and word not in names and word not in OF_OTHER_HOSTS:
                names[word] = None
                texts += (template for _, template in templates_in(variables[word], word))
    return list(names)


def expressions_in(template: str) -> str:
    """The template without its plain text and its comments."""
    try:
        tokens = list(Environment(autoescape=True).lex(template))
    except TemplateSyntaxError:
        return template
    return "".join(text for _, sort, text in tokens if sort not in ("data", "comment"))


def templates_in(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, entry in value.items():
            yield from templates_in(entry, f"{path}.{key}")
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from templates_in(entry, f"{path}[{index}]")
    elif isinstance(value, str) and _OPENING.search(value):
        yield path, value
