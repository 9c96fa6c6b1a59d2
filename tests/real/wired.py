"""What the tests of Codex, Gemini CLI and OpenCode share."""

import json
import socket

from tests.rigs import mcp, say, wait_until

from .plugin import LETTER_ID, chairs, send, wait_acked

SERVER = "valxos_messenger"


def install(rig, name, *flags):
    """Wire a client with the real installer, and give the client."""
    client = rig.client(name)
    rig.run("valxos-messenger", "install", "--harness", client.command, *flags)
    client.await_server(SERVER)
    return client


def tool(name, /, **arguments):
    return mcp(SERVER, name, **arguments)


def ack(request):
    return tool("ack", msg_id=request.find(LETTER_ID))


def chair_of(rig, session):
    return next(chair for chair in chairs(rig) if chair["session_id"] == session.conversation)


def settle(rig, session):
    """Wait until the office knows that its turns are over. A plugin reports a stop after the screen shows it."""
    wait_until(lambda: all(chair["state"] == "idle" for chair in chairs(rig)), "every chair to be idle")
    session.wait_idle()


def wake(rig, session, to, body):
    """Write to an idle session, which acknowledges. Gives the request that first held the letter."""
    session.on(body, ack, say("DEALT-WITH"))
    sent = send(rig, to, body)
    request = session.wait_for(body)
    wait_acked(rig, sent)
    settle(rig, session)
    return request


def ring(rig, text):
    """As a courier would, whose look at the session is a moment old."""
    (path,) = (rig.root / "run").glob("valxos-*.sock")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(path))
        connection.sendall(json.dumps({"text": text}).encode() + b"\n")
        assert connection.recv(8) == b"ok\n"


def findings(rig, name):
    report = json.loads(rig.run("valxos-doctor", "--json", check=False).stdout)
    return [finding for finding in report["findings"] if finding["name"] == name]
