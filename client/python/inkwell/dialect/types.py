"""Numeric and DateTime(timezone=True) in exact columns."""

from collections.abc import Callable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import types
from sqlalchemy.dialects.sqlite.base import DATETIME, SQLiteDialect

type Processor = Callable[[Any], Any]


def _decimal_of(value: Any) -> Any:
    return Decimal(repr(value) if isinstance(value, float) else value)


class ExactNumeric(types.Numeric[Any]):
    """Stores every digit. The scale only pads a result with zeros."""

    def bind_processor(self, dialect: Any) -> Processor:
        return lambda value: _decimal_of(value) if isinstance(value, float | str) else value

    def literal_processor(self, dialect: Any) -> Processor:
        return lambda value: f"'{_decimal_of(value)}'"

    def result_processor(self, dialect: Any, coltype: Any) -> Processor:
        if not self.asdecimal:
            return lambda value: None if value is None else float(value)
        scale = self.scale or 0
        unit, zero = Decimal(1).scaleb(-scale), Decimal(0).scaleb(-scale)

        def process(value: Any) -> Any:
            if value is None or (type(value) is Decimal and value.same_quantum(unit)):
                return value
            number = _decimal_of(value)
            padded = number + zero  # Arithmetic rounds to the context's precision.
            return padded if padded == number else number

        return process


class InexactNumeric(types.NUMERIC[Any]):
    """A column that another program declared NUMERIC or DECIMAL, and that holds REALs."""

    __visit_name__ = "inexact_numeric"

    @property
    def _type_affinity(self) -> Any:  # So Alembic casts the values, when it makes the column exact.
        return InexactNumeric


class ExactDateTime(DATETIME):
    """No time gains or loses a zone."""

    def bind_processor(self, dialect: Any) -> Processor:
        as_text: Any = super().bind_processor(dialect)

        def process(value: Any) -> Any:
            if isinstance(value, datetime) and (value.utcoffset() is not None) != self.timezone:
                wanted = "an aware" if self.timezone else "a naive"
                raise ValueError(f"DateTime(timezone={self.timezone}) takes {wanted} datetime")
            return value if self.timezone else as_text(value)

        return process

    def literal_processor(self, dialect: Any) -> Processor:
        bind = self.bind_processor(dialect)
        return lambda value: f"'{bind(value).isoformat() if self.timezone else bind(value)}'"

    def result_processor(self, dialect: Any, coltype: Any) -> Any:
        if not self.timezone:
            return super().result_processor(dialect, coltype)

        def process(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            time = datetime.fromisoformat(value)  # Without an offset, it is SQLite's own UTC.
            return time if time.tzinfo else time.replace(tzinfo=UTC)

        return process


COLSPECS = {**SQLiteDialect.colspecs, types.Numeric: ExactNumeric, types.DateTime: ExactDateTime}


def reflected(declared: types.TypeEngine[Any], described: str) -> types.TypeEngine[Any]:
    """SQLite's PRAGMAs do not show collations, but a cursor's description does."""
    if described == "exact_decimal":
        return types.NUMERIC()
    if described == "exact_instant":
        return types.DATETIME(timezone=True)
    if isinstance(declared, types.Numeric):
        return InexactNumeric(declared.precision, declared.scale)
    return declared
