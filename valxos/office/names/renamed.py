"""Callers whose name changed without their asking. Their mail follows them, by an ordinary forward."""

from contextlib import suppress

from ...host import machine
from ...model.address import to_ascii_name
from ...model.errors import Problem
from ...model.peer import Chair, Forward
from ...store import earlier, forwards, peers
from ..office import Office, Write

PATIENCE_SECONDS = 1.0  # the next call tries again


def in_its_own_script(office: Office, name: str, chair: Chair | None) -> str:
    """Format 1 had only ASCII names, so `josé` was `jos_`. A chair that was seated as that keeps it."""
    if name.isascii():
        return name
    old = to_ascii_name(name)
    if chair and chair.named == old:
        return old
    is_mangled = "_" in old or old.isdecimal()  # `前端api` was `api`, but so may anybody else have been
    if is_mangled and earlier.is_from_format_1(office.db, old):
        with suppress(Problem), office.write(patience=PATIENCE_SECONDS) as write:
            if earlier.claim(write.db, old):
                _succeed(write, old, name, "its name before names could be in any script")
    return name


def of_this_machine(office: Office) -> str:
    """The name of a caller outside any session."""
    hostname = machine.hostname()
    name = _name_of(hostname)
    if not earlier.holds_the_mail(office.db, hostname):
        identity = machine.identity()
        with suppress(Problem), office.write(patience=PATIENCE_SECONDS) as write:
            for old in map(_name_of, earlier.give_the_mail(write.db, hostname, identity)):
                if old.lower() != name.lower():
                    _succeed(write, old, name, "an earlier hostname of this machine")
    return name


def _name_of(hostname: str) -> str:
    return to_ascii_name(hostname.partition(".")[0]) or "localhost"


def _succeed(write: Write, old: str, new: str, note: str) -> None:
    """The old card is retired, or the forward would not apply. It returns if anybody sends under that name."""
    if write.roster.settings.is_operator(old):
        return
    if (back := write.roster.forward(new)) and back.note == note:  # the name has come round again
        forwards.end(write.db, back.old, write.now)
    if (card := peers.by_id(write.db, old)) and peers.retire(write.db, card, "offline", write.now):
        write.record("retired", old, status="offline", by=new)
    if not write.roster.forward(old):
        forwards.add(write.db, Forward(old=old, new=new, always=False, note=note, filed_at=write.now))
        write.record("forwarded", new, old=old, new=new, always=False)
    write.alert_everyone()
