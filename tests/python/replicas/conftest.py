import pytest

from replicas.cluster import Cluster


@pytest.fixture
def cluster():
    with Cluster() as running:
        yield running
