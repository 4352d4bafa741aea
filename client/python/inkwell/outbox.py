"""Messages that commit with their writes; see docs/reference/outbox.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from inkwell import _json
from inkwell.calls import Call, Fields, ignore


@dataclass(frozen=True)
class Envelope:
    emission_id: str
    type: str
    payload: bytes = b""

    @classmethod
    def of_json(cls, emission_id: str, type: str, value: object) -> Self:
        return cls(emission_id, type, _json.dumps(value).encode())

    def json(self) -> Any:
        return _json.loads(self.payload)


def fields_of(envelopes: Iterable[Envelope]) -> list[Fields]:
    return [vars(envelope) for envelope in envelopes]


@dataclass(frozen=True)
class Delivery:
    """The envelopes of one entry, and its place."""

    consumer: str
    epoch: str
    sequence: int
    envelopes: list[Envelope]
    committed_at: datetime | None  # None for an entry of stored format 1.

    def acknowledgment(self) -> Call[None]:
        """Stores the consumer's cursor. To do that with writes, use Transaction.acknowledge."""
        request = {"consumer": self.consumer, "epoch": self.epoch, "sequence": self.sequence}
        return Call("Acknowledge", request, ignore)
