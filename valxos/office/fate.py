"""A letter's fate: learning it, and taking the letter back or sending it again. Nothing is erased."""

from __future__ import annotations

from ..model import schedule
from ..model.address import TABLE, checked_address, short
from ..model.errors import BadInput, Refusal
from ..model.letter import Letter
from ..model.link import SOURCE
from ..model.peer import Caller
from ..model.reports import Fate, Hindrance, Posting
from ..store import events, letters
from . import finding, posting, reach
from .identity import is_operator, the_operator
from .office import Office, Write
from .roster import Roster


def status(office: Office, caller: Caller, typed: str) -> list[Fate]:
    """The letter asked for, first. Its sender and the operator also get the others of the same send."""
    roster = office.roster()
    found = finding.sending(office, roster, caller, typed)
    first = min(found, key=lambda letter: letter.acked_at is not None)  # a send is open while any letter of it is
    if first.batch and _is_author(office, roster, caller, first):
        found = [first, *(letter for letter in letters.in_batch(office.db, first.batch) if letter.seq != first.seq)]
    fates = [of(office, roster, letter) for letter in found if finding.is_party(office, roster, caller, letter)]
    if not fates:
        raise Refusal("not-a-party", f"only its sender, its recipient and {the_operator(office)} may ask about {typed}")
    office.bury(roster)
    return fates


def of(office: Office, roster: Roster, letter: Letter) -> Fate:
    return Fate(
        letter=letter,
        timeline=tuple(events.of_letter(office.db, letter)),
        hindrance=None if letter.acked_at else _hindrance(office, roster, letter),
        overdue=schedule.is_overdue(letter, office.now(), office.rules),
    )


def withdraw(office: Office, caller: Caller, typed: str) -> list[Letter]:
    """It no longer rings or holds a stop. Its reader is told, and still acknowledges it."""
    with office.write(durable=True) as write:
        found = _authored(write, caller, typed, "withdraw")
        if len(found) == 1:
            _refuse_if_resent(write, found[0], "withdraw")
        if all(letter.acked_at and not letter.withdrawn_at for letter in found):
            raise Refusal("already-acknowledged", f"{typed} was already acknowledged: write to its reader instead")
        return [take_back(write, caller.id, letter) for letter in found]


def resend(office: Office, caller: Caller, typed: str, to: str | None = None) -> Posting:
    """Post it anew, perhaps to another name. The new letter names the first, which is withdrawn."""
    to = checked_address(to) if to else None
    if to and ("," in to or to.lower().startswith(TABLE)):
        raise BadInput("a letter is sent again to one name: for several, write a new one")
    with office.write(durable=True) as write:
        found = _authored(write, caller, typed, "resend")
        if len(found) > 1:
            raise Refusal("ambiguous-id", f"{typed} went to several: give the id of one letter", id=typed)
        first, kept = found[0], ("sender", "thread", "subject", "body", "priority", "type", "sender_model", "reply_to")
        _refuse_if_resent(write, first, "resend")
        if first.source == SOURCE:  # its own office would never hear of the new one
            raise Refusal(
                "not-its-office", f"only {short(first.sender)} can resend {first.id}: forward the name instead"
            )
        letter = Letter(
            seq=0,
            id=posting.new_id(),
            recipient=to or first.recipient,
            address=posting.address_for(write, to or first.address),
            resent_from=first.id,
            interim=first.interim,
            awaited_until=first.awaited_until,
            created_at=write.now,
            expires_at=first.expires_at and write.now + first.expires_at - first.created_at,
            **{field: getattr(first, field) for field in kept},
        )
        letter = posting.deposit(write, letter, review=True)
        take_back(write, caller.id, first)
        write.record("resent", caller.id, first, letter_id=letter.id, to=letter.recipient)
    posted = (posting.outlook(write, letter),)
    return Posting(caller=caller, letters=posted, several=False, asked_for=letter.recipient, dropped={})


def take_back(write: Write, actor: str, letter: Letter) -> Letter:
    if letter.acked_at or not letters.stamp(write.db, letter, "withdrawn_at", write.now):
        return letter
    write.record("withdrawn", actor, letter)
    write.alert(write.roster.route(letter.address))
    write.alert(write.roster.route(letter.sender))  # who may be waiting for its answer
    return letter.but(withdrawn_at=write.now)


def _hindrance(office: Office, roster: Roster, letter: Letter) -> Hindrance:
    """For a person who asks, even a letter with nothing in its way has a reason to wait."""
    route, name = roster.route(letter.address), short(letter.recipient)
    if letter.lapsed_at(office.now()) is not None:
        return Hindrance(code="withdrawn" if letter.withdrawn_at else "expired", name=name)
    found = reach.hindrance(office, roster, letter)
    if letter.stage == "delivered" and (found is None or found.code in ("card", "unknown", "no-courier")):
        return Hindrance(code="unacknowledged", name=name)
    if found is None and route.kind == "plain" and (letter.carried_at or letter.priority == "low"):
        return Hindrance(code="pushed" if letter.carried_at else "quiet", name=name)
    if found is None and route.kind == "link" and letter.priority == "low":
        return Hindrance(code="quiet", name=name)
    if found or route.holder is None:
        return found or Hindrance(code="on-its-way", name=name)
    if letter.priority == "low":
        return Hindrance(code="quiet", name=name)
    state = reach.reach(office, roster, route.holder).state
    return Hindrance(code=state if state in ("busy", "interrupted") else "on-its-way", name=name)


def _refuse_if_resent(write: Write, letter: Letter, verb: str) -> None:
    if successor := events.resent_as(write.db, letter):
        raise Refusal("already-resent", f"{letter.id} was already sent again as {successor}: {verb} that one")


def _is_author(office: Office, roster: Roster, caller: Caller, letter: Letter) -> bool:
    return roster.scope(caller.name).holds(letter.sender) or is_operator(office, caller.name)


def _authored(write: Write, caller: Caller, typed: str, verb: str) -> list[Letter]:
    found = finding.sending(write.office, write.roster, caller, typed)
    if not _is_author(write.office, write.roster, caller, found[0]):
        raise Refusal(
            "not-its-sender", f"only its sender and {the_operator(write.office)} may {verb} {typed}", id=typed
        )
    return found
