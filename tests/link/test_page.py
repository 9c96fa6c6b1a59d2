"""Links on the operator's page."""

import json
import re
import shutil
import time

import pytest

from tests.link.offices import state, sync
from tests.support import acts
from tests.support.acts import caller
from tests.web.doors import Door, Stream, post
from tests.web.pages import access_faults, agree, asked, button, mate, visit
from valxos.link.access import admissions
from valxos.model.peer import Profile

HOSTILE = "<img src=x onerror=window.hit=1><b id=hit>\"'&amp;</b>"


@pytest.fixture
def door(hub, cleanup):
    opened = Door(VALXOS_MESSENGER_HOME=hub.paths.root)
    cleanup(opened.close)
    return opened


def test_only_the_signed_in_operator_decides(net, hub, door):
    request = net.ask(net.far("lab"))
    data, json_type = f'{{"request_id": "{request}"}}', {"Content-Type": "application/json"}
    assert door.call("POST", "/api/link/approve", data, json_type).status == 401
    assert door.call("POST", "/link/join", data, json_type).status == 401
    assert [each["request_id"] for each in door.get("/api/desk").json["links"]["requests"]] == [request]

    assert door.post("/api/link/approve", request_id=request[:-1]).status == 400
    assert door.post("/api/link/approve", request_id=request).json["state"] == "approved"
    assert [each.office.name for each in admissions.members(hub)] == ["lab"]


def test_all_the_letters_that_wait_for_an_office_are_listed(hub, lab, door):
    for name in ("bo", "cy"):
        acts.announce(lab, name)
    sync(lab)
    admissions.revoke(hub, "ada", "lab")
    sent = [post(hub, "di", f"lab/{name}").id for name in ("bo", "cy") for _ in range(3)]
    (concern,) = door.get("/api/desk").json["concerns"]
    listed = door.get(f"/api/stuck?name={concern['name']}&code={concern['code']}").json["letters"]
    assert (concern["name"], [each["id"] for each in listed]) == ("lab", sent)


@pytest.mark.slow
def test_the_stream_tells_of_an_office_that_has_gone_silent(lab, door, cleanup, monkeypatch):
    def until(reason):
        limit = time.monotonic() + 40
        for line in stream.lines:  # a keep-alive ends each wait
            assert time.monotonic() < limit, f"never {reason}"
            people = json.loads(line[6:])["people"] if line.startswith("data: {") else []
            if any(each["as_of"] and each["wake"]["reason"] == reason for each in people):
                return
        pytest.fail("the stream ended")

    for name in ("web.routes.live.LOOK_SECONDS", "web.routes.live.SLOWEST_LOOK_SECONDS", "model.link.SILENCE"):
        monkeypatch.setattr(f"valxos.{name}", 3_600_000)
    acts.announce(lab, "bo")
    sync(lab)
    stream = Stream(door, "/api/live")
    cleanup(stream.close)
    until("card")
    monkeypatch.setattr("valxos.model.link.SILENCE", -1)
    until("link-away")


@pytest.mark.real
def test_the_operator_denies_and_revokes_in_the_browser_where_a_roster_stays_text(net, hub, lab, door):
    from playwright.sync_api import expect, sync_playwright

    profile = Profile(description=HOSTILE, project=HOSTILE, model=HOSTILE, folder=None)
    acts.register(lab, caller("bo"), "bo", profile, adopt=False)
    sync(lab)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(reduced_motion="reduce")
        page.goto(door.link())
        page.get_by_role("navigation", name="Views").get_by_role("link", name="Links").click()
        expect(page.get_by_role("complementary")).to_contain_text(HOSTILE)
        assert page.locator("#hit").count() == 0

        request = net.ask(impostor := net.far("impostor"), "lab")
        card = page.get_by_role("region", name=f"Request {request}")
        expect(card).to_contain_text("Name taken")
        expect(card.get_by_role("button")).to_have_text(["Deny"])
        card.get_by_role("button").click()
        agree(page, "Deny")
        expect(card).to_have_count(0)

        known, unknown = (net.ask(net.far(name), name) for name in ("yard", "stranger"))
        expect(page.get_by_role("button", name="Approve")).to_have_count(2)
        assert access_faults(page) == []
        button(page, f"Approve {known}").dblclick()
        expect(asked(page)).to_contain_text(f"Approve yard, request {known}?")
        button(asked(page), "Approve").dblclick()
        expect(page.get_by_role("region", name="Office yard")).to_be_visible()
        assert [each.request.id for each in admissions.pending(hub)] == [unknown] and not asked(page).count()

        visit(page, "Team")
        expect(mate(page, "lab/bo")).to_contain_text(re.compile(r"heard \d+\s\w+ ago"))
        visit(page, "Links")
        page.get_by_role("button", name="Revoke lab").click()
        agree(page, "Revoke")
        expect(page.get_by_role("region", name="Office lab")).to_contain_text("is revoked")

        for number in range(6):
            post(hub, "cy", "lab/bo", f"letter {number}")
        visit(page, "Needs attention")
        button(page, "See the others").click()
        expect(page.get_by_role("link", name=re.compile(r"^letter \d"))).to_have_count(6)

    sync(impostor)
    assert (state(impostor), net.exchange(lab)[1]["error"]) == ("denied", "revoked")
