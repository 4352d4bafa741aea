"""Processes, directories and certificates that last as long as a test."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DAEMON = Path("server/inkwelld").absolute()
COMMAND = Path("client/inkwell").absolute()
EXTENSION = Path("storage/exact/inkwell_exact.so").absolute()


def examples_of(page):
    """The shell blocks that a page marks as examples."""
    return re.findall(r"<!-- example -->\n```sh\n(.*?)```", Path(page).read_text(), re.DOTALL)


class ProcessTest(unittest.TestCase):
    def setUp(self):
        # Under /tmp, because the path of a socket must be short.
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")))

    def attempt(self, *command, **options):
        return subprocess.run(
            command, cwd=self.directory, capture_output=True, text=True, timeout=120, **options
        )

    def succeed(self, *command, **options):
        outcome = self.attempt(*command, **options)
        self.assertEqual(outcome.returncode, 0, outcome.stdout + outcome.stderr)
        return outcome.stdout

    def spawn(self, *command, **options):
        process = subprocess.Popen(
            command, cwd=self.directory, stderr=subprocess.PIPE, text=True, **options
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def await_log(self, process, pattern):
        log = ""
        for line in process.stderr:
            if match := re.search(pattern, line):
                return match
            log += line
        self.fail(f"no {pattern} in: {log}")

    def await_tcp_address(self, daemon):
        return self.await_log(daemon, r"serving .*(127\.0\.0\.1:\d+)")[1]

    def make_certificate(self, directory):
        """Writes server.pem, which is its own authority, and server.key."""
        self.succeed(
            *["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
            *["-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"],
            *["-keyout", directory / "server.key", "-out", directory / "server.pem"],
        )
