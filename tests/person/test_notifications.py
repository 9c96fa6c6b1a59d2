"""Notifications, through a real notifier process and a real command."""

import json
import os
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tests.support import acts, run, tasks, wait_until
from valxos.facteur import notifier
from valxos.host import envfile, notifying, singleton
from valxos.upkeep.doctor import notifier as doctor

COLLECT = "sh -c 'cat >> told'"


@pytest.fixture
def told(office, operator, home):
    """Sets a notifier, and gives what it has been told so far."""
    envfile.put(office.paths.file("office.env"), "VALXOS_NOTIFY", COLLECT)
    (home / "told").touch()
    os.environ["VALXOS_NOTIFY_PAUSE_MS"] = "0"
    yield lambda: [json.loads(line) for line in (home / "told").read_text().split("\n")[:-1]]
    wait_until(lambda: not singleton.is_held(office.paths, notifier.LOCK), "the notifier to end")


@pytest.fixture
def by_hand(monkeypatch):
    """No send starts a notifier, so the test runs its rounds, on its own clock."""
    monkeypatch.setattr(notifier, "ensure", lambda *_: None)


def findings():
    report = run("valxos-doctor", "--json", code=None).json
    return [(each["status"], each["detail"]) for each in report["findings"] if each["name"] == "notifier"]


@pytest.mark.slow
def test_each_letter_is_told_once_whoever_sees_it_and_with_no_daemon(told, spawn):
    run("valxos-send", "--to", "operator", "--subject", "Deploy?", "SECRET", who="api")
    assert wait_until(told, "a notification") == [
        {"event": "letter", "title": "Letter from api", "text": "api: Deploy?", "count": 1}
    ]
    senders = [spawn("valxos-send", "--to", "operator", "More", who=name) for name in ("a", "b", "c")]
    assert [each.wait() for each in (*senders, spawn("facteur", "--once"))] == [0] * 4
    wait_until(lambda: sum(each["count"] for each in told()) >= 4, "all four")
    wait_until(lambda: not [p for p in psutil.process_iter() if is_our_notifier(p)], "every notifier to end")
    assert sum(each["count"] for each in told()) == 4


def is_our_notifier(process):
    try:
        return notifier.__name__ in process.cmdline() and process.environ().get("HOME") == os.environ["HOME"]
    except psutil.Error:
        return False


def test_a_burst_is_folded_and_only_what_is_live_and_above_low_counts(office, told, by_hand):
    acts.send(office, "api", "operator", priority="low")
    acts.withdraw(office, "api", acts.send(office, "api", "operator").id)
    acts.send(office, "api", "api")
    assert not notifier.one_round(office)
    for number in range(5):
        acts.send(office, "api", "operator", f"Body {number} \x1b[2J")
    envfile.put(office.paths.file("office.env"), "VALXOS_NOTIFY_BODY", "true")
    assert (notifier.one_round(office), notifier.one_round(office)) == (True, False)
    [folded] = told()
    assert folded["title"] == "5 letters for you"
    assert folded["text"].split("\n") == [*(f"api: Body {n} \\x1b[2J" for n in (2, 3, 4)), "and 2 more"]


def test_a_task_that_nobody_can_take_is_told_once(office, clock, told, by_hand):
    task = tasks.add(office, to="any:typo")
    clock.advance(seconds=31)
    assert (notifier.one_round(office), notifier.one_round(office)) == (True, False)
    assert [(each["event"], task in each["text"]) for each in told()] == [("stuck", True)]


def test_what_is_blocked_or_stuck_is_told_after_30_seconds_and_once(office, clock, told, by_hand, session):
    api = session("api")
    api.seat(office)
    api.register(status="waiting", waitingFor="permission prompt", statusUpdatedAt=clock.now)
    acts.send(office, "web", "nobody")
    clock.advance(seconds=29)
    assert not notifier.one_round(office)
    clock.advance(seconds=1)
    assert (notifier.one_round(office), notifier.one_round(office)) == (True, False)
    assert [(each["event"], each["title"]) for each in told()] == [
        ("blocked", "Blocked: api"),
        ("stuck", "Stuck: nobody"),
    ]
    api.register(statusUpdatedAt=clock.now)  # the next prompt
    clock.advance(seconds=30)
    notifier.one_round(office)
    assert [each["event"] for each in told()[2:]] == ["blocked"]


