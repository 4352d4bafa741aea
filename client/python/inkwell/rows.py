"""What a cursor makes of its rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from inkwell import values

if TYPE_CHECKING:
    from inkwell._native import Description

type Values = tuple[Any, ...]
type RowFactory = Callable[[Any, Values], Any]


class Described(Protocol):
    @property
    def description(self) -> "Sequence[Description] | None": ...


class Row:
    """A row factory whose rows take an index, or a column's name in any letter case."""

    __slots__ = ("_columns", "_values")

    def __init__(self, cursor: Described, row: Values) -> None:
        self._columns = cursor.description or ()
        self._values = row

    def keys(self) -> list[str]:
        return [column[0] for column in self._columns]

    def __getitem__(self, key: int | slice | str) -> Any:
        if not isinstance(key, str):
            return self._values[key]
        wanted = key.lower()
        for column, value in zip(self._columns, self._values, strict=True):
            if column[0].lower() == wanted:
                return value
        raise IndexError(f"the row has no column {key!r}")

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and (self.keys(), self[:]) == (other.keys(), other[:])

    def __hash__(self) -> int:
        return hash(self._values)

    def __repr__(self) -> str:
        return f"Row({dict(zip(self.keys(), self._values, strict=True))})"


def converted(rows: list[Values], columns: "Sequence[Description]") -> list[Values]:
    """Applies the converter for the first word of each column's declared type."""
    found = [values.converters.get(re.split(r"[ (]", column[1])[0].upper()) for column in columns]
    if not any(found):
        return rows
    return [
        tuple(
            value
            if convert is None or value is None
            else convert(value if isinstance(value, bytes) else str(value).encode())
            for convert, value in zip(found, row, strict=True)
        )
        for row in rows
    ]
