import pytest

from tests.link.offices import Network


@pytest.fixture
def net(home, clock, monkeypatch):
    """A hub whose link server is up. `net.far("lab")` is another office, and `net.joined("lab")` a linked one."""
    # waitress never ends its threads, so each test's server gets few.
    for name in ("valxos.link.http.hub.MOST_WAITS", "valxos.web.link.MOST_WAITS", "valxos.web.link.SPARE_THREADS"):
        monkeypatch.setattr(name, 2)
    with Network(home, clock) as network:
        yield network


@pytest.fixture
def hub(net):
    return net.hub


@pytest.fixture
def lab(net):
    return net.joined("lab")
