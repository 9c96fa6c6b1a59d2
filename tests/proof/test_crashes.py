"""Crashes and broken disks, for real: kill -9, a small tmpfs, a read-only mount, SIGSTOP and strace."""

import re
import signal
import sys

import pytest

from tests.core.test_store import HOLDER
from tests.support import run
from tests.support.acts import unread

pytestmark = pytest.mark.real


def on_a_small_disk(home, script):
    """Run a script whose office is on a tmpfs of 1 MiB, in a mount namespace of its own."""
    (home / ".valxos-messenger").mkdir()
    return run(
        "unshare", "-rm", "sh", "-ec", f"mount -t tmpfs -o size=1m tmpfs ~/.valxos-messenger\n{script}", who="bo"
    )


def test_a_short_crash_campaign_finds_no_fault():
    report = run(
        sys.executable, "-m", "tests.proof.campaign", 3000, 100, cwd=__file__.rpartition("/tests/")[0], timeout=900
    )
    assert "3,000  letters" in report.out and "100  kills\n" in report.out and "3  restores" in report.out
    assert (
        "100  tasks\n" in report.out and "48  linked letters read" in report.out and "2  linked restores" in report.out
    )
    assert int(re.search(r"(\d+)  linked kills", report.out)[1]) >= 8


def test_a_full_disk_is_named_and_every_confirmed_letter_is_there_afterwards(home):
    done = on_a_small_disk(
        home,
        """head -c 300000 /dev/zero > ~/.valxos-messenger/ballast
        while head -c 30000 /dev/urandom | base64 | valxos-send --to bo --body-file - --text; do :; done
        rm ~/.valxos-messenger/ballast
        valxos-send --to bo --body "room again" --text
        valxos-inbox --text | tail -n 2""",
    )
    assert "office.db" in done.err and "free some" in done.err and done.err.count("\n") == 1
    assert done.out.count("Stored") > 2 and f"\n{done.out.count('Stored')} letters for bo" in done.out


def test_a_read_only_office_is_named_and_is_never_taken_for_an_empty_one(home):
    done = on_a_small_disk(
        home,
        """valxos-send --to bo --body hi >/dev/null
        mount -o remount,ro ~/.valxos-messenger
        valxos-send --to bo --body again --text || echo "send $?"
        valxos-inbox --text || echo "inbox $?" """,
    )
    assert done.out == "send 1\ninbox 1\n"
    assert [f"{home}/.valxos-messenger" in line and "writable" in line for line in done.err.splitlines()] == [True] * 2


def test_a_stopped_lock_holder_is_named_and_nothing_is_lost_once_it_goes(office, spawn):
    # In a session of its own, so that the job control of whoever runs the tests leaves it stopped.
    holder = spawn(sys.executable, "-c", HOLDER, stdin=-1, start_new_session=True)
    assert holder.stdout.readline() == "locked\n", holder.stderr.read()
    holder.send_signal(signal.SIGSTOP)
    refused = run("valxos-send", "--to", "bo", "hi", "--msg-id", "k", code=1)
    assert f"process {holder.pid}" in refused.err and refused.json["sent"] is False
    holder.kill()
    run("valxos-send", "--to", "bo", "hi", "--msg-id", "k")
    assert unread(office, "bo") == ["hi"]


@pytest.mark.parametrize("command", [("valxos-send", "--to", "bo", "two"), ("valxos-inbox", "--ack", "first")])
def test_a_send_and_an_acknowledgement_are_synced_before_they_are_confirmed(office, home, command):
    run("valxos-send", "--to", "bo", "--msg-id", "first", "one", who="bo")  # `office` keeps the log from being reset
    run("strace", "-y", "-o", home / "trace", "-e", "trace=write,pwrite64,fsync,fdatasync", *command, who="bo")
    before, confirmation, _ = (home / "trace").read_text().partition("write(1<")
    on_the_log = re.findall(r"^(\w+)\(\d+<.*office\.db-wal>", before, re.M)
    assert confirmation and "pwrite64" in on_the_log and on_the_log[-1] in ("fsync", "fdatasync")


def test_a_gigabyte_on_stdin_is_refused_without_being_read():
    script = "head -c 1000000000 /dev/zero 2>&- | { valxos-send --to bo --body-file -; head -c 9000000 | wc -c; }"
    done = run("sh", "-c", f"ulimit -v 400000; {script} 2>&1")
    assert "1 MiB" in done.out and done.out.split()[-1] == "9000000"
