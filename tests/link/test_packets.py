"""Fuzzing the packet parser: whatever comes in is refused in one line, or is safe to store and to show."""

import itertools
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.link.offices import parcel, stored
from tests.support import acts
from valxos.link.exchange import packets, packing, unpacking
from valxos.link.exchange.side import Side
from valxos.link.http import messages
from valxos.model.errors import Refusal
from valxos.office.mail import status
from valxos.views import reasons

SEEDED = settings(max_examples=250, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
PEER = {"id": "bo#1a2b", "state": "idle", "description": "d", "model": "m", "project": "p"}
SPANS = {"age": 1, "expires_in": 1, "awaited_for": 1}
WHOLE = {
    "protocol": 1,
    "number": 1,
    "letters": [parcel(id="NEW", version=1, subject="s", priority="low", reply_to=None, withdrawn=False, **SPANS)],
    "receipts": [{"id": "NEW", "version": 1, "withdrawn": True, "obstacle": "bypass"}],
    "verdicts": [{"id": "NEW", "version": 1, "refusal": "id-taken"}],
    "rosters": {"edition": "0f", "offices": [{"office": "lab", "standing": "linked", "peers": [PEER]}]},
    "holds": "0f",
    "wait": 0,
}

texts = st.text(st.sampled_from("ab1/#@:,. -\n\x00\x1b\u202e\ud800é🙂'\"{"), max_size=8)
numbers = st.sampled_from([-1, 0, 2, 2**40, -(2**40), 2**53, 2**64, 0.5, float("nan")])
scalars = (
    st.none() | st.booleans() | numbers | texts | st.tuples(st.sampled_from(["lab/a", "hub/a"]), texts).map("".join)
)
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(texts, scalars, max_size=2)


def places(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        yield (*path, key)
        yield from places(inner, (*path, key))


def decoded(kind, data):
    try:
        message = packets.decode(kind, data)
    except Refusal as refusal:
        assert refusal.code in ("bad-packet", "newer-protocol") and str(refusal).isprintable()
        return None
    assert packets.decode(kind, packets.encode(message)) == message
    return message


@SEEDED
@given(st.integers(0, len(json.dumps(WHOLE))), st.integers(0, 20), st.binary(max_size=8))
@pytest.mark.slow
def test_damaged_bytes_decode_or_are_refused_in_one_line(at, cut, noise):
    data = json.dumps(WHOLE).encode()
    for kind in (messages.Poll, messages.Join, messages.JoinAnswer, messages.Refused):
        decoded(kind, data[:at] + noise + data[at + cut :])


@pytest.mark.slow
def test_any_packet_that_decodes_can_be_stored_shown_and_answered(hub, lab):
    side, ids = Side(own="hub", neighbour="lab"), itertools.count()

    @SEEDED
    @given(st.sampled_from(list(places(WHOLE))), values)
    def mutate(path, value):
        whole = inner = json.loads(json.dumps(WHOLE).replace("NEW", f"msg-{next(ids)}"))
        for key in path[:-1]:
            inner = inner[key]
        inner[path[-1]] = value
        if packet := decoded(packets.Packet, json.dumps(whole).encode()):
            try:
                with hub.write() as write:
                    unpacking.unpack(write, side, packet)
            except Refusal as refusal:
                assert refusal.code == "forged-roster"

    mutate()
    assert len(stored(hub)) > 10
    for letter in stored(hub):
        assert letter.sender.startswith("lab/") and (letter.id + letter.sender + letter.address).isprintable()
        assert reasons.words(status.of(hub.roster(), letter).blocker)
    assert all(each.peer.id.startswith("lab/") for each in acts.colleagues(hub))
    assert decoded(packets.Packet, packets.encode(packing.pack(hub, side, None))).receipts
