"""JSON whose numbers are exact: a Decimal is written as a number, and a fraction is read as one."""

import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


def dumps(value: object) -> str:
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{dumps(str(k))}:{dumps(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(dumps, value)) + "]"
    return json.dumps(value, allow_nan=False)


def loads(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)
