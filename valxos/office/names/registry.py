"""Changing who is who on request: register, adopt a name, retire, designate, reap."""

from ...host import processes
from ...model import lease
from ...model.address import POST_OFFICE, checked_name, composed, fold_title, parse
from ...model.errors import BadInput, Refusal
from ...model.letter import ID_LIMIT, SUBJECT_LIMIT, checked_line
from ...model.peer import Caller, Chair, Peer, Profile, chairs_among
from ...model.quoting import token, tokens
from ...model.record import Json
from ...model.reports import Reaping
from ...store import foremost, peers
from ..office import Write
from ..roster import Roster
from . import cards, sessions


def register(write: Write, caller: Caller, name: str | None, profile: Profile, *, adopt: bool = False) -> Peer:
    """Describe the caller; or write a card for another name; or, with `adopt`, take that name."""
    name = caller.name if name is None else checked_name(name)
    if name.lower() == POST_OFFICE or (adopt and name != caller.name and write.roster.settings.is_operator(name)):
        raise Refusal("name-reserved", f"{name} is reserved for the office or its operator: choose another name")
    peer: Peer
    if caller.chair and name == caller.name:
        peer = caller.chair
    elif caller.chair and adopt:
        renamed = peers.rename(write.db, caller.chair, name)
        peer = peers.update(write.db, renamed, named=renamed.named or name)
        write.record("adopted", peer.id, was=caller.id)
        write.alert_everyone()
    else:
        peer = cards.refresh(write, name)
    return peers.update(write.db, peer, **_described(write, profile))


def unregister(write: Write, caller: Caller, typed: str, *, force: bool = False) -> Peer:
    """Anyone may retire a card. A live chair is retired only by itself, or by force."""
    peer = write.roster.probed(_peer(write, composed(typed.strip())))
    if peer.is_chair and peer.in_service and peer.id != caller.id and not force:
        raise Refusal(
            "chair-is-live",
            f"{token(peer.short_id)} is a session that has not been proven dead: "
            "end it, or use valxos-unregister --force",
            caller=caller,
            id=peer.id,
        )
    write.roster.dead.pop(peer.key, None)
    write.record("retired", peer.id, status="offline", by=caller.id)
    write.alert_everyone()
    return peers.update(write.db, peer, status="offline", ended_at=peer.ended_at or write.now)


def unregister_idle(write: Write, caller: Caller, idle: float) -> list[Peer]:
    """Retire the cards that have not acted for this many milliseconds, and are not listening for mail."""
    idle_cards = [peer for peer in write.roster.everyone() if peer.is_idle_card(write.now, idle)]
    return [unregister(write, caller, card.id) for card in idle_cards if not write.roster.bells.has_reader(card.id)]


def designate(write: Write, actor: str, lineage: str, typed: str) -> Chair:
    """Choose which of a lineage's chairs gets its mail."""
    chair = _chair(write, lineage, composed(typed.strip()))
    peers.release_designation(write.db, chair.lineage)
    chair = peers.update(
        write.db, chair, designated=True, ring=chair.ring.after(lease.Event.DESIGNATED, write.roster.rules)
    )
    for address in write.office.roster().mailbox(Caller.at(chair)).own:
        foremost.forget_rings(write.db, address, chair)
    write.record("designated", actor, chair=chair.id)
    write.alert_everyone()
    return chair


def release(write: Write, actor: str, lineage: str) -> int:
    """Clear a lineage's designation. Gives the number of chairs that had one."""
    released = peers.release_designation(write.db, write.roster.spelling(lineage))
    if released:
        write.record("released", actor, lineage=lineage)
        write.alert_everyone()
    return released


def find_dead(roster: Roster) -> Reaping:
    """Probe every chair. Rounds and session starts retire the dead by themselves."""
    verdicts = [(chair, roster.liveness(chair)) for chair in roster.chairs()]
    undecided = tuple(chair for chair, verdict in verdicts if verdict == processes.UNKNOWN)
    return Reaping(reaped=tuple(roster.dead.values()), undecided=undecided)


def _described(write: Write, profile: Profile) -> Json:
    folder = checked_line("project path", profile.folder, 4096)
    if folder and "\0" in folder:
        raise BadInput("the project path holds a NUL: give a real path")
    changes = sessions.place_of(write.office.settings, folder) if folder else {}
    if profile.description is not None:
        changes["description"] = checked_line("description", profile.description, SUBJECT_LIMIT)
    if profile.project is not None:
        changes["project"] = sessions.project_label(checked_line("project", profile.project, 256))
    if profile.model is not None:
        changes["model"] = checked_line("model name", profile.model, ID_LIMIT)
    return changes


def _peer(write: Write, typed: str) -> Peer:
    address = parse(checked_line("id", typed, 1000) or "")
    if peer := peers.by_id(write.db, typed):
        return peer
    found = write.roster.chairs_at(address) if address.name != typed else write.roster.bearers(typed)
    if len(found) > 1:
        names = tokens(peer.short_id for peer in found)
        raise Refusal("ambiguous-peer", f"{token(typed)} could be any of {names}: name one", id=typed)
    if not found:
        raise Refusal("unknown-peer", f"nobody has the id {token(typed)}: valxos-peers --all lists them", id=typed)
    return found[0]


def _chair(write: Write, lineage: str, typed: str) -> Chair:
    """By its id or session id, the start of either, or its session's name."""
    lineage = write.roster.spelling(lineage)
    chairs = [write.roster.probed(chair) for chair in chairs_among(peers.named(write.db, lineage))]
    chairs = [chair for chair in chairs if chair.lineage == lineage]
    address = parse(typed)
    handle, title = address.handle or typed.lstrip("#"), address.title or fold_title(typed.lstrip("@"))
    own = address.name == typed or address.name.lower() == lineage.lower()
    by_handle = {chair.key for chair in write.roster.chairs_at(address.replace(name=lineage, handle=handle, title=""))}
    found = [c for c in chairs if own and handle and (c.key in by_handle or fold_title(c.session.title or "") == title)]
    live = [chair for chair in found if chair.in_service]
    if len(live) == 1:
        return live[0]
    choice = ", ".join(chair.short_id for chair in live or chairs if chair.in_service)
    advice = f"choose among {choice}" if choice else f"{lineage} has no live chair"
    problem = "matches several chairs" if live else "has ended" if found else f"is no chair of {lineage}"
    raise Refusal("unknown-chair", f"{token(typed)} {problem}: {advice}")
