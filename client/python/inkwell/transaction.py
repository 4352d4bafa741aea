"""A whole transaction in one round trip; see docs/reference/api.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from inkwell.calls import Call, Fields, bindings_of
from inkwell.outbox import Delivery, Envelope, fields_of


@dataclass(frozen=True)
class ResultOf:
    """As a named parameter: a cell in the first row of an earlier statement. Both count from 0."""

    statement: int
    column: int = 0


@dataclass(frozen=True)
class Result:
    rows: list[tuple[Any, ...]]
    rowcount: int
    lastrowid: int | None


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    replayed: bool


def _outcome_of(response: Fields) -> Outcome:
    results = [
        Result(result["packed_rows"] or [], result["rows_changed"], result["last_insert_rowid"])
        for result in response["results"]
    ]
    return Outcome(results, response["replayed"])


class Transaction(Call[Outcome]):
    """With a `key` it is applied once, however often it is run, and is resent if need be."""

    def __init__(self, key: str = "", *, read_only: bool = False) -> None:
        request = {"statements": [], "emit": [], "idempotency_key": key, "read_only": read_only}
        super().__init__("Execute", request, _outcome_of)

    def sql(
        self,
        sql: str,
        parameters: Sequence[Any] | Mapping[str, Any] = (),
        *,
        expect: int | None = None,
    ) -> Self:
        """The whole transaction fails unless the statement changes or returns `expect` rows."""
        return self._add({"sql": sql}, parameters, expect)

    def sql_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> Self:
        """Runs the statement for each row of positional values."""
        return self._add({"sql": sql, "batch": rows, "is_batch": True}, (), None)

    def template(
        self,
        name: str,
        parameters: Sequence[Any] | Mapping[str, Any] = (),
        *,
        expect: int | None = None,
    ) -> Self:
        return self._add({"template_name": name}, parameters, expect)

    def emit(self, *envelopes: Envelope) -> Self:
        self.request["emit"] += fields_of(envelopes)
        return self

    def acknowledge(self, delivery: Delivery) -> Self:
        """Fails if the entry has been handled, so that the writes happen exactly once."""
        expected = {"expected_sequence": delivery.sequence - 1}  # Sequences have no gaps.
        self.request["acknowledge"] = delivery.acknowledgment().request | expected
        return self

    def _add(
        self, statement: Fields, parameters: Sequence[Any] | Mapping[str, Any], expect: int | None
    ) -> Self:
        if isinstance(parameters, Mapping):
            statement["bindings"] = bindings = bindings_of(parameters)
            for binding in bindings:
                if isinstance(binding["value"], ResultOf):
                    binding["result"] = vars(binding.pop("value"))
        else:
            statement["args"] = parameters
        statement["pack_rows"] = True
        if expect is not None:
            statement["expect"] = {"min_rows": expect, "max_rows": expect}
        self.request["statements"].append(statement)
        return self
