"""The operator can be reached, and a plain shell has the operator's views."""

import os

import pytest

from tests.support import acts, run
from valxos.client import letters


@pytest.mark.parametrize("address", ["operator", "Operator", "ada"])
def test_the_operator_is_reached_before_they_have_ever_read_or_written(office, operator, clock, address):
    [posted] = acts.post(office, "api", address, "Help", strict=True).letters
    assert posted.blocker.code == "card"
    clock.advance(seconds=office.rules.notice_after / 1000 + 1)
    assert (acts.review(office), acts.stuck(office)) == (0, [])
    assert acts.unread(office, operator) == ["Help"]


def test_a_script_that_already_goes_by_operator_keeps_its_mail(office, operator):
    acts.announce(office, "operator")
    acts.send(office, "api", "operator", "For the script")
    assert (acts.unread(office, "operator"), acts.unread(office, operator)) == (["For the script"], [])


def test_a_folder_called_operator_does_not_take_the_address(office, operator, session, home):
    assert session(cwd=home / "k8s/operator").seat(office).name == "k8s-operator"


@pytest.mark.slow
def test_a_plain_shell_sees_everybodys_mail_and_a_script_there_keeps_its_name_and_results(office, operator, session):
    acts.send(office, "api", "operator", "Help")
    assert [each["body"] for each in run("valxos-messenger", "history", "--all").json["messages"]] == ["Help"]
    piped = run("valxos-inbox")
    assert (piped.json["self"], piped.json["count"], piped.err) == (os.uname().nodename.partition(".")[0], 0, "")
    assert "operator" not in run("valxos-inbox", "--text").out
    assert "see everybody's mail" in session("api").run("valxos-messenger", "watch", code=1).err


def test_a_letter_sent_to_the_operator_before_one_was_named_becomes_theirs(office):
    early = acts.send(office, "api", "operator", "Early")
    assert len(acts.stuck(office)) == 1
    office.settings.env["VALXOS_WEB_OPERATOR"] = "ada"
    acts.send(office, "api", "operator", "Late")
    assert (acts.stuck(office), acts.unread(office, "ada")) == ([], ["Early", "Late"])
    letters.acknowledge(acts.clerk(office, "ada"), [early.id])
    assert acts.unread(office, "ada") == ["Late"]
