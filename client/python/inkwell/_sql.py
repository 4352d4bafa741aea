"""The little that the driver must know of a statement before it sends it."""

import functools
import re
from collections.abc import Iterator
from typing import Literal

from inkwell.errors import misuse

_TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?(?:\*/|\Z)
      | ( '[^']*' | "[^"]*" | `[^`]*` | \[[^\]]*\] | [:@$]?\w[\w$]* | [();] )""",
    re.DOTALL | re.VERBOSE,
)
_ROW_WRITES = {"INSERT", "REPLACE", "UPDATE", "DELETE"}

type Kind = Literal["rows", "schema", "other"]


def _tokens(sql: str) -> Iterator[str]:
    return (match[1] for match in _TOKEN.finditer(sql) if match[1])


def _verb_after_with(tokens: Iterator[str]) -> str:
    depth, previous = 0, ""
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth == 0 and previous == ")" and token in _ROW_WRITES | {"SELECT", "VALUES"}:
            return token
        previous = token
    return ""


def _require_one_statement(words: list[str]) -> None:
    while words and words[-1] == ";":
        words.pop()
    is_trigger = words[:1] == ["CREATE"] and "TRIGGER" in words[1:3]
    for index, word in enumerate(words):
        if word == ";" and (not is_trigger or words[index - 2 : index] == [";", "END"]):
            raise misuse("execute takes one statement at a time; use executescript for several")


@functools.lru_cache(maxsize=512)
def kind_of(sql: str) -> Kind:
    """What the one statement in `sql` changes."""
    if ";" in sql:
        _require_one_statement([token.upper() for token in _tokens(sql)])
    tokens = (token.upper() for token in _tokens(sql))
    verb = next(tokens, "")
    if (_verb_after_with(tokens) if verb == "WITH" else verb) in _ROW_WRITES:
        return "rows"
    return "schema" if verb in ("CREATE", "ALTER", "DROP") else "other"


def parameter_names(sql: str) -> tuple[str, ...]:
    """In the order in which SQLite numbers them."""
    marks = dict.fromkeys(token for token in _tokens(sql) if token[0] in ":@$")
    return tuple(mark[1:] for mark in marks)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
