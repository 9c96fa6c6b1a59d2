"""Requests to join, the operator's decisions, and leaving."""

import os
import stat
from pathlib import Path

import pytest

from tests.link.offices import copy_of, secret_of, state, stored, sync
from tests.support.acts import send, unread, why
from valxos.link.access import admissions, membership, secret
from valxos.link.http import joining, transport
from valxos.model.errors import Problem
from valxos.web import link


def refusal(action, *arguments):
    with pytest.raises(Problem) as caught:
        action(*arguments)
    return caught.value.code


def test_the_secret_is_saved_privately_before_the_first_request(net, hub):
    lab = net.far("lab")
    joining.connect(lab, net.url, "Lab", None)

    assert stat.S_IMODE(os.stat(lab.paths.file("link.json")).st_mode) == 0o600
    assert (state(lab), admissions.applicants(hub)) == ("pending", [])
    sync(lab)
    (asked,) = admissions.pending(hub)
    assert (asked.request.id, asked.request.office) == (membership.status(lab).request_id, "lab")


def test_no_file_but_the_far_offices_link_file_holds_the_secret(net, lab, home):
    send(lab, "bo", "hub/ada")
    sync(lab)
    # Not in this process: closing a descriptor on a database drops SQLite's locks.
    with os.popen(f"grep -rlF -D skip -e {secret_of(lab)} {home}") as found:
        assert found.read().split() == [lab.paths.file("link.json")]
    assert secret_of(lab) not in repr(membership.read(lab.paths))


def test_a_lost_answer_checks_the_same_request_and_files_no_other(net, hub, monkeypatch):
    lab, call = net.far("lab"), transport.Http.call

    def deaf(*arguments):
        call(*arguments)
        raise Problem("hub-unreachable", "the answer was lost")

    with monkeypatch.context() as patch:
        patch.setattr(transport.Http, "call", deaf)
        assert refusal(net.ask, lab) == "hub-unreachable"
    assert membership.status(lab).trouble == "the answer was lost"

    ids = {net.ask(lab), net.ask(lab.reopened())}
    assert ids == {each.request.id for each in admissions.applicants(hub)} and len(ids) == 1
    assert membership.status(lab).trouble is None


def test_a_pending_office_can_neither_send_read_nor_list_and_its_mail_leaves_once_approved(net, hub):
    lab = net.far("lab")
    request = net.ask(lab)
    early, for_lab = send(lab, "bo", "hub/ada", "early"), send(hub, "ada", "lab/bo", "waiting")
    sync(lab)

    status, answer = net.exchange(lab)
    assert (status, answer["error"], set(answer)) == (403, "not-approved", {"protocol", "error", "message"})
    assert (why(lab, early), why(hub, for_lab), unread(hub, "ada")) == ("link-pending", "unknown", [])

    admissions.approve(hub, "op", request)
    sync(lab)
    assert (state(lab), unread(hub, "ada"), unread(lab, "bo")) == ("connected", ["early"], ["waiting"])


def test_an_approval_is_saved_before_the_office_has_attached(net, hub, monkeypatch):
    lab = net.far("lab")
    admissions.approve(hub, "op", net.ask(lab))
    with monkeypatch.context() as patch:
        patch.setattr("valxos.link.http.hub.Hub.exchange", lambda *_: 1 / 0)
        assert refusal(sync, lab) == "hub-failure"
    assert state(lab) == "approved"
    sync(lab)
    assert state(lab) == "connected"


@pytest.mark.parametrize("ending", ["denied", "expired", "cancelled"])
def test_a_closed_request_cannot_be_approved_and_only_connect_asks_again(net, hub, clock, ending):
    lab = net.far("lab")
    first = net.ask(lab)
    if ending == "cancelled":
        assert joining.cancel(lab) is None
    else:
        admissions.deny(hub, "op", first) if ending == "denied" else clock.advance(minutes=15)
        assert membership.status(lab).overdue == (ending == "expired")
        sync(lab)

    assert (state(lab), refusal(sync, lab)) == (ending, ending)
    assert refusal(admissions.approve, hub, "op", first) == "request-closed"
    assert [each.state for each in admissions.applicants(hub)] == [ending]
    joining.connect(lab, None, None, None)
    sync(lab)
    assert [each.request.id for each in admissions.pending(hub)] == [membership.status(lab).request_id] != [first]


def test_cancelling_gives_up_an_approval_that_was_never_used(net, hub):
    lab = net.far("lab")
    admissions.approve(hub, "op", net.ask(lab))
    joining.cancel(lab)
    assert net.exchange(lab)[1]["error"] == "not-approved"
    assert [each.standing for each in admissions.members(hub)] == ["revoked"]


def test_only_the_whole_id_of_a_request_approves_it(net, hub):
    request = net.ask(net.far("lab"))
    for typed in (request[:-1], request.upper(), "lab", "", "%", "\udc80"):
        assert refusal(admissions.approve, hub, "op", typed) == "unknown-request"
    assert admissions.approve(hub, "op", request).state == admissions.approve(hub, "op", request).state == "approved"
    assert refusal(admissions.deny, hub, "op", request) == "request-closed"


def test_a_stranger_who_asks_for_a_linked_offices_name_learns_nothing_and_cannot_be_approved(net, hub, lab):
    taken, free = (net.call("join", secret.new(), {"office": name, "renews": secret.new()}) for name in ("lab", "new"))
    assert taken == free
    claims = {each.name_status: each.request.id for each in admissions.pending(hub)}
    assert refusal(admissions.approve, hub, "op", claims["taken"]) == "name-taken"


