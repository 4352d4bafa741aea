"""A daemon that serves HTTP, and a plain client of it."""

import http.client
import json
import re
import socket
from typing import NamedTuple

CLOSE = {"type": "close"}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def refusal(self):
        return self.status, self.json()["code"]


def execute(sql, **more):
    return {"type": "execute", "stmt": {"sql": sql, **more}}


def rows_of(result):
    return [tuple(value.get("value") for value in row) for row in result["rows"]]


def codes_of(reply):
    return [result.get("error", {}).get("code") for result in reply["results"]]


class Served:
    def __init__(self, daemon):
        self.daemon = daemon
        self.token_file = daemon.directory / "tokens"
        self.tokens = {
            role: daemon.command(
                "token", "create", role, f"--role={role}", "--token-file=tokens"
            ).strip()
            for role in ("read", "write", "admin")
        }
        self.restart()

    def restart(self, *flags, tokens=True):
        access = [f"--token-file={self.token_file}"] if tokens else []
        line = self.daemon.start("--http-listen=127.0.0.1:0", *access, *flags)
        self.url, port = re.search(r"https?://127.0.0.1:(\d+)", line).group(0, 1)
        self.port = int(port)

    def send(self, path, body=None, role="admin", method=None, headers=(), tls=None):
        """Gives the connection, whose response has not been read."""
        connection = (
            http.client.HTTPSConnection("127.0.0.1", self.port, context=tls)
            if tls
            else http.client.HTTPConnection("127.0.0.1", self.port)
        )
        token = {"Authorization": f"Bearer {self.tokens.get(role, role)}"} if role else {}
        method = method or ("GET" if body is None else "POST")
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path, body, token | dict(headers))
        return connection

    def ask(self, *arguments, **options):
        connection = self.send(*arguments, **options)
        with connection.getresponse() as response:
            answer = Answer(response.status, response.headers, response.read())
        connection.close()
        return answer

    def raw(self, request):
        """All that the daemon says before it hangs up."""
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(request)
            return connection.makefile("rb").read()

    def pipeline(self, *requests, baton=None, **options):
        answer = self.ask("/v3/pipeline", {"baton": baton, "requests": requests}, **options)
        assert answer.status == 200, answer.body
        return answer.json()

    def rows(self, sql, **options):
        result = self.pipeline(execute(sql), CLOSE, **options)["results"][0]
        assert result["type"] == "ok", result
        return rows_of(result["response"]["result"])
