"""A fault at each step of each verb, through each door. Before the commit nothing is stored; after it, all say so."""

import errno
import json
import os
from contextlib import ExitStack, contextmanager
from functools import partial
from unittest import mock

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

import valxos
from tests.support.acts import send
from tests.support.guichet import data_of
from tests.web.doors import Door
from valxos.commands import inbox, resend, withdraw
from valxos.commands import send as send_command
from valxos.commands.cli import launch
from valxos.guichet import server
from valxos.host.settings import Settings
from valxos.office import Office
from valxos.store.database import Database

DONE, STORED, REFUSED = "done", "stored, with a failure", "refused"
# Each step: the function that fails, and what a door must then say.
STEPS = {
    "lock": ("valxos.host.writelock.WriteLock._take", REFUSED),
    "record": ("valxos.store.events.add", REFUSED),
    "index": ("valxos.store.search.index", REFUSED),
    "commit": ("COMMIT", REFUSED),
    "bell": ("valxos.host.bell.Bells.ring", DONE),
    "sync": ("valxos.store.log._flush", STORED),
    "outlook": ("valxos.office.mail.send.outlook", DONE),
    "answer": (None, STORED),  # each door has its own
}
ONLY_WITH_A_NEW_LETTER = ("index", "outlook")


def verdict(data, failed):
    """What a program would make of a door's JSON, and the id that it is given."""
    assert not (data.get("stored") and False in [data.get(key) for key in ("sent", "acked", "withdrawn")]), data
    return (STORED if data.get("stored") else REFUSED) if failed else DONE, data.get("msg_id")


class Command(ExitStack):
    """The command's whole edge, in this process so that a step can be broken."""

    answers_with = "valxos.commands.cli.console.as_json"

    def __init__(self, capfd):
        super().__init__()
        self._capfd = capfd
        self.enter_context(mock.patch.dict(os.environ, VALXOS_SELF="ada"))

    def call(self, verb, letter):
        module, words = {
            "send": (send_command, ["--to", "bo", "hi"]),
            "reply": (send_command, ["--reply-to", letter, "hi"]),
            "acknowledge": (inbox, ["--ack", letter]),
            "withdraw": (withdraw, [letter]),
            "resend": (resend, [letter]),
        }[verb]
        with mock.patch("os._exit") as ending:
            launch(module.COMMAND, words)
        (code,), out = ending.call_args.args, self._capfd.readouterr().out
        said = verdict(json.loads(out or "{}"), failed=code != 0)
        assert code == {DONE: 0, REFUSED: 1, STORED: 5}[said[0]]
        return said


class Tool(ExitStack):
    answers_with = "valxos.guichet.server._answer"

    def __init__(self, _):
        super().__init__()
        guichet = server.Guichet(Settings({**os.environ, "VALXOS_SELF": "ada"}))
        self.callback(guichet.close)
        self._portal = self.enter_context(start_blocking_portal())
        self._client = self.enter_context(self._portal.wrap_async_context_manager(Client(guichet.server())))

    def call(self, verb, letter):
        tool, arguments = {
            "send": ("send", {"to": "bo", "body": "hi"}),
            "reply": ("send", {"reply_to": letter, "body": "hi"}),
            "acknowledge": ("ack", {"msg_id": letter}),
        }.get(verb, ("letter", {"msg_id": letter, "action": verb}))
        result = self._portal.call(partial(self._client.call_tool, tool, arguments))
        return verdict(data_of(result), result.is_error)


class Route(ExitStack):
    answers_with = "valxos.web.context.Response"

    def __init__(self, _):
        super().__init__()
        self._door = Door()
        self.callback(self._door.close)

    def call(self, verb, letter):
        path, fields = {
            "send": ("poster", {"a": "bo", "corps": "hi"}),
            "reply": ("poster", {"reply_to": letter, "corps": "hi"}),
            "acknowledge": ("accuser", {"msg_id": letter}),
        }.get(verb, (verb, {"msg_id": letter}))
        answer = self._door.post(f"/api/{path}", **fields)
        return verdict(answer.json, answer.status != 200)


class Python(ExitStack):
    answers_with = "valxos.client.public.results.letter"

    def __init__(self, _):
        super().__init__()
        self._client = self.enter_context(valxos.Client("ada"))

    def call(self, verb, letter):
        client = self._client
        try:
            {
                "send": lambda: client.send("bo", "hi"),
                "reply": lambda: client.reply(letter, "hi"),
                "acknowledge": lambda: client.ack(letter),
                "withdraw": lambda: client.withdraw(letter),
            }[verb]()
        except valxos.Error as error:
            return STORED if error.details.get("stored") else REFUSED, error.details.get("id")
        except (RuntimeError, OSError):
            return REFUSED, None
        return DONE, None


@contextmanager
def failing_once(target, error):
    """Gives a list that holds the error until it has been raised."""
    unraised = [error]
    if target == "COMMIT":
        patch, real, applies = partial(mock.patch.object, Database, "run"), Database.run, lambda a: a[1] == "COMMIT"
    else:
        patch, real, applies = partial(mock.patch, target), mock.patch(target).getter(), lambda a: True
        real = getattr(real, target.rpartition(".")[2])

    def stand_in(*arguments, **options):
        if unraised and applies(arguments):
            raise unraised.pop()
        return real(*arguments, **options)

    with patch(stand_in):
        yield unraised


def cases(way):
    """`valxos.Client` has no resend, and its `ack` gives no answer."""
    for verb in ("send", "reply", "acknowledge", "withdraw", "resend"):
        for step in STEPS:
            has_step = step not in ONLY_WITH_A_NEW_LETTER or verb not in ("acknowledge", "withdraw")
            is_offered = way is not Python or not (verb == "resend" or (verb, step) == ("acknowledge", "answer"))
            if has_step and is_offered:
                yield verb, step, OSError(errno.EIO, "Input/output error")
                yield verb, step, RuntimeError("a bug")


def contents(office):
    return office.db.rows("SELECT id, acked_at, withdrawn_at FROM letters")


@pytest.mark.parametrize("way", [Command, Tool, Route, Python])
@pytest.mark.slow
def test_a_fault_at_any_step_is_told_as_it_is(way, capfd):
    with Office(Settings()) as office, way(capfd) as door:
        assert door.call("send", "")[0] == DONE  # from here on, ada's card is fresh
        for verb, step, error in cases(way):
            sender, reader = ("bo", "ada") if verb in ("reply", "acknowledge") else ("ada", "bo")
            letter, before = send(office, sender, reader), contents(office)
            target, expected = STEPS[step]
            with failing_once(target or door.answers_with, error) as unraised:
                said, about = door.call(verb, letter.id)
            changed = [row["id"] for row in contents(office) if row not in before]
            assert (said, bool(changed), unraised) == (expected, expected != REFUSED, []), (verb, step, error)
            if said == STORED:
                assert about == changed[-1], (verb, step, error)
