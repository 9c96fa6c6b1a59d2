"""Offices that are restored, rolled back or copied."""

import itertools
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.link.offices import copy_of, secret_of, stored, sync
from tests.link.test_upkeep import examine
from tests.support import acts, wait_until
from tests.support.acts import ack, send, unread
from valxos.link.access import admissions, membership
from valxos.link.exchange import lives, packets, packing, unpacking
from valxos.link.exchange.side import Side
from valxos.link.http import joining
from valxos.link.http.hub import Hub
from valxos.link.http.messages import Poll
from valxos.model.errors import Refusal
from valxos.office.mail import status
from valxos.office.routes import linked
from valxos.store import offices
from valxos.upkeep import backups
from valxos.web import link


def snapshot(office):
    """Gives a function that rolls the office back in its own file, as the snapshot of a machine does."""
    saved = sqlite3.connect(":memory:")
    with closing(sqlite3.connect(office.paths.database)) as live:
        live.backup(saved)

    def roll_back():
        with closing(sqlite3.connect(office.paths.database)) as live:
            saved.backup(live)

    return roll_back


def clone(net, office, folder):
    twin = net.far(folder)
    with closing(sqlite3.connect(office.paths.database)) as live, closing(sqlite3.connect(twin.paths.database)) as copy:
        live.backup(copy)
    if membership.read(office.paths).access:
        shutil.copy(office.paths.file("link.json"), twin.paths.file("link.json"))
    return twin


def read_all(office, name):
    return [ack(office, name, item.letter)[0].body for item in acts.collect(office, name, 200).letters]


def doctor(office):
    return "\n".join(examine(office))


@pytest.mark.parametrize("loser", ["hub", "lab", "both"])
def test_after_a_rollback_what_is_unacknowledged_is_offered_again_and_receipts_are_repeated(hub, lab, loser):
    down, up = send(hub, "ada", "lab/bo", "down 1"), send(lab, "bo", "hub/ada", "up 1")
    sync(lab)
    roll_backs = {"hub": snapshot(hub), "lab": snapshot(lab)}
    for _ in range(2):  # the second time, it comes back with a life that its neighbour has seen end
        ack(lab, "bo", down), ack(hub, "ada", up)
        send(hub, "ada", "lab/bo", "down 2", key="d"), send(lab, "bo", "hub/ada", "up 2", key="u")
        sync(lab)
        for name in roll_backs if loser == "both" else [loser]:
            roll_backs[name]()
        sync(lab)
        if loser == "hub":
            assert unread(hub, "ada") == ["up 1", "up 2"] and copy_of(hub, down).acked_at
        elif loser == "lab":
            assert unread(lab, "bo") == ["down 1", "down 2"] and copy_of(lab, up).acked_at
        else:
            assert (unread(lab, "bo"), unread(hub, "ada")) == (["down 1"], ["up 1"])
    assert admissions.members(hub)[0].double_at is None


def test_a_restored_office_gets_its_letters_again(net, home, hub, lab):
    backups.back_up(lab, str(home / "backup.db"), lambda *_: None)
    send(hub, "ada", "lab/bo", "after the backup")
    sync(lab)
    lab.close()
    backups.restore(lab.settings, str(home / "backup.db"), lambda *_: None)
    sync(lab := net.far("lab"))
    assert unread(lab, "bo") == ["after the backup"]


@pytest.mark.parametrize("loser", ["hub", "lab", "yard"])
def test_a_restore_makes_no_twin_of_a_letter_whose_id_several_offices_chose(net, hub, lab, loser):
    yard = net.joined("yard")
    everyone = {"hub": hub, "lab": lab, "yard": yard}
    send(yard, "cy", "dee", "the yard's own", key="deploy")
    first = send(lab, "bo", "yard/ada", "from the lab", key="deploy")
    roll_back = snapshot(everyone[loser])
    send(hub, "op", "dee", "the hub's own", key="deploy")
    sync(lab, yard, lab)
    roll_back()
    sync(lab, yard, lab, yard)
    assert read_all(yard, "ada") == ["from the lab"]
    sync(yard, lab)
    assert copy_of(lab, first).acked_at


def test_an_id_used_again_after_a_restore_is_a_new_letter_unless_all_of_it_is_the_same(hub, lab):
    roll_back = snapshot(lab)
    old = send(lab, "bo", "hub/ada", "old", key="report")
    send(lab, "bo", "hub/cy", "the same", key="retry")
    sync(lab)
    assert copy_of(hub, old).body == "old"
    ack(hub, "ada", old)
    roll_back()
    new = send(lab, "bo", "hub/ada", "new", key="report")
    send(lab, "bo", "hub/cy", "the same", key="retry")
    sync(lab)
    assert (copy_of(lab, new).stage, unread(hub, "ada"), unread(hub, "cy")) == ("carried", ["new"], ["the same"])


def test_a_copy_is_refused_says_why_and_keeps_no_letter_from_the_original(net, hub, lab):
    twin = clone(net, lab, "twin")
    for n in range(20):
        send(hub, "ada", "lab/bo", f"{n}")
    sync(twin, lab)
    assert unread(lab, "bo") == [f"{n}" for n in range(20)]

    stuck = send(twin, "bo", "hub/ada", "from the copy")
    with pytest.raises(Refusal, match="older copy"):
        sync(twin)
    assert status.of(twin.roster(), stuck).blocker.code == "link-double" and not unread(hub, "ada")
    assert "older copy" in doctor(twin) and "A second copy of lab" in doctor(hub)
    assert "older copy" not in doctor(lab)

    joining.connect(twin, None, None, None)  # its user has stopped the original
    sync(twin)
    assert unread(hub, "ada") == ["from the copy"]


