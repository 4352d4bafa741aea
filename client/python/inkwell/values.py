"""Values that the extension does not convert by itself."""

import enum
import operator
import sys
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any
from uuid import UUID

adapters: dict[type, Callable[[Any], object]] = {}

converters: dict[str, Callable[[bytes], object]] = {
    "DATE": lambda text: date.fromisoformat(text.decode()),
    "DATETIME": lambda text: datetime.fromisoformat(text.decode()),
    "TIMESTAMP": lambda text: datetime.fromisoformat(text.decode()),
    "UUID": lambda text: UUID(text.decode()),
}


def register_adapter[T](kind: type[T], adapter: Callable[[T], object], /) -> None:
    """Has parameters of exactly this type bound as what `adapter` makes of them."""
    adapters[kind] = adapter


def register_converter(declared_type: str, converter: Callable[[bytes], object], /) -> None:
    """With `detect_types`, gives `converter` the bytes of each value of columns of that type."""
    converters[declared_type.upper()] = converter


def adapt(value: Any) -> object:
    if adapter := adapters.get(type(value)):
        return adapter(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, time):
        return value.isoformat()
    if isinstance(value, str):
        return value.value if isinstance(value, enum.Enum) else str.__str__(value)
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.number | numpy.bool_):
        return value.item()
    if isinstance(value, float):
        return float(value)
    return operator.index(value) if hasattr(value, "__index__") else value


class Instant(datetime):
    """A time with a seventh fraction digit, as .NET writes them. It is stored again unchanged."""

    nanosecond = 0

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        if timespec != "auto" or not self.nanosecond:
            return super().isoformat(sep, timespec)
        text = super().isoformat(sep, "microseconds")
        return f"{text[:26]}{self.nanosecond // 100}{text[26:]}"


def parse_instant(stored: str) -> Instant:
    instant = Instant.fromisoformat(stored)
    instant.nanosecond = int(stored[26]) * 100
    return instant
