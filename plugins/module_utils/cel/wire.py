"""Protobuf's wire format, in which the engine gives and takes syntax trees. It ships no Python classes for them."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

_VARINT, _FIXED64, _BYTES = 0, 1, 2


class Message:
    def __init__(self, data: bytes) -> None:
        self.fields: dict[int, list[Any]] = defaultdict(list)
        at = 0
        while at < len(data):
            tag, at = _read_varint(data, at)
            size, at = _read_varint(data, at) if tag & 7 in (_VARINT, _BYTES) else (8 if tag & 7 == _FIXED64 else 4, at)
            if tag & 7 == _VARINT:
                self.fields[tag >> 3].append(size)
            else:
                self.fields[tag >> 3].append(data[at : at + size])
                at += size

    def has(self, number: int) -> bool:
        return bool(self.fields.get(number))

    def integer(self, number: int) -> int:
        return int(self.fields[number][-1]) if self.has(number) else 0

    def data(self, number: int) -> bytes:
        return bytes(self.fields[number][-1]) if self.has(number) else b""

    def text(self, number: int) -> str:
        return self.data(number).decode()

    def message(self, number: int) -> Message:
        return Message(self.data(number))

    def messages(self, number: int) -> list[Message]:
        return list(map(Message, self.fields.get(number, ())))

    def packed(self, number: int) -> list[int]:
        data, at, values = self.data(number), 0, []
        while at < len(data):
            value, at = _read_varint(data, at)
            values.append(value)
        return values


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _BYTES) + _varint(len(data)) + data


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def _varint(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])
