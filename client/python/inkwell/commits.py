"""Conditional writes of documents, with a receipt; see docs/reference/receipts.md."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from inkwell import _json
from inkwell.calls import Call, Fields


class Address(NamedTuple):
    target: str
    partition: str
    id: str


class PortableJson(str):
    """A document that has a contract of its own, as docs/reference/documents.md describes."""


@dataclass(frozen=True)
class Item:
    value: Any
    token: str


@dataclass(frozen=True)
class CommitOutcome:
    """A conflict is a disposition, such as "precondition_failed", and not an exception."""

    disposition: str
    result: Any
    fingerprint: str  # Also the token of each item that the commit wrote.
    diagnostic: str


def _document_of(value: object) -> Fields:
    if isinstance(value, PortableJson):
        return {"portable_json": value}
    if value is None or isinstance(value, dict | list | tuple | float):
        return {"json": _json.dumps(value)}
    return {"scalar": value}


def _value_of(document: Fields) -> Any:
    if document["portable_json"] is not None:
        return PortableJson(document["portable_json"])
    return document["scalar"] if document["json"] is None else _json.loads(document["json"])


def _outcome_of(response: Fields) -> CommitOutcome:
    receipt, diagnostic = response["receipt"], response["diagnostic"]
    return CommitOutcome(
        response["disposition"],
        _value_of(receipt["result"]) if receipt else None,
        receipt["fingerprint"] if receipt else "",
        diagnostic["message"] if diagnostic else "",
    )


class Commit(Call[CommitOutcome]):
    """An exact retry gives the first receipt. A dict or a list is stored as JSON."""

    def __init__(self, receipt: Address, result: object) -> None:
        request = {
            "receipt_address": receipt._asdict(),
            "result": _document_of(result),
            "writes": [],
            "query_dependencies": [],
        }
        super().__init__("Commit", request, _outcome_of)

    def write(self, address: Address, value: object, token: str | None = None) -> Self:
        """The item must have this token, or without one must not exist."""
        self.request["writes"].append(
            {"address": address._asdict(), "value": _document_of(value), "expected_token": token}
        )
        return self

    def depends_on(self, query_fingerprint: str, guard: Address) -> Self:
        dependency = {"query_fingerprint": query_fingerprint, "guard": guard._asdict()}
        self.request["query_dependencies"].append(dependency)
        return self


def get_item(address: Address) -> Call[Item | None]:
    def decode(response: Fields) -> Item | None:
        item = response["item"]
        return Item(_value_of(item["value"]), item["token"]) if item else None

    return Call("GetItem", {"address": address._asdict()}, decode)


def reconcile(receipt: Address, fingerprint: str = "") -> Call[CommitOutcome]:
    """Finds out what became of a commit whose outcome is unknown."""
    request = {"receipt_address": receipt._asdict(), "fingerprint": fingerprint}
    return Call("Reconcile", request, _outcome_of)
