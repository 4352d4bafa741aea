"""Runs SQLAlchemy's dialect compliance suite, from its installed package, on a real daemon."""

import atexit
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("sqlalchemy.testing.assertions")
sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1])]

from daemons import Daemon  # noqa: E402
from sqlalchemy.dialects import registry  # noqa: E402
from sqlalchemy.testing.plugin import pytestplugin  # noqa: E402
from sqlalchemy.testing.plugin.pytestplugin import *  # noqa: E402, F403


def pytest_configure(config):
    registry.register(
        "inkwell.inkwell", "inkwell.dialect", "InkwellDialect"
    )  # The suite names the driver.
    daemon = Daemon()
    atexit.register(daemon.__exit__)
    config.option.dburi = [daemon.url]
    pytestplugin.pytest_configure(config)
