"""IP addresses and CIDR ranges."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ..functions import CelError, Function, Opaque, function, method, quoted, since, succeeds

IP = "net.IP"
CIDR = "net.CIDR"

_Address = IPv4Address | IPv6Address
_BROADCAST = IPv4Address("255.255.255.255")
_LINK_LOCAL_MULTICAST = IPv4Network("224.0.0.0/24")


@lru_cache(maxsize=1024)
def _address(text: str) -> _Address:
    try:
        address = ip_address(text)
    except ValueError:
        raise CelError(f"IP Address {quoted(text)} parse error during conversion from string") from None
    if isinstance(address, IPv6Address) and address.scope_id:
        raise CelError(f"IP address {quoted(text)} with zone value is not allowed")
    if isinstance(address, IPv6Address) and address.ipv4_mapped is not None:
        raise CelError(f"IPv4-mapped IPv6 address {quoted(text)} is not allowed")
    return address


def _ip(text: str) -> Opaque:
    return Opaque(IP, str(_address(text)))


def _cidr(text: str) -> Opaque:
    start, _, bits = text.rpartition("/")
    is_valid = re.fullmatch("0|[1-9][0-9]{0,2}", bits) and succeeds(_address)(start)
    if not is_valid or int(bits) > _address(start).max_prefixlen:
        raise CelError(f"network address parse error during conversion from string: {quoted(text)}")
    return Opaque(CIDR, f"{_address(start)}/{bits}")


def _network(cidr: Opaque) -> IPv4Network | IPv6Network:
    return ip_network(cidr.text, strict=False)


def _contains_ip(cidr: Opaque, other: Opaque | str) -> bool:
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
