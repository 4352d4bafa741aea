"""The command's ways in and out. They are here because Python makes files and terminals easily."""

import subprocess

import pytest
from daemons import REPOSITORY, Daemon


class Command:
    program = REPOSITORY / "bazel-bin/client/inkwell"

    def __init__(self, daemon):
        self.daemon = daemon

    def run(self, *arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        return subprocess.run(
            [self.program, *arguments], input=data, capture_output=True, cwd=self.daemon.directory
        )

    def __call__(self, *arguments, stdin=b""):
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def failure(self, *arguments, stdin=b""):
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 1, done
        return done.stderr.decode()


@pytest.fixture
def command(daemon):
    return Command(daemon)


@pytest.fixture
def second():
    """The command, for another daemon."""
    with Daemon() as other:
        yield Command(other)
