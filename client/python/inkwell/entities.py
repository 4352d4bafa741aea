"""Dataclasses as entities, and their Transitions; see docs/reference/entities.md."""

import dataclasses
import enum
import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from inkwell._contracts import contract_of, without_none
from inkwell.calls import Call, Fields
from inkwell.outbox import Envelope, fields_of

type Key = str | UUID | enum.Enum


@dataclass(frozen=True)
class Stored[T]:
    """The token is new on every write. The version is the caller's own."""

    value: T
    token: str
    version: int = 0


@dataclass(frozen=True)
class Occurrence:
    """The place of an operation in a run of a process, which identifies a retry."""

    process_instance_id: str
    process_attempt_id: str
    activation: str
    token: str
    node: str
    index: int = 0


@dataclass(frozen=True)
class Operation:
    occurrence: Occurrence
    authority_scope: str
    definition: str
    subject_id: str
    input: bytes = b""


@dataclass(frozen=True)
class TransitionOutcome[T]:
    """A conflict is a disposition, such as "concurrency_conflict", and not an exception."""

    disposition: str
    entity: Stored[T] | None
    receipt: Fields | None
    diagnostic: str


def _text_of(key: Key) -> str:
    return key.name if isinstance(key, enum.Enum) else str(key)


def _types_of(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def register_entity[T](
    kind: type[T], name: str, *, identity: str, partition: str = "", **mapping: Any
) -> "Call[Entities[T]]":
    """Makes or adopts the table of a dataclass. `mapping` has other fields of EntityMapping."""
    fields = [contract_of(field, annotation) for field, annotation in _types_of(kind).items()]
    mapping |= {
        "name": name,
        "fields": fields,
        "identity_field": identity,
        "partition_field": partition,
    }
    return Call(
        "RegisterEntity", {"mapping": mapping}, lambda response: Entities(kind, response["mapping"])
    )


class Entities[T]:
    """The calls on one entity type. An enum is stored by name."""

    def __init__(self, kind: type[T], mapping: Fields) -> None:
        self.name: str = mapping["name"]
        self._kind = kind
        self._shape_id = mapping["shape_id"]
        self._types = {name: without_none(each) for name, each in _types_of(kind).items()}

    def get(self, id: Key, partition: Key = "") -> Call[Stored[T] | None]:
        return Call(
            "GetEntity",
            self._keyed(id, partition),
            lambda response: self._stored(response["entity"]) if response["entity"] else None,
        )

    def page(self, partition: Key = "", after: Key = "", limit: int = 100) -> Call[list[Stored[T]]]:
        """In order of id. Only an empty page says that there are no more."""
        request = {
            "entity_name": self.name,
            "partition": _text_of(partition),
            "after_id": _text_of(after),
            "limit": limit,
        }
        return Call("ListEntities", request, self._all_stored)

    def insert(self, value: T, emit: Iterable[Envelope] = ()) -> Call[Stored[T]]:
        """Fails with ENTITY_EXISTS if it is there."""
        return self._write({"entity": self._entity(value), "insert_only": True}, emit)

    def update(self, stored: Stored[T], value: T, emit: Iterable[Envelope] = ()) -> Call[Stored[T]]:
        """Fails with CONCURRENCY_CONFLICT if it has been written since `stored` was read."""
        entity = self._entity(value, stored.version)
        return self._write({"entity": entity, "expected_token": stored.token}, emit)

    def upsert(self, values: Iterable[T]) -> Call[list[Stored[T]]]:
        """Inserts or overwrites all of them, or none."""
        writes = [{"entity": self._entity(value)} for value in values]
        return Call(
            "UpsertEntities", {"entity_name": self.name, "writes": writes}, self._all_stored
        )

    def delete(self, id: Key, partition: Key = "", token: str | None = None) -> Call[bool]:
        request = self._keyed(id, partition) | {"expected_token": token}
        return Call("DeleteEntity", request, lambda response: response["deleted"])

    def transition(
        self,
        operation: Operation,
        value: T,
        token: str | None,
        *,
        version: int = 0,
        decision: str = "applied",
        result: bytes = b"",
        envelopes: Sequence[Envelope] = (),
        evidence: bytes = b"",
    ) -> Call[TransitionOutcome[T]]:
        """Writes the entity with a receipt of the operation. Without a token it creates it."""
        write = {
            "entity": self._entity(value, version),
            "expected_token": token,
            "subject_condition": "must_be_absent" if token is None else "must_exist",
        }
        request = self._about(operation) | {
            "write": write,
            "decision": decision,
            "result": result,
            "envelopes": fields_of(envelopes),
            "evidence": evidence,
        }
        return Call("CommitTransition", request, self._outcome)

    def find_transition(self, operation: Operation) -> Call[TransitionOutcome[T]]:
        return Call("FindTransition", self._about(operation), self._outcome)

    def find_creation(self, operation: Operation) -> Call[TransitionOutcome[T]]:
        return Call("FindCreation", self._about(operation), self._outcome)

    def _keyed(self, id: Key, partition: Key) -> Fields:
        return {"entity_name": self.name, "id": _text_of(id), "partition": _text_of(partition)}

    def _about(self, operation: Operation) -> Fields:
        fields = dataclasses.asdict(operation) | {"subject_type": self._shape_id}
        return {"entity_name": self.name, "operation": fields}

    def _write(self, write: Fields, emit: Iterable[Envelope]) -> Call[Stored[T]]:
        request = {"entity_name": self.name, "writes": [write | {"emit": fields_of(emit)}]}
        return Call("UpsertEntities", request, lambda response: self._all_stored(response)[0])

    def _entity(self, value: T, version: int = 0) -> Fields:
        fields = {}
        for name in self._types:
            field = getattr(value, name)
            fields[name] = field.name if isinstance(field, enum.Enum) else field
        return {"fields": fields, "version": version}

    def _stored(self, entity: Fields) -> Stored[T]:
        fields = entity["fields"]
        for name, kind in self._types.items():
            if isinstance(kind, enum.EnumType) and fields[name] is not None:
                fields[name] = kind[fields[name]]
        return Stored(self._kind(**fields), entity["token"], entity["version"])

    def _all_stored(self, response: Fields) -> list[Stored[T]]:
        return [self._stored(entity) for entity in response["entities"]]

    def _outcome(self, response: Fields) -> TransitionOutcome[T]:
        receipt, diagnostic = response["receipt"], response["diagnostic"]
        return TransitionOutcome(
            response["disposition"],
            self._stored(receipt["entity"]) if receipt else None,
            receipt,
            diagnostic["message"] if diagnostic else "",
        )
