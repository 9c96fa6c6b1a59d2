"""Telling that an office has lost its memory, or has a double.

An office has a *life* on each link, numbered by the time at which it began. It begins a new one when its file has been
restored or copied, or when its neighbour remembers more of it than it does itself. Both sides then offer again all that
is unacknowledged.

A former life may still be heard from. Its packet may only be late, so it is answered and not taken. But if it goes on
to name its successor, both are alive. Then the elder has the link again, and the younger is refused.
"""

import os
import time

from ...model.errors import Refusal
from ...model.link import Lives, is_a_hubs
from ...office import Office, Write
from ...store import crossings, lives, offices
from .packets import LARGEST, Greeting, Packet, Verdict

ANSWER = Verdict(id="greeting", version=0)  # no letter has that version; it only makes the packet worth sending


def greeting(office: Office, neighbour: str) -> Greeting:
    """For each packet. It raises once the neighbour has refused this office as a double."""
    known = lives.of(office.db, neighbour)
    if known is None or known.place != _place(office):
        with office.write(durable=True) as write:
            known = present(write, neighbour)
    if known.refused_up_to:
        raise refusal(office, neighbour)
    return Greeting(
        life=known.life,
        count=known.count,
        known_as=known.known_as,
        yours=known.theirs,
        your_count=known.their_count,
        your_newest=known.their_newest,
    )


def refusal(office: Office, neighbour: str) -> Refusal:
    """Each remedy leads to `reclaim`. A hub's is also read in the far office that has called it."""
    if is_a_hubs(offices.every(office.db)):
        what, remedy = "hub", "restart `valxos-messenger link serve` on the hub"
    else:
        what, remedy = "office", "run `valxos-messenger link connect`, or link this one under another name"
    cause = f"{neighbour} refuses this {what}, because an older copy of it is linked too"
    return Refusal("double", f"{cause}: stop that one and {remedy}")


def meet(write: Write, neighbour: str, packet: Packet) -> tuple[bool, bool]:
    """Gives whether the packet may be taken, and whether its greeting must be answered."""
    known, said = present(write, neighbour), packet.greeting
    if said is None:  # an older release, which has no lives
        lives.save(write.db, known.replace(known_as=known.life))
        return True, False
    known = _judge_theirs(write, known, said)
    known = _judge_ours(write, known, said, is_answer=ANSWER in packet.verdicts)
    in_step = said.life == known.theirs and said.yours in (0, known.life) and not known.refused_up_to
    if in_step and (packet.letters or packet.receipts):
        known = known.replace(count=known.count + 1)
    lives.save(write.db, known)
    return in_step, not in_step or said.asks or said.count < known.their_count


def reclaim(office: Office) -> None:
    """On a person's word, an office that was refused tries again. It is refused anew if its elder still calls."""
    if lives.refusing(office.db):
        with office.write(durable=True) as write:
            for known in lives.refusing(write.db):
                lives.save(write.db, begin_anew(write, known))


def _judge_theirs(write: Write, known: Lives, said: Greeting) -> Lives:
    if said.life == known.theirs:
        return known.replace(their_count=max(known.their_count, said.count))
    is_new = said.life > known.their_newest
    has_outlived = said.life < known.theirs and said.known_as == known.theirs
    if is_new or has_outlived:
        if known.theirs:
            write.record("link-renewed", None, office=known.neighbour)
        _offer_again(write, known.neighbour)
        return known.replace(theirs=said.life, their_count=said.count, their_newest=max(said.life, known.their_newest))
    if said.life > known.theirs:
        write.record("link-double", None, office=known.neighbour)
        return known.replace(double_at=write.now)
    return known


def _judge_ours(write: Write, known: Lives, said: Greeting, *, is_answer: bool) -> Lives:
    if said.yours > known.life and said.yours != known.known_as:  # a successor has had the receipts meant for this life
        _offer_again(write, known.neighbour)
    known = known.replace(known_as=said.yours)
    if said.yours == known.life and said.your_count > known.count:
        return begin_anew(write, known, after=said.your_newest)
    # Only from an answer, so that the neighbour has seen this double call, and can say so too.
    if is_answer and said.yours < known.life <= said.your_newest:
        return known.replace(refused_up_to=said.your_newest)
    return known


def present(write: Write, neighbour: str) -> Lives:
    known, place = lives.of(write.db, neighbour), _place(write.office)
    if known is None:  # as old as on its other links, so that all neighbours agree on which of two is the elder
        known = Lives(neighbour=neighbour, place=place, life=lives.eldest(write.db, place) or _now())
    elif known.place != place:
        known = begin_anew(write, known.replace(place=place))
    else:
        return known
    lives.save(write.db, known)
    return known


def begin_anew(write: Write, known: Lives, after: int = 0) -> Lives:
    _offer_again(write, known.neighbour)
    life = max(_now(), known.life + 1, known.refused_up_to + 1, after + 1)
    return known.replace(life=min(life, LARGEST), refused_up_to=0)


def _offer_again(write: Write, neighbour: str) -> None:
    crossings.owe_all_open(write.db, neighbour)
    write.alert_watchers()


def _place(office: Office) -> str:
    """Not its path or its host, which differ between sandboxes that share one office."""
    office.db.check_ground()
    found = os.stat(office.paths.database)
    return f"{found.st_dev}:{found.st_ino}"


def _now() -> int:
    return time.time_ns() // 1000
