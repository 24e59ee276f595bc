"""IP addresses and CIDR ranges."""

from __future__ import annotations

import re
import string
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ..functions import CelError, Function, Opaque, function, method, quoted, since, succeeds

IP = "net.IP"
CIDR = "net.CIDR"

_Address = IPv4Address | IPv6Address
_PARSE_ERROR = "parse error during conversion from string"
_BROADCAST = IPv4Address("255.255.255.255")
_LINK_LOCAL_MULTICAST = IPv4Network("224.0.0.0/24")


def _ipv4_fault(text: str) -> str:
    """In the words of Go's net/netip."""
    field, count = "", 0
    for at, character in enumerate(text):
        if character in string.digits:
            if field == "0" or int(field + character) > 255:
                return f"IPv4 field has {'octet with leading zero' if field == '0' else 'value >255'}"
            field += character
        elif character != ".":
            return f"unexpected character (at {quoted(text[at:])})"
        elif not field or at == len(text) - 1:
            return f"IPv4 field must have at least one digit (at {quoted(text[at:])})"
        elif count == 3:
            return "IPv4 address too long"
        else:
            field, count = "", count + 1
    return "IPv4 address too short"


def _parsed(text: str) -> _Address:
    try:
        return ip_address(text)
    except ValueError:
        separator = re.search("[.:]", text)
        fault = "unable to parse IP" if not separator else _ipv4_fault(text) if separator[0] == "." else "invalid IPv6"
        raise CelError(f"ParseAddr({quoted(text)}): {fault}") from None


def _unmapped(address: _Address, text: str) -> _Address:
    if isinstance(address, IPv6Address) and address.ipv4_mapped is not None:
        raise CelError(f"IPv4-mapped IPv6 address {quoted(text)} is not allowed")
    return address


@lru_cache(maxsize=1024)
def _address(text: str) -> _Address:
    try:
        address = _parsed(text)
    except CelError as error:
        raise CelError(f"IP Address {quoted(text)} {_PARSE_ERROR}: {error}") from None
    if "%" in text:
        raise CelError(f"IP address {quoted(text)} with zone value is not allowed")
    return _unmapped(address, text)


def _ip(text: str) -> Opaque:
    return Opaque(IP, str(_address(text)))


def _prefix(text: str) -> tuple[_Address, str]:
    start, slash, bits = text.rpartition("/")
    try:
        if not slash:
            raise CelError("no '/'")
        address = _parsed(start)
        if "%" in start:
            raise CelError("IPv6 zones cannot be present in a prefix")
        if not re.fullmatch("0|[1-9][0-9]{0,17}", bits):
            raise CelError(f"bad bits after slash: {quoted(bits)}")
        if int(bits) > address.max_prefixlen:
            raise CelError("prefix length out of range")
    except CelError as error:
        raise CelError(f"network address {_PARSE_ERROR}: netip.ParsePrefix({quoted(text)}): {error}") from None
    return _unmapped(address, text), bits


def _cidr(text: str) -> Opaque:
    try:
        address, bits = _prefix(text)
    except CelError as error:
        raise CelError(f"network address {_PARSE_ERROR}: {error}") from None
    return Opaque(CIDR, f"{address}/{bits}")


def _network(cidr: Opaque) -> IPv4Network | IPv6Network:
    return ip_network(cidr.text, strict=False)


def _contains_ip(cidr: Opaque, other: Opaque | str) -> bool:
    if isinstance(other, str) and not succeeds(_address)(other):
        raise CelError("no such overload")
    return _address(other if isinstance(other, str) else other.text) in _network(cidr)


def _contains_cidr(cidr: Opaque, other: Opaque | str) -> bool:
    inner = _network(_cidr(other) if isinstance(other, str) else other)
    return inner.network_address in _network(cidr) and inner.prefixlen >= _network(cidr).prefixlen


def _is_link_local_multicast(address: _Address) -> bool:
    return address in _LINK_LOCAL_MULTICAST if address.version == 4 else int(address) >> 112 & 0xFF0F == 0xFF02


def _is_global_unicast(address: _Address) -> bool:
    is_special = address.is_unspecified or address.is_loopback or address.is_multicast or address.is_link_local
    return not is_special and address != _BROADCAST


def _getter(signature: str, get: Callable[[_Address], object]) -> Function:
    return method(IP, signature, lambda ip: get(_address(ip.text)))


FUNCTIONS = since(
    30,
    [
        function(f"ip(string) -> {IP}", _ip),
        function("isIP(string) -> bool", succeeds(_address)),
        function("ip.isCanonical(string) -> bool", lambda text: str(_address(text)) == text),
        _getter("family() -> int", lambda address: address.version),
        _getter("isUnspecified() -> bool", lambda address: address.is_unspecified),
        _getter("isLoopback() -> bool", lambda address: address.is_loopback),
        _getter("isLinkLocalMulticast() -> bool", _is_link_local_multicast),
        _getter("isLinkLocalUnicast() -> bool", lambda address: address.is_link_local),
        _getter("isGlobalUnicast() -> bool", _is_global_unicast),
        function(f"cidr(string) -> {CIDR}", _cidr),
        function("isCIDR(string) -> bool", succeeds(_cidr)),
        *(method(CIDR, f"containsIP({other}) -> bool", _contains_ip) for other in ("string", IP)),
        *(method(CIDR, f"containsCIDR({other}) -> bool", _contains_cidr) for other in ("string", CIDR)),
        method(CIDR, f"ip() -> {IP}", lambda cidr: Opaque(IP, cidr.text.partition("/")[0])),
        method(CIDR, f"masked() -> {CIDR}", lambda cidr: Opaque(CIDR, str(_network(cidr)))),
        method(CIDR, "prefixLength() -> int", lambda cidr: _network(cidr).prefixlen),
        *(function(f"string({name}) -> string", lambda value: value.text) for name in (IP, CIDR)),
    ],
)
