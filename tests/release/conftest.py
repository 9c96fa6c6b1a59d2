import pytest

from tests.release import TODAY
from tests.release.user import User


@pytest.fixture
def user(home):
    with User(TODAY) as user:
        yield user
