"""Named formats. What `validate` gives may end up in a message, so its words are the API server's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from ..functions import CelError, Opaque, function, method, since
from .urls import parse_request_uri

FORMAT = "kubernetes.NamedFormat"

_Validate = Callable[[str], Iterator[str]]

_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAME = "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]"
_ALPHANUMERIC_ENDS = "must start and end with an alphanumeric character"
_NAME_RULE = f"consist of alphanumeric characters, '-', '_' or '.', and {_ALPHANUMERIC_ENDS}"
_LOWER_CASE = "must consist of lower case alphanumeric characters"
_UUID = "(?i)" + "-?".join(f"[0-9a-f]{{{length}}}" for length in (8, 4, 4, 4, 12))
_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|[A-Za-z0-9+/]{4})"
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:.[0-9]+)?(?:z|[-+][0-9]{2}:[0-9]{2})"


def _name(longest: int, pattern: str, rule: str, examples: str, text: str) -> Iterator[str]:
    if len(text.encode()) > longest:
        yield f"must be no more than {longest} characters"
    if not re.fullmatch(pattern, text):
        listed = " or ".join(f"'{example}', " for example in examples.split())
        yield f"{rule} (e.g. {listed}regex used for validation is '{pattern}')"


_subdomain = partial(
    _name,
    253,
    rf"{_LABEL}(\.{_LABEL})*",
    f"a lowercase RFC 1123 subdomain {_LOWER_CASE}, '-' or '.', and {_ALPHANUMERIC_ENDS}",
    "example.com",
)
_dns1035_label = partial(
    _name,
    63,
    "[a-z]([-a-z0-9]*[a-z0-9])?",
    f"a DNS-1035 label {_LOWER_CASE} or '-', start with an alphabetic character, "
    "and end with an alphanumeric character",
    "my-name abc-123",
)
_label_value = partial(
    _name, 63, f"({_NAME})?", f"a valid label must be an empty string or {_NAME_RULE}", "MyValue my_value 12345"
)
_name_part = partial(_name, 63, _NAME, f"must {_NAME_RULE}", "MyName my.name 123-abc")


def _label(text: str) -> Iterator[str]:
    rule = f"a lowercase RFC 1123 label {_LOWER_CASE} or '-', and {_ALPHANUMERIC_ENDS}"
    is_subdomain = re.fullmatch(rf"{_LABEL}(\.{_LABEL})+", text)
    for problem in _name(63, _LABEL, rule, "my-name 123-abc", text):
        yield "must not contain dots" if is_subdomain and problem.startswith(rule) else problem


def _prefix(validate: _Validate, text: str) -> Iterator[str]:
    # Kubernetes puts one letter in the place of the last two characters.
    return validate(text[:-2] + "a" if len(text) > 1 and text.endswith("-") else text)


def _qualified_name(text: str) -> Iterator[str]:
    prefix, slash, name = text.rpartition("/")
    if "/" in prefix:
        with_prefix = "with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')"
        yield f"a qualified name {next(_name_part(''))} {with_prefix}"
        return
    if slash:
        yield from (f"prefix part {one}" for one in (_subdomain(prefix) if prefix else ["must be non-empty"]))
    yield from (f"name part {one}" for one in ([] if name else ["must be non-empty"]) + list(_name_part(name)))


def _uri(text: str) -> Iterator[str]:
    try:
        parse_request_uri(text)
    except CelError as error:
        yield str(error)


def _is_date(text: str) -> bool:
    try:
        # Python has no year 0, which is a leap year as 2000 is.
        return bool(
            re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and date.fromisoformat(re.sub("^0000", "2000", text))
        )
    except ValueError:
        return False


def _is_datetime(text: str) -> bool:
    day, *times = text.lower().split("t")
    return bool(times and _is_date(day) and re.fullmatch(_TIME, times[0]))


def _tested(is_valid: Callable[[str], object], problem: str) -> _Validate:
    return lambda text: iter([] if is_valid(text) else [problem])


_NAMES: dict[str, _Validate] = {"dns1123Label": _label, "dns1123Subdomain": _subdomain, "dns1035Label": _dns1035_label}
_FORMATS: dict[str, _Validate] = {
    **_NAMES,
    **{f"{name}Prefix": partial(_prefix, validate) for name, validate in _NAMES.items()},
    "qualifiedName": _qualified_name,
    "labelValue": _label_value,
    "uri": _uri,
    "uuid": _tested(partial(re.fullmatch, _UUID), "does not match the UUID format"),
    "byte": _tested(partial(re.fullmatch, _BASE64), "invalid base64"),
    "date": _tested(_is_date, "invalid date"),
    "datetime": _tested(_is_datetime, "invalid datetime"),
}

FUNCTIONS = since(
    31,
    [
        *(function(f"format.{name}() -> {FORMAT}", partial(Opaque, FORMAT, name)) for name in _FORMATS),
        function(
            f"format.named(string) -> optional_type<{FORMAT}>",
            lambda name: Opaque(FORMAT, name) if name in _FORMATS else None,
        ),
        method(
            FORMAT,
            "validate(string) -> optional_type<list<string>>",
            lambda named, text: list(_FORMATS[named.text](text)) or None,
        ),
    ],
)
