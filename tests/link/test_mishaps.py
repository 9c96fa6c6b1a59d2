"""A link across a line that loses and repeats, a disk that will not sync, and a hub that is restored."""

import errno
import random
import shutil
from collections import Counter
from contextlib import suppress
from unittest import mock

import pytest

from tests.link.offices import copy_of, stored, sync
from tests.link.relay import lossy_relay
from tests.support import acts
from tests.support.acts import ack, send, unread
from valxos.link.access import admissions, membership
from valxos.link.http import joining
from valxos.model.errors import AfterCommit, Problem
from valxos.upkeep import backups


@pytest.mark.slow
def test_every_letter_and_receipt_crosses_once_through_a_relay_that_drops_cuts_and_repeats(net, hub):
    lab, chance, mishaps, plan = net.far("lab"), random.Random(1), Counter(), ["pass"]

    def next_mishap():
        mishaps[mishap := chance.choice(plan)] += 1
        return mishap

    joining.connect(lab, f"http://127.0.0.1:{net.enter_context(lossy_relay(net.port, next_mishap))}", "lab", None)
    sync(lab)
    admissions.approve(hub, "op", membership.status(lab).request_id)
    sync(lab)
    plan += ["pass", "drop the request", "drop the answer", "cut the answer", "repeat"]
    for n in range(16):
        send(lab, "bo", "hub/ada", f"up {n}"), send(hub, "ada", "lab/bo", f"down {n}")
        with suppress(Problem):
            sync(lab)
        for office, reader in (hub, "ada"), (lab, "bo"):
            for item in acts.collect(office, reader, 100).letters:
                ack(office, reader, item.letter)
    plan[1:] = []
    sync(lab)
    for office, reader in (hub, "ada"), (lab, "bo"):
        for item in acts.collect(office, reader, 100).letters:
            ack(office, reader, item.letter)
    sync(lab)
    assert len(mishaps) == 5
    for office in (hub, lab):
        mail = [letter for letter in stored(office) if letter.source != "facteur"]
        assert sorted(each.body for each in mail) == sorted(f"{way} {n}" for way in ("up", "down") for n in range(16))
        assert all(letter.acked_at for letter in mail)


def test_no_receipt_crosses_before_its_fact_is_synced(hub, lab):
    letter = send(hub, "ada", "lab/bo")
    sync(lab)
    with mock.patch("valxos.store.log._flush", side_effect=OSError(errno.EIO, "I/O")):
        with pytest.raises(AfterCommit):
            ack(lab, "bo", letter)
        with pytest.raises(Problem, match="not synced"):
            sync(lab)
    assert copy_of(hub, letter).acked_at is None
    sync(lab)
    assert copy_of(hub, letter).acked_at


def test_a_link_server_takes_no_letter_into_a_removed_office(home, hub, lab):
    backups.back_up(hub, str(home / "backup.db"), lambda *_: None)
    shutil.rmtree(hub.paths.root)
    send(lab, "bo", "hub/ada", "kept")
    with pytest.raises(Problem):
        sync(lab)
    backups.restore(hub.settings, str(home / "backup.db"), lambda *_: None)
    sync(lab)
    assert unread(hub, "ada") == ["kept"]
