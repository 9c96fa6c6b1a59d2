"""What the page asks of the store does not grow with history, or with a backlog."""

import pytest

from tests.support import acts
from tests.support.cost import steps
from tests.web.doors import card, post
from valxos.model.letter import new_id
from valxos.model.operator_view import Facets
from valxos.model.reports import Selection
from valxos.office.mail import send
from valxos.office.operator import browse
from valxos.store import backlog


def sheet(everything=False, **facets):
    selection = Selection(everything=everything)
    return lambda office: browse.page(office, card("ada"), selection, Facets(**facets), 40, None).entries


@pytest.mark.parametrize(
    "look",
    [acts.stuck, sheet(), sheet(True), sheet(True, priority="critical"), sheet(True, type="status")],
    ids=["needs attention", "my mail", "all traffic", "a rare priority", "a rare type"],
)
def test_the_cost_follows_neither_a_backlog_nor_history(office, look):
    def add(count, **fields):
        with office.write() as write:
            for _ in range(count):
                send.store_letter(write, template.replace(id=new_id(), **fields))

    office.settings.env["VALXOS_WEB_OPERATEUR"] = "ada"
    post(office, "ada", "nobody", priority="critical", type="status")
    template = post(office, "ada", "nobody")
    add(2 * backlog.WINDOW)
    before = steps(office, lambda: look(office))
    add(300, acked_at=1)
    add(300)
    assert look(office) and steps(office, lambda: look(office)) < 1.2 * before
