"""What the tests of the plugin share."""

import contextlib
import itertools
import json
import os
from pathlib import Path

import psutil

from tests.rigs import mcp, say, wait_until

SERVER = "plugin_valxos-messenger_valxos-messenger"
LETTER_ID = r"--- letter (\S+)"
RING = "VALXOS Messenger ring"
# Couriers look ten times a second, so a ring that must not come has had many chances by the next prompt.
EAGER = {"VALXOS_FACTEUR_TOURNEE_CHAQUE_MS": "100"}

_turns = itertools.count(1)


def install(rig, **settings):
    rig.claude.settings(settings)
    rig.run("valxos-messenger", "install")


def plugin_folder(rig):
    return (rig.claude.config / "skills/valxos-messenger").resolve(strict=True)


def tool(name, /, **arguments):
    return mcp(SERVER, name, **arguments)


def ack(request):
    return tool("ack", msg_id=request.find(LETTER_ID))


def reply(body):
    return lambda request: tool("send", reply_to=request.find(LETTER_ID), body=body)


def result_of(request):
    """The JSON that opens the result of the tool call which this request answers."""
    text = request.new_text
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def cli(rig, *command, who="op"):
    return json.loads(rig.run(*command, env={"VALXOS_SELF": who}).stdout)


def send(rig, to, body, *flags, who="op"):
    return cli(rig, "valxos-send", "--to", to, "--body", body, *flags, who=who)


def status(rig, sent, who="op"):
    return cli(rig, "valxos-messenger", "status", sent["msg_id"], who=who)


def events(rig, sent, kind, who="op"):
    return [event for event in status(rig, sent, who)["timeline"] if event["event"] == kind]


def wait_acked(rig, sent, who="op"):
    """Gives the id of whoever acknowledged it."""
    return wait_until(lambda: events(rig, sent, "acknowledged", who), "the acknowledgement")[0]["by"]


def chairs(rig):
    return [peer for peer in cli(rig, "valxos-peers")["peers"] if peer["pid"]]


def chair_of(rig, session):
    return next((peer for peer in chairs(rig) if peer["pid"] == session.pid), None)


def ours():
    """The product's processes. A rig has its own pid namespace, so these are all the test's."""
    return [p for p in psutil.process_iter(["cmdline"]) if "-m valxos " in " ".join(p.info["cmdline"] or ())]


def listener(process, role):
    """The process, this one or a descendant, that listens for the bell in a role; once there is one."""

    def find():
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(OSError):  # short-lived hooks come and go
                if any(f"/bells/{role}~" in os.readlink(fd) for fd in Path(f"/proc/{each.pid}/fd").iterdir()):
                    return each
        return None

    return wait_until(find, f"a {role} under pid {process.pid}")


def terminal(rig, *arguments, **options):
    """A terminal session whose Guichet is up."""
    session = rig.claude.terminal(*arguments, **options)
    listener(session.process, "courier")
    return session


def start_facteur(rig, env=None):
    facteur = rig.start("facteur", env=env)
    listener(psutil.Process(facteur.pid), "courier")
    return facteur


def turn(session, *steps):
    """Type a prompt, play the steps, and wait for the end. Gives each request, from the prompt's own on."""
    number, earlier = next(_turns), len(session.seen())
    session.on(f"PROMPT-{number}.", *steps, say(f"ANSWER-{number}."))
    session.prompt(f"PROMPT-{number}.")
    session.wait_screen(f"ANSWER-{number}.")
    session.wait_idle()
    requests = session.seen()[earlier:]
    return requests[requests.index(session.wait_for(f"PROMPT-{number}.")) :]


def wake(rig, session, to, body):
    """Write to an idle session, which acknowledges. Gives the letter and the request that first held it."""
    session.on(body, ack)
    sent = send(rig, to, body)
    request = session.wait_for(body)
    wait_acked(rig, sent)
    session.wait_idle()
    return sent, request
