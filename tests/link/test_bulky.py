"""Large letters, on a line that is slow or takes little."""

import threading
import time
from contextlib import closing

import pytest

from tests.link.offices import copy_of, stored, sync
from tests.link.relay import lossy_relay
from tests.support import acts, wait_until
from tests.support.acts import send, unread, why
from valxos.link.http import transport
from valxos.model.errors import Problem

LARGE = "x" * 200_000


def behind(net, refusal):
    return net.joined("lab", url=f"http://127.0.0.1:{net.enter_context(lossy_relay(net.port, refusal=refusal))}")


def test_small_letters_pass_both_ways_while_a_large_one_is_on_its_way_and_it_is_sent_once(net, hub):
    uploads, arrived = [], threading.Event()

    def slowly(body):
        if len(body) > len(LARGE):
            uploads.append(body)
            arrived.wait(60)

    lab = behind(net, slowly)
    net.keep(lab)
    large = send(lab, "bo", "hub/ada", LARGE)
    wait_until(lambda: uploads, "the upload")
    send(lab, "bo", "hub/ada", "up"), send(hub, "ada", "lab/bo", "down")
    wait_until(lambda: (unread(hub, "ada"), unread(lab, "bo")) == (["up"], ["down"]), "the small letters")
    arrived.set()
    wait_until(lambda: copy_of(lab, large).stage == "carried", "the large one")
    send(lab, "bo", "hub/ada", "after"), send(hub, "ada", "lab/bo", LARGE)
    wait_until(lambda: (len(unread(hub, "ada")), len(unread(lab, "bo"))) == (3, 2), "the rest")
    assert len(uploads) == 1


@pytest.mark.slow
def test_a_call_may_take_longer_the_more_it_carries(net, monkeypatch):
    monkeypatch.setattr(transport, "PATIENCE_SECONDS", 0.3)
    port = net.enter_context(lossy_relay(net.port, refusal=lambda body: time.sleep(0.6) or 413))
    way = transport.Http(f"http://127.0.0.1:{port}", None, {})
    with closing(way), pytest.raises(Problem, match="status 413"):
        way.call("exchange", "secret", LARGE.encode())


@pytest.mark.parametrize("size", [len(LARGE), 20_000])
@pytest.mark.parametrize("kept", [False, True])
def test_a_letter_that_the_proxy_will_not_take_is_given_up_alone_and_its_sender_told(net, hub, size, kept):
    lab = behind(net, lambda body: 413 if len(body) > 10_000 else None)
    large = send(lab, "bo", "hub/ada", "x" * size)
    send(lab, "bo", "hub/ada", "up"), send(hub, "ada", "lab/bo", "down")
    net.keep(lab) if kept else sync(lab)
    wait_until(lambda: len(unread(lab, "bo")) == 2 and unread(hub, "ada") == ["up"], "the letters and the notice")
    assert any('refused it ("too-large")' in body for body in unread(lab, "bo"))
    assert acts.look(lab, "bo", [large]).reason == "refused"


def test_a_large_letter_that_keeps_failing_is_tried_again_until_it_passes_or_is_withdrawn(net, hub):
    failing = [504]
    lab = behind(net, lambda body: failing[0] if len(body) > len(LARGE) else None)
    regretted, wanted = (send(lab, "bo", "hub/ada", LARGE + word) for word in ("regretted", "wanted"))
    send(lab, "bo", "hub/ada", "small")
    for _ in range(3):
        with pytest.raises(Problem, match="504"):
            sync(lab)
    assert unread(hub, "ada") == ["small"]
    assert ["failed to cross" in body for body in unread(lab, "bo")] == [True, True]
    assert why(lab, wanted) == "link-too-slow"

    acts.withdraw(lab, "bo", regretted.id)
    failing[0] = None
    sync(lab)
    assert [letter.body[-6:] for letter in stored(hub)] == ["small", "wanted"]
    assert len(unread(lab, "bo")) == 2 and why(lab, wanted) != "link-too-slow"
