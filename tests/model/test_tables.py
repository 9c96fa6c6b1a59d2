"""The pure rules, case by case. Each table is written out here by hand, and not derived from the code."""

import pytest

from valxos.model import delivery, lease, routing, wake
from valxos.model.brake import Brake
from valxos.model.letter import Envelope
from valxos.model.peer import NO_PROCESS, Chair, Forward, Peer, Session, Turn
from valxos.model.reasons import NOBODY, STUCK, TYPO, Reason
from valxos.model.schedule import Rules
from valxos.model.turn import Signal
from valxos.views import reasons

NOW = 1_000_000


def card(name):
    return Peer(id=name, lineage=name, registered_at=0, last_seen=0)


def chair(address="api#1", attended=True, **fields):
    name, _, handle = address.partition("#")
    session = Session(harness="any", process=NO_PROCESS, session_id=handle, attended=attended)
    return Chair(key=int(handle), id=address, lineage=name, registered_at=0, last_seen=0, session=session, **fields)


def rows(table):
    return [line.split() for line in table.strip().splitlines()]


DELIVERY = rows("""
    -            ATTACHED     FETCHED  TOLD  WENT_ON  BROKE_OFF  TYPED   FORGOT
    unseen       provisional  fetched  seen  unseen   unseen     unseen  unseen
    provisional  provisional  fetched  seen  seen     unseen     unseen  unseen
    fetched      provisional  fetched  seen  fetched  fetched    unseen  unseen
    seen         provisional  fetched  seen  seen     seen       seen    unseen
""")


@pytest.mark.parametrize("row", DELIVERY[1:], ids=lambda row: row[0])
def test_a_delivery_moves_by_its_table(row):
    before = delivery.Delivery(state=delivery.State(row[0]))
    assert {event.name: before.after(event).state for event in delivery.Event} == dict(
        zip(DELIVERY[0][1:], row[1:], strict=True)
    )


@pytest.mark.parametrize(
    ("signal", "event"),
    [
        ({"moment": "start"}, "FORGOT"),
        ({"moment": "tool", "session_id": "after-clear"}, "FORGOT"),
        ({"moment": "tool"}, "WENT_ON"),
        ({"moment": "stop"}, "WENT_ON"),
        ({"moment": "failure"}, "BROKE_OFF"),
        ({"moment": "prompt", "ring": True}, "BROKE_OFF"),
        ({"moment": "prompt", "typed": True}, "TYPED"),
        ({"moment": "prompt", "typed": True, "mid_turn": True}, None),
    ],
)
def test_a_hook_call_is_one_event_of_that_table(signal, event):
    assert Signal(**{"event": "", "session_id": "1", **signal}).means(chair()) is (event and delivery.Event[event])


# The next state, and the pause in seconds after one earlier miss. "=" changes nothing.
LEASE = rows("""
    -         CLAIMED      CARRIED  PRINTED       LOST       HANDED_OVER  ANSWERED  DESIGNATED
    FREE      OUT/15       =        =             =          =            FREE/0    =
    OUT       OUT/15       OUT/120  OUT/120       FAILED/10  FAILED/0     FREE/0    =
    FAILED    RETRYING/15  =        =             =          =            FREE/0    FAILED/0
    RETRYING  RETRYING/15  OUT/120  RETRYING/120  FAILED/10  FAILED/0     FREE/0    =
""")


@pytest.mark.parametrize("row", LEASE[1:], ids=lambda row: row[0])
def test_a_rings_lease_moves_by_its_table(row):
    is_out, failed = lease.State[row[0]].value
    before, found = lease.Lease(number=7 if is_out else None, failed=failed, pause=1, misses=1), {}
    for event in lease.Event:
        after = before.claimed(8, NOW, Rules()) if event is lease.Event.CLAIMED else before.after(event, Rules())
        found[event.name] = "=" if after == before else f"{after.state.name}/{after.pause // 1000}"
    assert found == dict(zip(LEASE[0][1:], row[1:], strict=True))


@pytest.mark.parametrize(("asked", "timeout"), [(15_000, 5_000), (1, 5_000), (15_000, 60_000)])
def test_a_lease_outlasts_the_slowest_ring(asked, timeout):
    claimed = lease.Lease().claimed(1, NOW, Rules(lease=asked, ring_timeout=timeout))
    assert claimed.free_at(NOW) > NOW + timeout and claimed.free_at(NOW) >= NOW + asked


