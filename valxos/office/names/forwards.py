"""Old names. A forward applies while nobody bears the old name; an alias always does."""

from ...model.address import checked_name, composed
from ...model.errors import Refusal
from ...model.letter import SUBJECT_LIMIT, checked_line
from ...model.peer import Forward
from ...model.reports import Redirection
from ...store import forwards, letters
from ..office import Write
from ..roster import Roster


def file(
    write: Write, actor: str, old: str, new: str, *, always: bool, force: bool = False, note: str | None = None
) -> Redirection:
    old, new, note = checked_name(old), checked_name(new), checked_line("note", note, SUBJECT_LIMIT)
    _refuse_loop(write.roster, old, new)
    before, past_letters = write.roster.forward(old), letters.count_received(write.db, old)
    bearers = write.roster.bearers(old)
    chairs = sum(peer.is_chair for peer in bearers)
    if always and (chairs or past_letters) and not force and not (before and before.always):
        raise Refusal(
            "name-in-use",
            f"{old} has {chairs} live chair(s) and {past_letters} letter(s), and an alias would take its mail: "
            "add --force, or use a forward",
        )
    forwards.end(write.db, old, write.now)
    forward = Forward(old=old, new=new, always=always, note=note, filed_at=before.filed_at if before else write.now)
    forwards.add(write.db, forward)
    write.record("forwarded", actor, old=old, new=new, always=always)
    write.alert_everyone()
    return _redirection(write.office.roster(), forward).replace(past_letters=past_letters)


def end(write: Write, actor: str, old: str) -> Forward:
    if (forward := write.roster.forwards.get(composed(old).lower())) is None:
        raise Refusal("unknown-forward", f"{old} is not forwarded: `valxos-chaise forwards` lists those that are")
    forwards.end(write.db, forward.old, write.now)
    write.record("forward-ended", actor, old=forward.old, new=forward.new)
    write.alert_everyone()
    return forward


def every(roster: Roster) -> list[Redirection]:
    return [_redirection(roster, forward) for forward in roster.forwards.values()]


def _redirection(roster: Roster, forward: Forward) -> Redirection:
    return Redirection(forward=forward, route=roster.route(forward.new), bearers=tuple(roster.bearers(forward.old)))


def _refuse_loop(roster: Roster, old: str, new: str) -> None:
    """Forwards that do not apply today count too: one day they may."""
    chain = [old, new]
    while chain[-1].lower() != old.lower():
        if (forward := roster.forward(chain[-1])) is None or forward.new in chain[1:]:
            return
        chain.append(forward.new)
    raise Refusal("forward-loop", f"that would make a loop ({' → '.join(chain)}): end one of the others first")
