"""The Python example of docs/guides/other-languages.md, with stubs generated as that page says."""

import os
from pathlib import Path

from support import COMMAND, DAEMON, ProcessTest, examples_of


class PythonClientTest(ProcessTest):
    def setUp(self):
        super().setUp()
        for name in ("proto", "docs"):
            (self.directory / name).symlink_to(Path(name).absolute())
        self.make_certificate(self.directory)
        self.tokens = {
            role: self.succeed(
                COMMAND, "token", "create", role, "--role", role, "--token-file", "tokens"
            ).strip()
            for role in ("read", "write")
        }
        daemon = self.spawn(
            *[DAEMON, "--database", "data.db", "--listen", "unix:inkwell.sock,127.0.0.1:0"],
            *["--token-file", "tokens", "--tls-cert", "server.pem", "--tls-key", "server.key"],
        )
        self.address = self.await_tcp_address(daemon)
        self.succeed(COMMAND, "sql", "CREATE TABLE price (symbol TEXT, close TEXT) STRICT")

    def run_example(self, token):
        script = "".join(examples_of("docs/guides/other-languages.md"))
        variables = {**os.environ, "INKWELL_ADDRESS": self.address, "INKWELL_TOKEN": token}
        return self.attempt("bash", "-euc", script, env=variables)

    def test_a_write_token_stores_the_price_once(self):
        for _ in range(2):
            outcome = self.run_example(self.tokens["write"])
            self.assertEqual((outcome.returncode, outcome.stdout), (0, "ACME 10.50\n"), outcome)

    def test_other_tokens_are_refused(self):
        self.assertIn("PERMISSION_DENIED", self.run_example(self.tokens["read"]).stderr)
        self.assertIn("UNAUTHENTICATED", self.run_example("unknown").stderr)