def test_the_pause_after_a_ring_grows_until_the_chair_stirs():
    ring, pauses = lease.Lease(), []
    for event in ("CARRIED", "CARRIED", "CARRIED", "ANSWERED", "CARRIED"):
        ring = ring.claimed(1, NOW, Rules()).after(lease.Event[event], Rules())
        pauses.append(ring.pause // 1000)
    assert pauses == [60, 120, 240, 0, 60]


class Directory:
    def __init__(self, peers, forward):
        self._peers, self._forward = peers, forward

    def bearers(self, name):
        return [peer for peer in self._peers if peer.lineage.lower() == name.lower() and peer.in_service]

    def chairs_at(self, address):
        return [peer for peer in self._peers if peer.id == f"{address.name}#{address.handle}"]

    def forward(self, name):
        return self._forward if self._forward and self._forward.old == name.lower() else None

    def neighbour(self, office):
        return "hub" if office == "lab" else None


FORWARD = Forward(old="api", new="billing", always=False, filed_at=0)
ALIAS = FORWARD.replace(always=True)
BILLING = chair("billing#9")


@pytest.mark.parametrize(
    ("address", "peers", "forward", "expected"),
    [
        ("api", [], None, "unknown"),
        ("API", [card("api")], None, "api"),
        ("api", [card("api"), chair()], None, "api#1"),
        ("api", [chair(), chair("api#2")], None, "ambiguous"),
        ("api", [chair(), chair("api#2", designated=True)], None, "api#2"),
        ("api", [chair(attended=False), chair("api#2")], None, "api#2"),
        ("api", [chair(attended=False)], None, "unknown"),
        ("api", [chair(attended=False, named="api")], None, "api#1"),
        ("api#2", [chair(), chair("api#2")], None, "api#2"),
        ("api#2", [chair(), chair("api#2", status="dead")], None, "api#1"),
        ("api#3", [chair()], None, "unknown"),
        ("api", [BILLING], FORWARD, "billing#9"),
        ("api", [chair(), BILLING], FORWARD, "api#1"),
        ("api", [chair(), BILLING], ALIAS, "billing#9"),
        ("api#1", [chair(), BILLING], FORWARD, "api#1"),
        ("api#1", [chair(), BILLING], ALIAS, "billing#9"),
        ("session:7c1e", [], None, "unhooked"),
        ("lab/api", [chair()], None, "linked"),
        ("yard/api", [chair()], None, "unknown"),
    ],
)
def test_an_address_leads_where_the_table_says(address, peers, forward, expected):
    route = routing.resolve(address, Directory(peers, forward))
    assert (route.holder.id if route.holder else route.kind) == expected


@pytest.mark.parametrize(
    ("turn", "presence", "expected"),
    [
        (Turn(), {}, "unknown"),
        (Turn(), {"busy": True}, "busy"),
        (Turn(hooked=True), {"busy": True}, "idle"),
        (Turn(hooked=True, busy=True), {}, "busy"),
        (Turn(hooked=True, busy=True), {"failed": True}, "idle"),
        (Turn(hooked=True, busy=True), {"busy": False}, "interrupted"),
        # The client's registry trails the hook at the start of a turn, and runs ahead of it at the end.
        (Turn(hooked=True, busy=True, since=NOW - 1_000), {"busy": False}, "busy"),
        (Turn(hooked=True, busy=True), {"busy": False, "since": NOW - 1_000}, "busy"),
    ],
)
def test_a_chairs_state_comes_from_its_hooks_and_its_harness(turn, presence, expected):
    assert wake.state_of(chair(turn=turn), wake.Presence(**presence), NOW) == expected


@pytest.mark.parametrize(
    ("attended", "bypass", "policy", "inbound", "expected"),
    [
        (True, False, "auto", None, None),
        (True, False, "never", "accept", "wake-never"),
        (True, False, "always", "hold", "inbound-hold"),
        (True, False, "always", "refuse", "inbound-refuse"),
        (True, True, "auto", None, "bypass"),
        (True, True, "auto", "accept", None),
        (False, False, "auto", "accept", "unattended"),
        (False, True, "always", None, None),
    ],
)
def test_the_user_decides_who_may_start_a_turn(attended, bypass, policy, inbound, expected):
    assert wake.forbids_ring(chair(attended=attended, turn=Turn(bypass=bypass)), policy, inbound) == expected


@pytest.mark.parametrize(
    ("sender", "rings", "nudges", "on_rings", "on_stops"),
    [
        ("ada#1", 11, 99, None, None),
        ("Ada#1", 12, 0, "braked", None),
        ("bo", 12, 0, None, None),
        ("bo", 0, 100, "braked-until-typed", "braked-until-typed"),
        ("pat", 12, 100, None, None),
    ],
)
def test_the_brake_counts_rings_by_sender_and_spares_the_operator(sender, rings, nudges, on_rings, on_stops):
    brake = Brake(rules=Rules(), is_exempt="pat".__eq__, woken_for=["ada", "pat"] * rings, nudges=nudges)
    letter = Envelope(id="m", sender=sender, recipient="api", address="api", thread="m", created_at=0)
    assert (brake.on_rings(letter), brake.on_stops(letter)) == (on_rings, on_stops)


def test_every_reason_has_its_words_and_what_leads_to_nobody_calls_for_a_person():
    assert set(reasons.REASONS) == set(Reason)
    assert all(STUCK in each.implies for each in Reason if each.implies & (NOBODY | TYPO))
    assert {each for each in Reason if NOBODY in each.implies} == {"unknown", "unknown-chair", "away", "no-session"}


def test_a_record_is_frozen_and_has_exactly_its_fields():
    with pytest.raises(AttributeError, match="frozen"):
        card("ada").status = "dead"
    with pytest.raises(TypeError, match=r"unknown fields \['colour'\]"):
        card("ada").replace(colour="red")
    with pytest.raises(TypeError, match=r"missing \['last_seen'\]"):
        Peer(id="ada", lineage="ada", registered_at=0)
    assert Turn() == Turn(busy=False) != Turn(busy=True)
