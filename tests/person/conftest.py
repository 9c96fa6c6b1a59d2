import pytest

from valxos.host import envfile


@pytest.fixture
def operator(office):
    """The office has one, as after an install."""
    envfile.put(office.paths.file("web.env"), "VALXOS_WEB_OPERATEUR", "ada")
    return "ada"
