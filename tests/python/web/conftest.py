import pytest

from web.served import Served


@pytest.fixture
def web(daemon):
    """With the table `item`. The daemon must stop cleanly at the end."""
    served = Served(daemon)
    served.rows("CREATE TABLE item (id INTEGER PRIMARY KEY, tag TEXT UNIQUE)")
    yield served
    assert daemon.stop() == 0
