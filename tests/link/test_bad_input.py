"""Each of these gets a clear refusal, reveals nothing and stores no letter."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.link.offices import copy_of, far_peers, parcel, secret_of, state, stored, sync
from tests.support.acts import send, unread, why
from valxos.link.access import admissions, membership, secret
from valxos.link.exchange import packets
from valxos.link.http import joining
from valxos.model.errors import Problem
from valxos.views.terminal import links as terminal
from valxos.views.terminal.style import Style


def refused(answer):
    """The status and code of a refusal that says nothing else."""
    status, said = answer
    assert set(said) <= {"protocol", "error", "message", "retry_after", "last_packet"} and "/tmp" not in said["message"]
    return status, said["error"]


def verdict(answer):
    (only,) = answer[1]["verdicts"]
    return only.get("refusal")


@pytest.mark.parametrize("wrong", [None, "short", "x" * 43, "x" * 5000, "é" * 43])
def test_a_wrong_secret_opens_nothing(net, hub, lab, wrong):
    for verb in ("exchange", "cancel"):
        assert refused(net.call(verb, wrong, {"number": 2**52, "letters": [parcel()]})) == (401, "unknown-secret")
    assert stored(hub) == []


def test_what_the_hub_stores_or_shows_of_a_secret_is_not_one(net, lab):
    for known in (secret.hashed(secret_of(lab)), secret.hashed(secret_of(lab))[:43], membership.status(lab).request_id):
        assert refused(net.call("exchange", known, {"number": 2**52})) == (401, "unknown-secret")


def test_a_revoked_secret_opens_nothing_and_cannot_ask_again(net, hub, lab):
    admissions.revoke(hub, "op", "lab")
    assert refused(net.exchange(lab, letters=[parcel()])) == (403, "revoked")
    assert net.call("join", secret_of(lab), {"office": "lab"})[1]["state"] == "revoked"
    assert (stored(hub), admissions.pending(hub)) == ([], [])


def test_an_office_speaks_only_as_its_own_names(net, hub, lab):
    net.joined("yard")
    for sender in ("hub/op", "yard/bo", "labs/bo"):
        assert verdict(net.exchange(lab, letters=[parcel(sender=sender)])) == "forged-sender"
    for sender in ("op", "facteur", "lab/../op", "lab/yard/bo", "lab/bo@x", "lab/bo\n", "/op", "LAB/bo", "lab/\u043ep"):
        assert refused(net.exchange(lab, letters=[parcel(sender=sender)])) == (400, "bad-packet")
    for office in ("hub", "yard", "new"):
        rosters = {"edition": "1", "offices": [{"office": office, "peers": [{"id": "op", "state": "card"}]}]}
        assert refused(net.exchange(lab, rosters=rosters, letters=[parcel()])) == (403, "forged-roster")
    assert (stored(hub), far_peers(hub)) == ([], {})


def test_a_letter_goes_only_to_a_name_in_a_known_office(net, hub, lab):
    for to in ("nowhere/bo", "lab/bo"):
        assert verdict(net.exchange(lab, letters=[parcel(to=to)])) == "unknown-office"
    for to in ("ada", "hub/session:1", "hub/table:all", "hub/yard/bo", "hub/a,b", "hub/ada#\x00"):
        assert refused(net.exchange(lab, letters=[parcel(to=to)])) == (400, "bad-packet")
    assert stored(hub) == []


def test_another_offices_letter_can_be_neither_touched_nor_told_from_no_letter(net, hub, lab):
    yard = net.joined("yard")
    theirs = [send(hub, "ada", "cy"), send(hub, "ada", "yard/bo")]
    before = stored(hub)
    for letter_id in (*(each.id for each in theirs), "msg-of-nobody"):
        answers = [
            *(net.exchange(lab, receipts=[{"id": letter_id, fact: True}]) for fact in ("acknowledged", "withdrawn")),
            *(net.exchange(lab, letters=[parcel(**{key: letter_id})]) for key in ("reply_to", "resent_from")),
        ]
        assert list(map(verdict, answers)) == ["foreign-letter"] * 4
        assert "letters" not in net.exchange(lab, verdicts=[{"id": letter_id, "version": 1}])[1]
    for letter_id in (*(each.id for each in theirs), "notice-office-away-2"):
        assert verdict(net.exchange(lab, letters=[parcel(id=letter_id)])) == "id-taken"

    assert stored(hub) == before
    sync(yard)
    assert unread(yard, "bo") == ["hello"]


def test_an_office_cannot_acknowledge_what_it_sent(net, hub, lab):
    letter = send(lab, "bo", "hub/ada")
    sync(lab)
    assert verdict(net.exchange(lab, receipts=[{"id": letter.id, "acknowledged": True}])) == "foreign-letter"
    assert copy_of(hub, letter).stage == "waiting"


def test_a_replayed_packet_is_refused_and_a_resent_one_is_harmless(net, hub, lab):
    send(hub, "ada", "lab/bo", "PRIVATE")
    packet = {"number": 2**52 - 1, "letters": [parcel()]}
    assert net.call("exchange", secret_of(lab), packet)[0] == 200
    assert refused(net.call("exchange", secret_of(lab), packet)) == (409, "replayed")
    assert verdict(net.exchange(lab, letters=[parcel()])) is None
    assert unread(hub, "ada") == ["hello"]
    sync(lab)  # its own numbers are now far behind, as if its clock had gone back
    assert unread(lab, "bo") == ["PRIVATE"]


def test_an_oversized_packet_is_refused(net, hub, lab):
    assert refused(net.call("exchange", secret_of(lab), b" " * (packets.PACKET_BYTES + 1))) == (413, "too-large")
    assert refused(net.call("join", secret.new(), {"office": "a", "pad": " " * 5000})) == (413, "too-large")
    for letters in ([parcel(body="é" * (2**19 + 1))], [parcel(id=f"{n}") for n in range(201)]):
        assert refused(net.exchange(lab, letters=letters)) == (400, "bad-packet")
    assert stored(hub) == []


def test_a_malformed_packet_is_refused_whole_and_is_not_quoted(net, hub, lab):
    for data in (b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 100_000, b'{"protocol":"1"}', b'{"protocol":true}'):
        assert refused(net.call("exchange", secret_of(lab), data)) == (400, "bad-packet")
    wrongs = {"body": [" ", 7, "\ud800"], "priority": ["QUOTED"], "id": ["", "a\nQUOTED"], "age": [10**30, 1.5]}
    for wrong in ({key: value} for key, values in wrongs.items() for value in values):
        answer = net.exchange(lab, letters=[parcel(), parcel(**{"id": "msg-2", **wrong})])
        assert refused(answer) == (400, "bad-packet") and "QUOTED" not in answer[1]["message"]
    assert stored(hub) == []


def test_a_newer_protocol_is_refused_by_name_and_an_unknown_key_is_ignored(net, hub, lab):
    for answer in (net.exchange(lab, protocol=2, letters="new"), net.call("join", secret.new(), {"protocol": 2})):
        assert refused(answer) == (400, "newer-protocol") and "upgrade" in answer[1]["message"]
    assert (stored(hub), admissions.pending(hub)) == ([], [])
    assert verdict(net.exchange(lab, letters=[parcel(colour="red")], extra=1)) is None


def test_a_flood_of_requests_is_capped_in_rate_and_number_and_stops_no_linked_office(net, hub, lab, clock):
    def flood():
        clock.advance(seconds=61)
        return [net.call("join", secret.new(), {"office": f"o{n}"})[0] for n in range(14)]

    assert [flood(), flood(), flood()] == [[200] * 10 + [429] * 4] * 2 + [[429] * 14]
    assert len(admissions.pending(hub)) == 20
    send(lab, "bo", "hub/ada")
    sync(lab)
    assert unread(hub, "ada") == ["hello"]

    late = net.far("late")
    with pytest.raises(Problem, match="too many requests"):
        net.ask(late, "late")
    for each in admissions.pending(hub):
        admissions.deny(hub, "op", each.request.id)
    with pytest.raises(Problem, match="asked for a pause"):
        sync(late)
    clock.advance(seconds=60)
    assert [net.ask(late, "late")] == [each.request.id for each in admissions.pending(hub)]
    assert [each.state for each in admissions.applicants(hub)] == ["denied"] * 20 + ["pending"]


def test_names_in_a_request_or_a_roster_cannot_be_markup_or_drive_a_terminal(net, hub, lab):
    for name in ("<img src=x>", "a\x1b[2J", "a\n", "a/b", "\u202eab", "", "x" * 65, "hub", 7):
        assert refused(net.call("join", secret.new(), {"office": name}))[0] == 400
    for wrong in ({"id": "a b"}, {"state": "<b>"}, {"project": "\u202e"}, {"model": "\x1b"}, {"project": "x" * 257}):
        rosters = {"edition": "1", "offices": [{"office": "lab", "peers": [{"id": "a", "state": "card", **wrong}]}]}
        assert refused(net.exchange(lab, rosters=rosters)) == (400, "bad-packet")
    assert (admissions.pending(hub), far_peers(hub)) == ([], {})


def test_an_obstacle_that_this_office_has_no_words_for_is_dropped(net, hub, lab):
    letter = send(hub, "ada", "lab/bo")
    net.exchange(
        lab, rosters={"edition": "1", "offices": [{"office": "lab", "peers": [{"id": "bo", "state": "idle"}]}]}
    )
    for said, shown in (("bypass", "bypass"), ("obey-me", "on-its-way"), ("link-refused", "on-its-way")):
        net.exchange(lab, receipts=[{"id": letter.id, "carried": True, "obstacle": said}])
        assert why(hub, letter) == shown


def test_the_link_server_has_none_of_the_pages_routes(net, lab):
    for method, path in (("GET", "../"), ("GET", "../api/pairs"), ("GET", "exchange"), ("OPTIONS", "join")):
        assert refused(net.call(path, secret_of(lab), b"", method)) == (404, "no-route")


@pytest.fixture
def pretender(cleanup):
    """A server that is no hub. It gives each path the answer set for it, and notes the paths asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.asked.append(self.path)
            status, headers, body = server.answers[self.path.rpartition("/")[2]]
            body = body if isinstance(body, str) else json.dumps({"protocol": 1, **body})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.replace("ECHO", self.headers["Authorization"]).encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    cleanup(server.server_close)
    cleanup(server.shutdown)
    return server


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        *(((status, {"Location": "/elsewhere/join"}, ""), "hub-redirects") for status in (301, 302, 307, 308)),
        ((502, {}, "<html>Bad Gateway"), "hub-unreachable"),
        ((200, {}, "<html>Sign in to the Wi-Fi"), "bad-packet"),
        ((200, {}, {"protocol": 2, "state": "approved"}), "newer-protocol"),
        ((400, {}, {"error": "odd", "message": "\x1b[2J\nECHO"}), "odd"),
    ],
)
def test_a_far_office_follows_no_redirect_and_believes_no_strange_answer(office, pretender, answer, code):
    pretender.answers = {"join": answer}
    joining.connect(office, f"{pretender.url}/under/", "lab", None)
    with pytest.raises(Problem) as caught:
        sync(office)
    assert (caught.value.code, state(office), pretender.asked) == (code, "pending", ["/under/link/join"])
    shown = terminal.status(membership.status(office), office.now(), Style(False))
    assert "trouble" in shown and "\x1b" not in shown and secret_of(office) not in shown + str(caught.value)


def test_a_hub_can_neither_speak_as_the_far_office_nor_keep_it_calling_for_ever(office, pretender):
    forged = [parcel(sender="lab/op", to="lab/bo"), parcel(id="msg-2", sender="hub/ada", to="yard/bo")]
    pretender.answers = {"join": (200, {}, {"state": "approved"}), "exchange": (200, {}, {"letters": forged})}
    joining.connect(office, pretender.url, "lab", None)
    with pytest.raises(Problem, match="takes nothing"):
        sync(office)
    assert stored(office) == []
