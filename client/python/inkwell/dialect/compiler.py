"""Writes the exact SQL of docs/reference/exact-sql.md for expressions on Numeric."""

import re
from functools import reduce
from typing import Any

from sqlalchemy import types
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler, SQLiteTypeCompiler
from sqlalchemy.sql import compiler, elements, functions, operators

_DIGITS_OF_QUOTIENT = 16
_OPERATORS = {
    operators.add: "exact_decimal_add({0}, {1})",
    operators.sub: "exact_decimal_sub({0}, {1})",
    operators.mul: "exact_decimal_mul({0}, {1})",
    operators.truediv: f"decimal_div({{0}}, {{1}}, {_DIGITS_OF_QUOTIENT})",
    operators.floordiv: "decimal_div({0}, {1}, 0, 'floor')",
}
_FUNCTIONS = {
    "abs": "decimal_abs({0})",
    "avg": f"decimal_avg({{0}}, {_DIGITS_OF_QUOTIENT})",
    "round": "decimal_round({0})",
    "sum": "exact_decimal_sum({0})",
}
# SQLite drops the collation of what these pass on.
_PASSING = {"coalesce", "ifnull", "max", "min", "nullif"}


def _stored_type(expression: Any) -> Any:
    kind = expression.type
    while isinstance(kind, types.TypeDecorator):
        kind = kind.impl_instance
    return kind


def _is_exact(expression: Any) -> bool:
    if isinstance(expression, elements.Grouping | elements.Label | elements.Over):
        return _is_exact(expression.element)
    if isinstance(expression, elements.BinaryExpression) and expression.operator in _OPERATORS:
        return _is_exact_arithmetic([expression.left, expression.right])
    if isinstance(expression, functions.Function) and expression.name.lower() in _FUNCTIONS:
        return any(map(_is_exact, expression.clauses))
    return _stored_type(expression)._type_affinity is types.Numeric


def _is_real(expression: Any) -> bool:
    if isinstance(expression, elements.BindParameter | elements.ColumnClause | elements.Cast):
        return isinstance(_stored_type(expression), types.Float)
    return not _is_exact(expression) and isinstance(_stored_type(expression), types.NumericCommon)


def _is_exact_arithmetic(operands: list[Any]) -> bool:
    return any(map(_is_exact, operands)) and not any(map(_is_real, operands))


class ExactCompiler(SQLiteCompiler):
    locks_rows = False

    def for_update_clause(self, select: Any, **kw: Any) -> str:
        self.locks_rows = True
        return ""

    def _arithmetic(self, operator: Any, operands: list[Any], kw: dict[str, Any]) -> str:
        """With a Float among them, the exact operands become floating point too."""
        texts = [self.process(operand, **kw) for operand in operands]
        template = _OPERATORS[operator]
        if _is_exact_arithmetic(operands):
            texts = [f"'{text}'" if re.fullmatch(r"-?\d+\.\d+", text) else text for text in texts]
        else:
            texts = [f"CAST({text} AS REAL)" for text in texts]
            sign = " / " if operator is operators.floordiv else compiler.OPERATORS[operator]
            template = f"{'floor' if operator is operators.floordiv else ''}({{0}}{sign}{{1}})"
        return reduce(template.format, texts)

    def visit_binary(self, binary: Any, *arguments: Any, **kw: Any) -> Any:
        operands = [binary.left, binary.right]
        if binary.operator in _OPERATORS and any(map(_is_exact, operands)):
            return self._arithmetic(binary.operator, operands, kw)
        return super().visit_binary(binary, *arguments, **kw)

    def visit_expression_clauselist(self, clauselist: Any, **kw: Any) -> Any:
        if clauselist.operator in _OPERATORS and any(map(_is_exact, clauselist.clauses)):
            return self._arithmetic(clauselist.operator, list(clauselist.clauses), kw)
        return super().visit_expression_clauselist(clauselist, **kw)

    def visit_unary(self, unary: Any, *arguments: Any, **kw: Any) -> Any:
        if unary.operator is operators.neg and _is_exact(unary.element):
            return f"exact_decimal_sub(0, {self.process(unary.element, **kw)})"
        return super().visit_unary(unary, *arguments, **kw)

    def visit_over(self, over: Any, **kw: Any) -> Any:
        return super().visit_over(over, **kw | {"has_suffix": over.element})

    def visit_funcfilter(self, funcfilter: Any, **kw: Any) -> Any:
        return super().visit_funcfilter(funcfilter, **kw | {"has_suffix": funcfilter.func})

    def visit_function(self, func: Any, add_to_result_map: Any = None, **kw: Any) -> str:
        text = super().visit_function(func, add_to_result_map, **kw)
        name = func.name.lower()
        if name in _FUNCTIONS and _is_exact(func):
            return _FUNCTIONS[name].format(text[len(name) + 1 : -1])
        if name not in _PASSING or kw.get("has_suffix") is func:
            return text
        if _is_exact(func):
            return f"({text} COLLATE exact_decimal)"
        is_instant = getattr(_stored_type(func), "timezone", False)
        return f"({text} COLLATE exact_instant)" if is_instant else text


class ExactTypeCompiler(SQLiteTypeCompiler):
    def visit_NUMERIC(self, type_: Any, **kw: Any) -> str:
        return "TEXT COLLATE exact_decimal"

    visit_DECIMAL = visit_NUMERIC

    def visit_inexact_numeric(self, type_: Any, **kw: Any) -> str:
        return super().visit_NUMERIC(type_, **kw)

    def visit_DATETIME(self, type_: Any, **kw: Any) -> Any:
        return (
            "TEXT COLLATE exact_instant" if type_.timezone else super().visit_DATETIME(type_, **kw)
        )

    def visit_TIMESTAMP(self, type_: Any, **kw: Any) -> str:
        return "TEXT COLLATE exact_instant" if type_.timezone else "TIMESTAMP"
