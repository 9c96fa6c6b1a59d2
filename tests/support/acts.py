"""The office's use cases, called in this process: for the many cases, and those that move the clock."""

import os
from contextlib import closing

from valxos.facteur.desk import Desk
from valxos.facteur.journal import Journal
from valxos.facteur.round import Round
from valxos.harnesses.base import Evidence
from valxos.harnesses.claude import ClaudeCode
from valxos.host.settings import Settings
from valxos.model.address import split_addresses
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.office import Office, acknowledging, fate, identity, posting, reading, turns
from valxos.office.ringing import Courier
from valxos.views import briefing

UNROUTABLE = ("unknown", "away", "card", "ambiguous")


def caller(who):
    return Caller(name=who, origin="the test") if isinstance(who, str) else who


def post(office, who, to="", body="hello", **fields):
    return posting.post(office, caller(who), Draft(to=split_addresses(to), body=body, **fields))


def send(office, who, to="", body="hello", **fields):
    return post(office, who, to, body, **fields).letters[0].letter


def unread(office, who):
    """The bodies in someone's inbox. It marks nothing."""
    return [item.letter.body for item in reading.collect(office, caller(who), 1000).letters]


def ack(office, who, *letters):
    return acknowledging.acknowledge(office, caller(who), [getattr(each, "id", each) for each in letters])


def status(office, letter):
    return fate.status(office, caller(letter.sender.partition("#")[0]), letter.id)[0]


def why(office, letter):
    return status(office, letter).hindrance.code


def timeline(office, letter):
    return [event.kind for event in status(office, letter).timeline]


def carry(office):
    """One round of the Facteur. Gives its tally of the mail that reaches a session."""
    with closing(Desk(office, Journal())) as desk:
        tally = Round(office, Courier(role="facteur", counting=True), Journal(), desk).run().tally()
    return {outcome: number for outcome, number in tally.items() if outcome not in UNROUTABLE}


def hook(office, session, event, **fields):
    """What the hook program does, on the office's clock. Gives the text attached, or "cancelled"."""
    signal = ClaudeCode().read_signal(session.payload(event, **fields))
    with Office(Settings({**os.environ, **session.hook_env()}), office.now) as own:
        chair = identity.identify(own, Evidence(door="hook", harness="claude", signal=signal)).chair
        due = turns.begin(own, chair, signal)
        if due.cancel:
            return "cancelled"
        text, shown = briefing.compose(due, signal, ClaudeCode.context_budget)
        turns.record(own, due, signal, shown)
        return text


def turn(office, session, prompt="typed by the user", **fields):
    """A whole turn with no tool call, however often its stop is held. Gives all that was attached."""
    texts = [hook(office, session, "UserPromptSubmit", prompt=prompt, **fields)]
    while held := hook(office, session, "Stop", **fields):
        texts.append(held)
    return "\n".join(texts)
