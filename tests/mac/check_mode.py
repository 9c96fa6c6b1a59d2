"""The mode is really on, also in the commands that a test starts. Only that mode collects this file."""

import os
import socket

import pytest

from tests.mac.calls import FRAMEWORK, LOCAL_PEERPID
from tests.support import run
from valxos.host import processes


def test_a_hook_records_a_process_as_macos_describes_it(session, office):
    session("api").hook("SessionStart")
    (chair,) = office.roster().chairs()
    process = chair.session.process
    assert ("." in process.started, process.boot, process.namespace) == (True, "", "")
    assert processes.command_line(process.pid)[0] == FRAMEWORK
    assert run("valxos-peers").json["peers"][0]["pid"] == process.pid


def test_a_sockets_writer_is_known_only_until_it_closes():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert ours.getsockopt(*LOCAL_PEERPID) == os.getpid()
        theirs.close()
        with pytest.raises(OSError):
            ours.getsockopt(*LOCAL_PEERPID)
