"""Stores a price and reads it back, over TLS and with the token in INKWELL_TOKEN.

Usage: prices.py HOST:PORT AUTHORITIES.pem
"""

import os
import sys
from pathlib import Path

import grpc
from inkwell.v1.database_pb2 import QueryRequest
from inkwell.v1.database_pb2_grpc import DatabaseServiceStub
from inkwell.v1.statement_pb2 import ExecuteRequest, Statement
from inkwell.v1.value_pb2 import Value


def connect(address: str, authorities: Path, token: str) -> grpc.Channel:
    credentials = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(authorities.read_bytes()),
        grpc.access_token_call_credentials(token),
    )
    return grpc.secure_channel(address, credentials)


def store_and_list(database: DatabaseServiceStub) -> None:
    insert = Statement(
        sql="INSERT INTO price (symbol, close) VALUES (?, ?)",
        args=[Value(text="ACME"), Value(decimal="10.50")],
    )
    # The key makes it safe to send the request again.
    database.Execute(ExecuteRequest(statements=[insert], idempotency_key="acme-1"), timeout=5)

    select = Statement(sql="SELECT symbol, close FROM price")
    for page in database.Query(QueryRequest(statement=select), timeout=5):
        for row in page.rows:
            print(*(value.text for value in row.values))


if __name__ == "__main__":
    with connect(sys.argv[1], Path(sys.argv[2]), os.environ["INKWELL_TOKEN"]) as channel:
        try:
            store_and_list(DatabaseServiceStub(channel))
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")
