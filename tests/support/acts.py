"""The client's verbs, called in this process: for the many cases, and those that move the clock."""

import os

from valxos import harnesses
from valxos.client import Clerk, letters, names, page
from valxos.facteur import daemon, housekeeping
from valxos.facteur.journal import Journal
from valxos.hooks import hook as hook_program
from valxos.host import bell
from valxos.host.settings import Settings
from valxos.model.address import split_addresses
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.office.mail import inbox, replies
from valxos.office.names import cards

UNROUTABLE = ("unknown", "away", "card", "ambiguous")
review = housekeeping.post_notices


def caller(who):
    return Caller(name=who, origin="the test") if isinstance(who, str) else who


def clerk(office, who="op"):
    return Clerk(office, caller(who))


def _as_someone(verb):
    return lambda office, who, *arguments, **options: verb(clerk(office, who), *arguments, **options)


post_draft, withdraw, resend, mark_shown = map(
    _as_someone, (letters.post, letters.withdraw, letters.resend, letters.mark_shown)
)
register, unregister, designate, forward, end_forward, change_table = map(
    _as_someone,
    (names.register, names.unregister, names.designate, names.forward, names.end_forward, names.change_table),
)


def announce(office, name):
    with office.write() as write:
        cards.refresh(write, name)


def post(office, who, to="", body="hello", **fields):
    return post_draft(office, who, Draft(to=split_addresses(to), body=body, **fields))


def send(office, who, to="", body="hello", **fields):
    return post(office, who, to, body, **fields).letters[0].letter


def collect(office, who, limit=20):
    """Someone's inbox. It marks nothing, and gives its reader no card."""
    with clerk(office, who).read() as (roster, reader):
        return inbox.collect(roster, reader, limit)


def unread(office, who):
    return [item.letter.body for item in collect(office, who, 1000).letters]


def ack(office, who, *which):
    return letters.acknowledge(clerk(office, who), [getattr(each, "id", each) for each in which])


def status(office, letter):
    return letters.ask_after(clerk(office, letter.sender.partition("#")[0]), letter.id)[0]


def why(office, letter):
    return status(office, letter).blocker.code


def timeline(office, letter):
    return [event.kind for event in status(office, letter).timeline]


def look(office, who, asked):
    """One look of a wait for the answers to these letters."""
    with clerk(office, who).read() as (roster, asker):
        return replies.look(roster, asker, asked)


def listener(office, who, asked=()):
    """What shows others that someone is waiting."""
    return bell.Listener(office.paths, bell.WAITER, bell.topic_of(caller(who)), replies.tag(asked[0]) if asked else "")


def colleagues(office):
    return names.colleagues(clerk(office))


def stuck(office):
    return page.stuck_mail(clerk(office))


def carry(office):
    """One round of the Facteur. Gives its tally of the mail that reaches a session."""
    tally = daemon.one_round(office, Journal())
    return {outcome: number for outcome, number in tally.items() if outcome not in UNROUTABLE}


def hook(office, session, event, **fields):
    """The hook program's own work, on the office's clock. Gives the text attached, or "cancelled"."""
    given, settings = {}, Settings({**os.environ, **session.hook_env()})
    hook_program.answer(settings, harnesses.of("claude"), session.payload(event, **fields), given.update, office.now)
    if given.get("decision") == "block":
        return "cancelled"
    return given.get("hookSpecificOutput", {}).get("additionalContext", "")


def turn(office, session, prompt="typed by the user", **fields):
    """A whole turn with no tool call, however often its stop is held. Gives all that was attached."""
    texts = [hook(office, session, "UserPromptSubmit", prompt=prompt, **fields)]
    while held := hook(office, session, "Stop", **fields):
        texts.append(held)
    return "\n".join(texts)
