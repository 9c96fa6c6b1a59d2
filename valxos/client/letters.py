"""The verbs of mail. To read takes two of them, so that nothing is marked as shown before it has been put out."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..host import failures, longletters
from ..model.errors import OfficeFailure
from ..model.letter import TASK_PREFIX, Draft, Envelope, Letter, checked
from ..model.reports import Blocker, Inbox, LetterStatus, Outcome, Posting
from ..model.turn import Item, Shown
from ..office import Write
from ..office.mail import ack, inbox, replies, send, status, unseen
from ..office.names import cards
from ..office.wake import answers
from .clerk import Clerk
from .waiting import Wait


def post(clerk: Clerk, draft: Draft) -> Posting:
    draft = checked(draft)
    send.prepare(draft)
    if draft.outcome or ((draft.reply_to or "").strip().startswith(TASK_PREFIX) and not draft.replaces):
        return _post_on_task(clerk, draft)
    with clerk.write() as (write, caller):
        cards.note_sender(write, caller)
        posting = (
            status.replace(write, caller, draft, draft.replaces) if draft.replaces else send.post(write, caller, draft)
        )
        write.about = posting.id
    return _with_outlook(write, posting)


def await_answers(clerk: Clerk, posting: Posting, seconds: float, *, heed_urgent: bool = False) -> Wait[Outcome]:
    """With no time at all, it still looks once: a repeated send may have had its answer."""
    asked = [posted.letter for posted in posting.letters]

    def look(time_is_up: bool) -> tuple[Outcome, bool]:
        with clerk.read() as (roster, caller):
            outcome = replies.look(roster, caller, asked)
            if outcome.ended:  # a look takes several reads, and the answer may have come between two of them
                outcome = replies.look(clerk.office.roster(), caller, asked)
            if heed_urgent:
                outcome = unseen.interrupted(roster, caller, outcome)
            is_final = outcome.reason != "timeout"
            if is_final or time_is_up:
                outcome = unseen.beside(roster, caller, asked, outcome)
            return replies.explained(roster, outcome) if time_is_up else outcome, is_final

    return Wait(clerk, seconds, look, replies.tag(asked[0]) if asked else "")


def await_mail(
    clerk: Clerk,
    seconds: float,
    limit: int,
    after: int = 0,
    *,
    uninjected: bool = False,
    for_a_model: bool = False,
    few_bodies: bool = False,
) -> Wait[Inbox]:
    """The caller's inbox: at once if it holds a letter, or else when one comes or the time is up.

    A model that waits wants news. A letter that it has read and keeps open, such as its task, is only named.
    """
    clerk.note_reader()
    clerk.post_notices()

    def look(_: bool) -> tuple[Inbox, bool]:
        clerk.advance_tasks()
        with clerk.read() as (roster, caller):
            dealt_with = answers.in_hand(roster, caller.chair) if for_a_model and caller.chair else set()
            kept_open = unseen.kept_open(roster, caller) if for_a_model and seconds else {}
            which = {"uninjected": uninjected, "for_a_model": for_a_model, "few_bodies": few_bodies}
            found = inbox.collect(roster, caller, limit, after, but=dealt_with | kept_open.keys(), **which)
            if for_a_model and seconds:
                found = found.replace(
                    kept_open=tuple(letter_id for seq, letter_id in kept_open.items() if seq not in dealt_with),
                    answers=replies.to_own_letters(roster, caller, found.letters),
                )
            return found, bool(found.letters)

    return Wait(clerk, seconds, look)


def fetch(clerk: Clerk, typed: str) -> Item:
    clerk.note_reader()
    with clerk.read() as (roster, caller):
        return inbox.one(roster, caller, typed)


def mark_shown(clerk: Clerk, shown: Shown, via: str) -> None:
    """Its reader has the mail, so a failure here is none of the call's: the mail will only be shown again."""
    with suppress(OfficeFailure):
        if inbox.is_news(clerk.office.roster(), clerk.caller, shown):
            with clerk.office.write() as write:
                inbox.mark_fetched(write, clerk.caller, shown, via)


def take_in_hand(clerk: Clerk, given: Sequence[Envelope]) -> None:
    """Have these answers acknowledged when the caller's turn ends cleanly. If this fails, a hook asks for it."""
    if given and clerk.caller.chair:
        with suppress(OfficeFailure), clerk.office.write() as write:
            answers.take(write, clerk.caller.chair, given)


def file_of(clerk: Clerk, letter: Letter) -> str | None:
    """The path of a read-only file with its exact body."""
    return longletters.file_of(clerk.office.paths, letter)


def acknowledge(clerk: Clerk, ids: Sequence[str]) -> list[Letter]:
    with clerk.write() as (write, caller):
        cards.note_reader(write, caller)
        return ack.acknowledge(write, caller, ids)


def ask_after(clerk: Clerk, typed: str) -> list[LetterStatus]:
    with clerk.read() as (roster, caller):
        return status.of_sending(roster, caller, typed)


def withdraw(clerk: Clerk, typed: str) -> list[Letter]:
    """Gives the letters that are now withdrawn. Of a send to several, some may have been acknowledged first."""
    with clerk.write() as (write, caller):
        return [letter for letter in status.withdraw(write, caller, typed) if letter.withdrawn_at]


def untold(clerk: Clerk, withdrawn: Iterable[Letter]) -> list[Blocker]:
    """One for each other office that has one of these letters, and has yet to be told of their withdrawal."""
    roster = clerk.office.roster()
    found = filter(None, (status.untold(roster, letter) for letter in withdrawn))
    return list({each.name: each for each in found}.values())


def resend(clerk: Clerk, typed: str, to: str | None = None) -> Posting:
    with clerk.write() as (write, caller):
        posting = status.resend(write, caller, typed, to)
        write.about = posting.id
    return _with_outlook(write, posting)


def _post_on_task(clerk: Clerk, draft: Draft) -> Posting:
    from ..office.tasks import outcomes  # which an ordinary send does without

    with clerk.write() as (write, caller):
        cards.note_sender(write, caller)
        posting, refusal = outcomes.post(write, caller, draft)
        write.about = posting.id
    if refusal:
        write.is_stored = False  # a note is, and the refusal says so; the outcome is not
        raise refusal
    return _with_outlook(write, posting)


def _with_outlook(write: Write, posting: Posting) -> Posting:
    """The letters are safe by now, so to learn nothing of their chances is no failure of the send."""
    try:
        if write.office.settings.notifier:  # couriers see to it too, but none may be running
            from ..facteur import lookout

            lookout.notify(write.office)
        return posting.replace(letters=tuple(send.outlook(write, posted.letter) for posted in posting.letters))
    except Exception as error:
        failures.record(write.office.paths, "send", error)
        return posting