def test_a_copy_of_a_hub_is_told_to_restart_its_server_and_that_gives_it_the_link(net, hub, lab):
    twin = clone(net, hub, "twin")

    def call(office):
        """The tunnel now leads there."""
        with closing(Hub(office.settings, office.now)) as served:
            for _ in range(3):
                packet = packing.pack(lab, side, None, verdicts)
                data = packets.encode(Poll(**dict(packet), number=next(numbers)))
                answer = served.exchange(secret_of(lab), lambda data=data: data)
                with lab.write() as write:
                    verdicts[:] = unpacking.unpack(write, side, answer)

    side, verdicts, numbers = Side(own="lab", neighbour="hub"), [], itertools.count(2**52)
    call(twin), call(hub)
    with pytest.raises(Refusal, match=r"lab refuses this hub.*link serve") as refused:
        call(twin)
    assert "link serve" in doctor(twin) and "link connect" not in doctor(twin) + str(refused.value)

    send(twin, "ada", "lab/bo", "from the copy")
    with link.opened(twin, 0):
        call(twin)
    assert unread(lab, "bo") == ["from the copy"]


def test_two_offices_that_are_approved_under_one_name_by_turns_are_no_doubles(net, hub):
    for turn, folder in enumerate(["first", "second"] * 2):
        office = net.far(folder)
        if turn > 1:
            with pytest.raises(Refusal, match="revoked"):
                sync(office)
        admissions.approve(hub, "op", net.ask(office))
        send(office, "bo", "hub/ada", f"{turn}")
        sync(office)
        admissions.revoke(hub, "op", "lab")
    assert unread(hub, "ada") == list("0123")


@pytest.mark.slow
def test_of_several_running_copies_the_original_keeps_the_link(net, hub, lab, monkeypatch):
    # Until they are told apart, each takes the other's place at the hub, and the loser sits out a whole wait.
    monkeypatch.setattr("valxos.link.http.hub.WAIT_SECONDS", 1)
    twins = [clone(net, lab, f"twin{n}") for n in range(2)]
    for office in (lab, *twins):
        net.keep(office)
    for n in range(20):
        send(hub, "ada", "lab/bo", f"{n}")
    wait_until(lambda: len(unread(lab, "bo")) == 20, "the letters")
    wait_until(lambda: all("older copy" in (membership.status(each).trouble or "") for each in twins), "the refusals")


class Equal:
    """An office with one neighbour and no hub. Its packets go into a list."""

    def __init__(self, office, own, neighbour):
        self.office, self.side, self.verdicts = office, Side(own=own, neighbour=neighbour), []
        with office.write() as write:
            offices.save(write.db, own, None, "linked")
            if neighbour not in offices.every(write.db):
                linked.open_way(write, neighbour, neighbour)

    def pack(self):
        verdicts, self.verdicts = self.verdicts[-packets.ITEMS :], []
        packet = packing.pack(self.office, self.side, None, verdicts)
        return packets.encode(packet.model_copy(update={"rosters": None}))

    def take(self, data):
        with self.office.write() as write:
            self.verdicts += unpacking.unpack(write, self.side, packets.decode(packets.Packet, data))


def talk(one, other, rounds=5):
    for _ in range(rounds):
        other.take(one.pack()), one.take(other.pack())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_two_equals_lose_and_double_nothing_whatever_is_late_repeated_or_restored(net, seed):
    chance = random.Random(seed)
    a, b = Equal(net.far("a"), "a", "b"), Equal(net.far("b"), "b", "a")
    to_a, to_b, backup = [], [], None
    for step in range(40):
        send(a.office, "ada", "b/bo", f"{step}", key=f"k{step}")
        to_b.append(a.pack()), to_a.append(b.pack())
        b.take(chance.choice(to_b[-6:])), a.take(chance.choice(to_a[-6:]))
        if step % 10 == 3:
            backup = clone(net, b.office, f"b{step}")
        if step % 10 == 8:
            b = Equal(backup, "b", "a")
    talk(a, b)
    assert sorted(read_all(b.office, "bo"), key=int) == [f"{step}" for step in range(40)]
    talk(a, b)
    assert all(letter.acked_at for letter in stored(a.office))
    assert not packets.decode(packets.Packet, a.pack()).has_news


def test_between_equals_a_late_packet_is_no_double_and_a_live_copy_is_one(net):
    a, b = Equal(net.far("a"), "a", "b"), Equal(net.far("b"), "b", "a")
    talk(a, b)
    late, twin = b.pack(), Equal(clone(net, b.office, "twin"), "b", "a")
    talk(a, twin)
    a.take(late)
    talk(a, twin)

    talk(a, b)
    with pytest.raises(Refusal, match="older copy"):
        talk(a, twin)
    lives.reclaim(twin.office)
    send(a.office, "ada", "b/bo", "for whoever is left")
    talk(a, twin)
    assert unread(twin.office, "bo") == ["for whoever is left"]
