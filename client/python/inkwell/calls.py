"""Inkwell's own features are values, which a connection of either kind runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

type Fields = dict[str, Any]


@dataclass
class Call[T]:
    """A unary method of proto/inkwell/v1, its request, and what to make of its response."""

    method: str
    request: Fields
    decode: Callable[[Fields], T]
    unlimited: bool = False


def ignore(response: Fields) -> None:
    """Decodes a response that says nothing."""


def bindings_of(values: Mapping[str, Any]) -> list[Fields]:
    return [{"name": name, "value": value} for name, value in values.items()]


def migrate(module: str, migrations: Iterable[str | Sequence[str]]) -> Call[list[int]]:
    """Applies what is pending, and gives its versions. A migration is a statement or a list."""
    plan = [
        {"version": version, "statements": [step] if isinstance(step, str) else step}
        for version, step in enumerate(migrations, start=1)
    ]
    return Call(
        "ApplyMigrations",
        {"module": module, "migrations": plan},
        lambda response: [applied["version"] for applied in response["applied"]],
        unlimited=True,
    )


def register_template(name: str, sql: str, /, **constants: Any) -> Call[None]:
    definition = {"name": name, "sql": sql, "constants": bindings_of(constants)}
    return Call("RegisterTemplate", {"definition": definition}, ignore)


def list_templates() -> Call[dict[str, str]]:
    """The SQL of each template, by name."""
    return Call(
        "ListTemplates",
        {},
        lambda response: {each["name"]: each["sql"] for each in response["templates"]},
    )


def delete_template(name: str) -> Call[None]:
    return Call("DeleteTemplate", {"name": name}, ignore)
