import pytest

from tests.support.tasks import Worker


@pytest.fixture
def worker(office, session):
    return lambda name="crew", **env: Worker(office, session, name, **env)
