import inkwell
import pytest
from daemons import Daemon

collect_ignore = ["compliance", "benchmarks", "packages"]


@pytest.fixture
def daemon():
    with Daemon() as running:
        yield running
        inkwell.disconnect()


@pytest.fixture
def db(daemon):
    """A connection, with the table `item`."""
    connection = inkwell.connect(daemon.address)
    connection.execute("CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)")
    return connection


@pytest.fixture
def tags(daemon):
    """Gives what is committed."""
    return lambda: [
        tag
        for (tag,) in inkwell.connect(daemon.address).execute("SELECT tag FROM item ORDER BY id")
    ]
