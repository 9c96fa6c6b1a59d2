"""The Guichet on bare pipes: with a client that misbehaves, and an office that is locked."""

import json
import subprocess

import pytest

from tests.support import wait_until
from tests.support.acts import send, unread

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}


def line(method, params=None, **more):
    return json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **more}).encode() + b"\n"


def call(number, tool, **arguments):
    return line("tools/call", {"name": tool, "arguments": arguments}, id=number)


OPENING = line("initialize", HELLO, id=0) + line("notifications/initialized")


class Bare:
    def __init__(self, process, opening=OPENING):
        self.process = process
        assert "result" in self.ask(opening)

    def write(self, data):
        self.process.stdin.buffer.write(data)
        self.process.stdin.flush()

    def ask(self, data=b""):
        self.write(data)
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def ada(office, spawn):
    return Bare(spawn("valxos-messenger", "mcp", who="ada", stdin=subprocess.PIPE))


@pytest.mark.slow
def test_what_is_no_call_gets_the_protocols_error_and_stores_nothing(office, ada):
    for data, number, code in [
        (call(1, "send", to="bo", body="cafX").replace(b"X", b"\xe9"), 1, -32700),
        (call(2, "send", to="bo", body="half \ud800"), 2, -32700),
        (b"not json\n", None, -32700),
        (b"\xff\xfe\n", None, -32700),
        (b"[" * 100_000 + b"\n", None, -32700),
        (b"[1]\n", None, -32600),
        (call(3, "nonesuch"), 3, -32602),
    ]:
        answer = ada.ask(data)
        assert (answer["id"], answer["error"]["code"]) == (number, code), answer
    assert ada.ask(b"\r\n\xef\xbb\xbf" + line("ping", id=4))["id"] == 4
    assert unread(office, "bo") == []


@pytest.mark.slow
def test_a_client_that_gave_up_on_the_new_protocol_while_we_started_is_served_the_old(office, spawn):
    hello = {"protocolVersion": "2026-07-28", "clientInfo": HELLO["clientInfo"], "clientCapabilities": {}}
    probe = line("server/discover", {"_meta": {f"io.modelcontextprotocol/{k}": v for k, v in hello.items()}}, id=9)
    late = Bare(spawn("valxos-messenger", "mcp", who="ada", stdin=subprocess.PIPE), opening=probe + OPENING)
    assert late.ask(call(1, "whoami"))["result"]["isError"] is False


@pytest.mark.slow
def test_with_the_office_locked_it_answers_pings_keeps_calls_in_order_and_ends_when_told(office, ada):
    with office.write():
        ada.write(b"".join(call(n, "send", to="bo", body=str(n)) for n in range(1, 6)))
        assert ada.ask(line("ping", id=6))["id"] == 6
        ada.write(line("notifications/cancelled", {"requestId": 3}))
        assert [ada.ask(line("ping", id=n))["id"] for n in (7, 8)] == [7, 8]
    assert {ada.ask()["id"] for _ in range(4)} == {1, 2, 4, 5}
    assert unread(office, "bo") == ["1", "2", "4", "5"]
    with office.write():
        assert ada.ask(call(9, "send", to="bo", body="never") + line("ping", id=10))["id"] == 10
        ada.process.terminate()
        assert (ada.process.wait(60), ada.process.stdout.read()) == (0, "")  # not after the call has given up


@pytest.mark.slow
def test_a_client_that_stops_reading_stops_neither_calls_nor_the_end(office, ada):
    send(office, "bo", "ada", "x" * 10_000)
    ada.write(b"".join(call(n, "inbox") for n in range(1, 60)) + call(60, "send", to="bo", body="last"))
    wait_until(lambda: unread(office, "bo"), "the last call")
    ada.process.terminate()
    assert ada.process.wait(60) == 0


@pytest.mark.slow
def test_calls_from_a_file_are_carried_out_before_it_ends(office, home, spawn):
    (home / "calls").write_bytes(OPENING + call(1, "send", to="bo", body="hi").rstrip())
    with (home / "calls").open() as calls:
        assert spawn("valxos-messenger", "mcp", who="ada", stdin=calls).wait(60) == 0
    assert unread(office, "bo") == ["hi"]
