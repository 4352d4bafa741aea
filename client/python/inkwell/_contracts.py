"""Python's types as the contracts of docs/reference/values.md."""

import enum
import typing
from datetime import date, datetime
from decimal import Decimal
from types import NoneType
from typing import Any
from uuid import UUID

from inkwell.calls import Fields

_KINDS: dict[Any, str] = {
    bool: "bool",
    int: "int64",
    Decimal: "decimal",
    str: "string",
    UUID: "guid",
    date: "date",
    datetime: "instant",
    bytes: "bytes",
}


def without_none(annotation: Any) -> Any:
    others = [part for part in typing.get_args(annotation) if part is not NoneType]
    return others[0] if len(others) == 1 and NoneType in typing.get_args(annotation) else annotation


def contract_of(name: str, annotation: Any) -> Fields:
    kind = without_none(annotation)
    contract = {"name": name, "nullable": kind is not annotation}
    if isinstance(kind, enum.EnumType):
        return contract | {"kind": "enum", "enum_members": list(kind.__members__)}
    if kind not in _KINDS:
        known = ", ".join(each.__name__ for each in _KINDS)
        raise TypeError(f"{name} is a {annotation}, and must be an enum or one of {known}")
    return contract | {"kind": _KINDS[kind]}