def test_reauthorizing_keeps_the_old_access_until_the_new_has_attached_and_revokes_nothing(net, hub, lab):
    old = secret_of(lab)
    joining.reauthorize(lab)
    joining.reauthorize(lab)
    send(lab, "bo", "hub/ada", "meanwhile")
    sync(lab)
    (asked,) = admissions.pending(hub)
    assert (asked.name_status, secret_of(lab), unread(hub, "ada")) == ("renewed", old, ["meanwhile"])
    assert (state(lab), membership.status(lab).renewal) == ("connected", "pending")

    admissions.approve(hub, "op", asked.request.id)
    sync(lab)
    assert secret_of(lab) != old and unread(hub, "ada") == ["meanwhile"]
    assert net.call("exchange", old, {"number": 2**52})[0] == 200

    admissions.revoke(hub, "op", "LAB")
    assert net.call("exchange", old, {"number": 2**52 + 1})[0] == net.exchange(lab)[0] == 403


def test_a_denied_renewal_leaves_the_link_working(net, hub, lab):
    joining.reauthorize(lab)
    sync(lab)
    admissions.deny(hub, "op", membership.status(lab).request_id)
    send(lab, "bo", "hub/ada")
    sync(lab)
    assert (state(lab), membership.status(lab).renewal, unread(hub, "ada")) == ("connected", "denied", ["hello"])


def test_disconnecting_acknowledges_nothing_and_connect_resumes_with_no_new_request(net, hub, lab):
    held = send(hub, "ada", "lab/bo", "held")
    sync(lab)
    joining.disconnect(lab)
    out = send(lab, "bo", "hub/ada", "later")

    assert (state(lab), refusal(sync, lab), why(lab, out)) == ("disconnected", "disconnected", "link-disconnected")
    joining.connect(lab, None, None, None)
    sync(lab)
    assert (unread(hub, "ada"), unread(lab, "bo"), copy_of(hub, held).acked_at) == (["later"], ["held"], None)
    assert len(admissions.applicants(hub)) == 1


def test_mail_outlasts_a_revocation_and_goes_to_the_office_next_approved_under_that_name(net, hub, lab):
    unacknowledged = send(hub, "ada", "lab/bo", "first")
    sync(lab)
    admissions.revoke(hub, "op", "lab")
    later = send(hub, "ada", "lab/bo", "second")
    send(lab, "bo", "hub/ada", "never sent")

    assert (refusal(sync, lab), state(lab), why(hub, later)) == ("revoked", "revoked", "link-revoked")
    assert (unread(lab, "bo"), stored(hub)) == (["first"], [copy_of(hub, unacknowledged), copy_of(hub, later)])
    assert unread(net.joined("lab", "rebuilt"), "bo") == ["first", "second"]


def test_a_second_hub_needs_the_first_to_be_given_up_and_is_never_shown_its_secret(net, lab):
    other, old = "http://127.0.0.1:1/other", secret_of(lab)
    assert refusal(joining.connect, lab, other, "lab", None) == "already-linked"
    joining.disconnect(lab)
    found = joining.connect(lab, other, "lab", None)
    assert (found.access.secret, found.access.url) == (old, net.url) and found.request.secret != old
    assert refusal(joining.connect, lab, f"{other}s", "lab", None) == "request-pending"


def test_an_office_is_a_hub_or_a_far_office_and_never_both(net, hub, lab):
    assert refusal(joining.connect, hub, net.url, "self", None) == "is-a-hub"
    assert refusal(link.opened(lab, 0).__enter__) == "is-linked"


@pytest.mark.parametrize(
    ("url", "name", "code"),
    [
        *(
            (url, "lab", "insecure-url")
            for url in ("http://hub.invalid", "http://127.0.0.1.invalid", "http://192.0.2.1")
        ),
        *((url, "lab", "bad-url") for url in ("hub.invalid", "ftp://a", "https://", "https://a:x", "https://[a")),
        *((url, "lab", "bad-url") for url in ("https://u:PASSWORD@a", "https://a?PASSWORD", "https://a/\nb")),
        *(("https://hub.invalid", name, "bad-name") for name in ("hub", "HUB", "a/b", "\x1b[2J", "x" * 65)),
        ("https://hub.invalid", None, "bad-input"),
    ],
)
def test_a_bad_url_or_name_is_refused_and_nothing_is_saved(office, url, name, code):
    with pytest.raises(Problem) as caught:
        joining.connect(office, url, name, None)
    assert (caught.value.code, state(office)) == (code, "none") and "PASSWORD" not in str(caught.value)


@pytest.mark.parametrize("content", [None, b"", b"no certificate", b"\xff\xfe\xfd", "é".encode()])
def test_a_ca_file_with_no_certificate_is_refused(office, home, content):
    if content is not None:
        (home / "ca.pem").write_bytes(content)
    assert refusal(joining.connect, office, "https://hub.invalid", "lab", str(home / "ca.pem")) == "bad-ca-file"


def test_a_damaged_link_file_is_named_and_neither_quoted_nor_replaced(lab):
    path, held = Path(lab.paths.file("link.json")), secret_of(lab)
    path.write_text(damaged := path.read_text().replace('"state"', '"stat"'))
    with pytest.raises(Problem, match=r"link\.json is damaged") as caught:
        joining.connect(lab, "https://hub.invalid", "lab", None)
    assert held not in str(caught.value) and path.read_text() == damaged
