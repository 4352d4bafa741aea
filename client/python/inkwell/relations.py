"""Builds the typed queries of docs/reference/relations.md. A string stands for a field."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NoReturn

from inkwell._contracts import contract_of
from inkwell.calls import Call, Fields, bindings_of


class Expression:
    """Combine conditions with &, | and ~. Any other operand is a constant."""

    def __init__(self, node: Fields, parameters: Iterable[Fields] = ()) -> None:
        self.node = node
        self.parameters = tuple(parameters)

    def _compare(self, operator: str, other: object) -> "Expression":
        right = other if isinstance(other, Expression) else Expression({"constant": other})
        comparison = {"op": operator, "left": self.node, "right": right.node}
        return Expression({"comparison": comparison}, self.parameters + right.parameters)

    def _connect(self, name: str, other: "Expression") -> "Expression":
        node = {name: {"operands": [self.node, other.node]}}
        return Expression(node, self.parameters + other.parameters)

    def __eq__(self, other: object) -> "Expression":  # type: ignore[override]
        return self._compare("equal", other)

    def __ne__(self, other: object) -> "Expression":  # type: ignore[override]
        return self._compare("not_equal", other)

    def __lt__(self, other: object) -> "Expression":
        return self._compare("less", other)

    def __le__(self, other: object) -> "Expression":
        return self._compare("less_or_equal", other)

    def __gt__(self, other: object) -> "Expression":
        return self._compare("greater", other)

    def __ge__(self, other: object) -> "Expression":
        return self._compare("greater_or_equal", other)

    def __and__(self, other: "Expression") -> "Expression":
        return self._connect("all", other)

    def __or__(self, other: "Expression") -> "Expression":
        return self._connect("any", other)

    def __invert__(self) -> "Expression":
        return Expression({"negation": self.node}, self.parameters)

    def __bool__(self) -> NoReturn:
        raise TypeError("combine conditions with &, | and ~, and not with and, or and not")


MISSING = Expression({"missing": {}})


def field(name: str, binding: str = "") -> Expression:
    return Expression({"field": {"name": name, "binding": binding}})


def parameter(name: str, kind: type) -> Expression:
    return Expression({"parameter": name}, [contract_of(name, kind)])


def _field_of(key: str | Expression) -> Fields:
    return (field(key) if isinstance(key, str) else key).node


def ascending(key: str | Expression, nulls: Literal["first", "last"] | None = None) -> Fields:
    return {"value": _field_of(key), "direction": "ascending", "nulls": nulls}


def descending(key: str | Expression, nulls: Literal["first", "last"] | None = None) -> Fields:
    return ascending(key, nulls) | {"direction": "descending"}


def _sort_keys(keys: Iterable[str | Fields]) -> list[Fields]:
    return [ascending(key) if isinstance(key, str) else key for key in keys]


@dataclass(frozen=True)
class Relation:
    node: Fields
    parameters: tuple[Fields, ...] = ()
    fields: Sequence[str] = ()
    page_size: int = 0

    def where(self, condition: Expression) -> "Relation":
        return self._then("filter", {"predicate": condition.node}, condition.parameters)

    def join(self, right: "Relation", on: Expression, *, left: bool = False) -> "Relation":
        kind = "left" if left else "inner"
        node = {"left": self.node, "right": right.node, "kind": kind, "predicate": on.node}
        return Relation({"join": node}, self.parameters + right.parameters + on.parameters)

    def project(self, binding: str, /, **fields: Expression) -> "Relation":
        assignments = [{"name": name, "value": value.node} for name, value in fields.items()]
        used = [each for value in fields.values() for each in value.parameters]
        return self._then("project", {"binding": binding, "fields": assignments}, used)

    def first_of_each(self, *keys: str | Expression, by: Sequence[str | Fields]) -> "Relation":
        return self._then(
            "representative", {"keys": [*map(_field_of, keys)], "order": _sort_keys(by)}
        )

    def order_by(self, *keys: str | Fields) -> "Relation":
        return self._then("order", {"keys": _sort_keys(keys)})

    def select(self, *fields: str) -> "Relation":
        """Chooses the fields of the result."""
        return replace(self, fields=fields)

    def limit(self, rows: int) -> "Relation":
        """The most rows of a page. It needs an order."""
        return replace(self, page_size=rows)

    def compile(self, template: str = "") -> Call[str]:
        """Gives the SQL. With a name, it is also stored as a template."""
        request = {"query": self._query(), "template_name": template}
        return Call("CompileRelation", request, lambda response: response["definition"]["sql"])

    def request(self, parameters: Mapping[str, Any], after: bytes | None) -> Fields:
        return {"query": self._query(), "parameters": bindings_of(parameters), "cursor": after}

    def _then(self, name: str, node: Fields, used: Iterable[Fields] = ()) -> "Relation":
        node = {name: node | {"input": self.node}}
        return replace(self, node=node, parameters=(*self.parameters, *used))

    def _query(self) -> Fields:
        distinct = [
            each for i, each in enumerate(self.parameters) if each not in self.parameters[:i]
        ]
        return {
            "root": self.node,
            "parameters": distinct,
            "fields": self.fields,
            "limit": self.page_size,
        }


def table(
    name: str,
    fields: Mapping[str, Any],
    *,
    identity: Sequence[str],
    ascii: Sequence[str] = (),
    binding: str = "",
) -> Relation:
    """`fields` gives each column's type. Only the strings named in `ascii` can be sorted."""
    source = {
        "binding": binding or name,
        "table": name,
        "fields": [{"contract": contract_of(*each)} for each in fields.items()],
        "identity": identity,
        "ascii_fields": ascii,
    }
    return Relation({"source": source})


def entity(name: str, *, ascii: Sequence[str] = (), binding: str = "") -> Relation:
    source = {"binding": binding or name, "entity_name": name, "ascii_fields": ascii}
    return Relation({"source": source})


@dataclass(frozen=True)
class Page:
    """A field that is missing, as after a left join, is `...`. Pass `next` on as `after`."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    next: bytes | None

    @staticmethod
    def of(messages: list[Fields]) -> "Page":
        return Page(
            [column["name"] for column in messages[0]["columns"]],
            [row for message in messages for row in message["rows"]],
            messages[-1]["next_cursor"] or None,
        )
