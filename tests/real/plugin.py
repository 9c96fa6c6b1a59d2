"""What the tests of the plugin share."""

import json

from tests.rigs import mcp, wait_until

SERVER = "plugin_valxos-messenger_valxos-messenger"
LETTER_ID = r"--- letter (\S+)"


def install(rig, **settings):
    rig.claude.settings(settings)
    rig.run("valxos-messenger", "install")


def tool(name, /, **arguments):
    return mcp(SERVER, name, **arguments)


def ack(request):
    return tool("ack", msg_id=request.find(LETTER_ID))


def reply(body):
    return lambda request: tool("send", reply_to=request.find(LETTER_ID), body=body)


def cli(rig, *command, who="op"):
    return json.loads(rig.run(*command, env={"VALXOS_SELF": who}).stdout)


def send(rig, to, body, *flags, who="op"):
    return cli(rig, "valxos-send", "--to", to, "--body", body, *flags, who=who)


def status(rig, sent, who="op"):
    return cli(rig, "valxos-messenger", "status", sent["msg_id"], who=who)


def chair_of(rig, session):
    return next((peer for peer in cli(rig, "valxos-peers")["peers"] if peer["pid"] == session.pid), None)


def terminal(rig, *arguments, **options):
    """A terminal session whose Guichet is up."""
    session = rig.claude.terminal(*arguments, **options)
    bells = rig.home / ".valxos-messenger/run/bells"
    before = getattr(rig, "couriers", set())
    rig.couriers = wait_until(lambda: set(bells.glob("courier~chair-*")) - before, "its Guichet") | before
    return session
