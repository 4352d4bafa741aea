"""The real daemon of this checkout, on a file in a new directory."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import inkwell
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
COMMAND = REPOSITORY / "bazel-bin/client/inkwell"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


class Daemon:
    def __init__(self, start=True):
        self._directory = tempfile.TemporaryDirectory(prefix="inkwell")
        self.directory = Path(self._directory.name)
        self.socket = self.directory / "inkwell.sock"
        self.address = f"unix:{self.socket}"
        self.url = f"inkwell:///{self.socket}"
        self.database = self.directory / "db"
        self.log = []
        self._process = None
        if start:
            self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._directory.cleanup()

    def start(self, *flags):
        """Kills a running one first, and gives the line that says where it serves."""
        self.kill()
        program = REPOSITORY / "bazel-bin/server/inkwelld"
        self._process = subprocess.Popen(
            [program, "--database", self.database, "--listen", self.address, *flags],
            stderr=subprocess.PIPE,
            text=True,
        )
        self.log = []
        for line in self._process.stderr:
            self.log.append(line)
            if " info serving " in line:
                rest = [self._process.stderr]
                threading.Thread(target=self.log.extend, args=rest, daemon=True).start()
                return line
        raise AssertionError(f"The daemon did not start: {''.join(self.log)}")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process = None

    def stop(self):
        """Gives the exit code."""
        self._process.terminate()
        return self._process.wait()

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WNOWAIT)

    def command(self, *arguments):
        return subprocess.check_output([COMMAND, *arguments], cwd=self.directory, text=True)

    def status(self):
        rows = map(json.loads, self.command("status", "--format", "json").splitlines())
        return {row["status"]: row["value"] for row in rows if "status" in row}

    def activity(self):
        lines = self.command("activity", "--format", "json").splitlines()
        return [json.loads(line) for line in lines]

    def await_activity(self, text):
        """Until a call that is running or waiting has this in its description."""
        while text not in str(self.activity()):
            pass


@contextlib.contextmanager
def fails(reason, kind=inkwell.Error, match=None):
    with pytest.raises(kind, match=match) as caught:
        yield caught
    assert caught.value.reason == reason, caught.value


def eventually(condition):
    """Asks until it holds, for what announces itself to nobody, and gives that answer."""
    give_up = time.monotonic() + 90
    while not (answer := condition()):
        assert time.monotonic() < give_up, "it never came true"
        time.sleep(0.01)
    return answer
