"""The doctor's check of links, the link server's service, and the skill."""

import os
from pathlib import Path

import pytest

from tests.link.offices import sync
from tests.support import wait_until
from tests.support.acts import send
from valxos.host.settings import Settings
from valxos.link.access import admissions
from valxos.link.http import joining
from valxos.store import events
from valxos.upkeep import doctor, programs
from valxos.upkeep.services import MANAGERS
from valxos.upkeep.services.base import environment, wanted
from valxos.upkeep.wirings import plugin


def examine(office):
    with doctor.Visit(office.settings, office.now) as visit:
        return [f"{check.status}: {check.detail}" for check in doctor.examine(visit, ["link"])]


def test_the_doctor_says_nothing_of_links_in_an_office_with_none(office):
    assert examine(office) == []


def test_the_doctor_follows_a_far_office_from_its_request_to_its_revocation_and_changes_nothing(net, hub):
    lab = net.far("lab")
    request = net.ask(lab)
    assert examine(lab) == [f"warning: the request {request} is pending"]
    assert examine(hub)[1:] == ["warning: 1 request to join, undecided"]

    admissions.approve(hub, "op", request)
    sync(lab)
    before = admissions.applicants(hub), events.last_id(hub.db)
    answers, unkept = examine(lab)
    assert answers.startswith(f"ok: {net.url} answers") and unkept.startswith("warning: nothing keeps the link")
    assert (admissions.applicants(hub), events.last_id(hub.db)) == before

    admissions.revoke(hub, "op", "lab")
    assert examine(lab)[0].startswith("failed: the hub says: the hub's operator has revoked")
    joining.disconnect(lab)
    assert examine(lab) == ["ok: the link is disconnected"]
    Path(lab.paths.file("link.json")).write_text("{")
    assert "damaged" in examine(lab)[0]


def test_the_doctor_tells_of_an_absent_office_and_of_a_server_that_is_down(net, hub, lab, clock):
    assert examine(hub) == [f"ok: the link server answers at http://127.0.0.1:{net.port}/"]
    send(hub, "ada", "lab/bo")
    clock.advance(minutes=2)
    assert examine(hub)[1:] == ["warning: lab is away, with 1 letter to take"]
    net.close()
    assert examine(hub)[0] == "failed: the link server is down, with 1 office linked"
    assert examine(lab)[0].startswith("warning: cannot reach")


@pytest.mark.slow
def test_the_link_server_is_a_service_only_once_it_has_a_port_and_its_command_line_runs(office, spawn):
    assert "link" not in [each.name for each in wanted(Settings())]
    os.environ["VALXOS_LINK_PORT"] = "0"
    settings = Settings()
    (service,) = (each for each in wanted(settings) if each.name == "link")
    del os.environ["VALXOS_LINK_PORT"]
    assert all("VALXOS_LINK_PORT" in each.render(settings, service) for each in MANAGERS.values())

    server = spawn(*programs.messenger(*service.arguments), env=environment(settings))
    wait_until(lambda: "".join(examine(office)).startswith("ok: the link server answers"), "the service")
    assert service.is_running(settings) and server.poll() is None


def test_the_plugin_has_the_skill_and_only_its_user_can_invoke_it():
    front_matter = plugin.render()["skills/link/SKILL.md"].split("---")[1]
    assert "disable-model-invocation: true" in front_matter.splitlines()