@pytest.mark.slow
def test_a_notifier_that_hangs_delays_no_mail_and_the_doctor_reports_it(office, told, home):
    os.mkfifo(home / "gate")
    envfile.put(office.paths.file("office.env"), "VALXOS_NOTIFY", "sh -c 'touch begun; cat gate; echo Oh no; exit 3'")
    run("valxos-send", "--to", "operator", "One", who="api", env={"VALXOS_NOTIFY_TIMEOUT_MS": 60_000})
    wait_until((home / "begun").exists, "the command")
    run("valxos-send", "--to", "api", "Two", who="web")
    assert (acts.unread(office, "api"), notifying.last_failure(office.settings)) == (["Two"], "")
    (home / "gate").write_text("")
    wait_until(lambda: notifying.last_failure(office.settings), "its failure")
    assert findings() == [("warning", "the last notification failed: sh exited with 3 (Oh no)")]

    office.settings.rules = office.rules.replace(notify_timeout=50)
    assert notifying.deliver(office.settings, {"title": "", "text": ""}) == "sh did not end within 0.05 s"


def test_the_environment_cannot_choose_the_command(office):
    office.settings.env["VALXOS_NOTIFY"] = COLLECT
    assert office.settings.notifier == ""


@pytest.mark.parametrize(
    ("platform", "program", "last_words"),
    [
        ("linux", "notify-send", ["--", "Hi", '-x &lt;b&gt; \\\\n "$(id)"']),
        ("darwin", "osascript", ["end run", "Hi", '-x <b> \\n "$(id)"']),
    ],
)
def test_the_desktop_is_given_text_as_text(office, told, home, monkeypatch, platform, program, last_words):
    (home / program).write_text("#!/bin/sh\nprintf '%s\\n' \"$@\" > words\n")
    (home / program).chmod(0o700)
    office.settings.env["PATH"] = str(home)
    envfile.put(office.paths.file("office.env"), "VALXOS_NOTIFY", "desktop")
    monkeypatch.setattr(sys, "platform", platform)
    assert notifying.deliver(office.settings, {"title": "Hi", "text": '-x <b> \\n "$(id)"'}) is None
    assert (home / "words").read_text().splitlines()[-3:] == last_words


@pytest.mark.slow
def test_install_sets_it_sends_a_test_and_turns_it_off(office, told, home):
    (script := home / "my #1 notifier").write_text("#!/bin/sh\ncat >> told\n")
    script.chmod(0o700)
    assert "close its quotes" in run("valxos-messenger", "install", "--notify", "say 'hi", code=2).err
    done = run("valxos-messenger", "install", "--notify", shlex.join([str(script), "--flag"])).json
    assert (done["next_steps"][0], [each["event"] for each in told()]) == ("A test notification was sent.", ["test"])
    run("valxos-messenger", "install", "--notify", "off")
    assert office.settings.notifier == ""


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ('"~/my tools/tell" -t "build #1"  # mine', ["-t", "build #1"]),
        ("""'~/my tools/tell' "it's" 'x'""", ["it's", "x"]),
        ('"~/my tools/tell"', []),
        ("""  "'./my tools/tell' -q" # all in quotes""", ["-q"]),
    ],
)
def test_a_command_line_keeps_its_quotes_in_a_file_as_windows_saves_it(office, home, monkeypatch, written, words):
    (script := home / "my tools/tell").parent.mkdir()
    script.write_text('#!/bin/sh\nfor word; do echo "$word"; done > words\n')
    script.chmod(0o700)
    path = Path(office.paths.file("office.env"))
    path.write_text(f"\ufeffVALXOS_NOTIFY={written}\r\n")
    assert notifying.deliver(office.settings, {"title": "", "text": ""}) is None
    assert (home / "words").read_text().splitlines() == words

    envfile.put(str(path), "VALXOS_NOTIFY", line := office.settings.notifier)
    assert office.settings.notifier == line
    monkeypatch.chdir("/")
    assert [each.status for each in doctor.check(SimpleNamespace(settings=office.settings))] == ["ok"]


@pytest.mark.parametrize("written", ["Off", '""', " # none yet"])
def test_it_can_be_turned_off_by_hand(office, written):
    Path(office.paths.file("office.env")).write_text(f"VALXOS_NOTIFY={written}\n")
    assert office.settings.notifier == ""
