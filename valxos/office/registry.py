"""Changing who is who on request: register, adopt a name, retire, designate, reap."""

from __future__ import annotations

from .. import harnesses
from ..host import processes
from ..model.address import POST_OFFICE, checked_name, fold_title, parse
from ..model.errors import BadInput, Refusal
from ..model.letter import ID_LIMIT, SUBJECT_LIMIT, checked_line
from ..model.peer import Caller, Peer
from ..model.record import Json, Record
from ..model.reports import Reaping
from ..store import peers, pending
from . import cards, seating
from .identity import is_operator
from .office import Office, Write


class Profile(Record):
    """What a peer says about itself. A field that is None is left as it was."""

    description: str | None = None
    project: str | None = None
    model: str | None = None
    folder: str | None = None


def register(office: Office, caller: Caller, name: str | None, profile: Profile, *, adopt: bool = False) -> Peer:
    """Describe the caller; or write a card for another name; or, with `adopt`, take that name."""
    name = caller.name if name is None else checked_name(name)
    if name.lower() == POST_OFFICE or (adopt and name != caller.name and is_operator(office, name)):
        raise Refusal("name-reserved", f"{name} is reserved for the office or its operator: choose another name")
    with office.write(durable=True) as write:
        if caller.chair and name == caller.name:
            peer = caller.chair
        elif caller.chair and adopt:
            peer = peers.rename(write.db, caller.chair, name)
            peer = peers.update(write.db, peer, named=peer.named or name)
            write.record("adopted", peer.id, was=caller.id)
            write.alert_everyone()
        else:
            peer = cards.refresh(write, name)
        return seating.update(write, peer, **_described(office, profile))


def unregister(office: Office, caller: Caller, typed: str, *, force: bool = False) -> Peer:
    """Anyone may retire a card. A live chair is retired only by itself, or by force."""
    with office.write(durable=True) as write:
        peer = write.roster.probed(_peer(write, typed.strip()))
        if peer.is_chair and peer.in_service and peer.id != caller.id and not force:
            raise Refusal(
                "chair-is-live",
                f"{peer.short_id} is a session that has not been proven dead: end it, or use valxos-unregister --force",
                caller=caller,
                id=peer.id,
            )
        write.roster.dead.pop(peer.key, None)
        write.record("retired", peer.id, status="offline", by=caller.id)
        write.alert_everyone()
        return peers.update(write.db, peer, status="offline", ended_at=peer.ended_at or write.now)


def designate(office: Office, actor: str, lineage: str, typed: str) -> Peer:
    """Choose which of a lineage's chairs gets its mail."""
    with office.write(durable=True) as write:
        chair = _chair(write, lineage, typed.strip())
        peers.release_designation(write.db, chair.lineage)
        chair = peers.update(write.db, chair, designated=True, **({} if chair.ring else {"ring_pause": 0}))
        mail = office.roster().mail_of(chair)
        pending.save(write.db, chair, [(letter, state.but(rings=0)) for letter, state in mail if state.rings])
        write.record("designated", actor, chair=chair.id)
        write.alert_everyone()
        return chair


def release(office: Office, actor: str, lineage: str) -> int:
    """Clear a lineage's designation. Gives the number of chairs that had one."""
    with office.write(durable=True) as write:
        released = peers.release_designation(write.db, write.roster.spelling(lineage))
        if released:
            write.record("released", actor, lineage=lineage)
            write.alert_everyone()
        return released


def reap(office: Office, *, dry: bool = False) -> Reaping:
    """Retire every chair whose death is proven. Rounds and session starts do this by themselves."""
    roster = office.roster()
    chairs = [peer for peer in roster.everyone() if peer.is_chair]
    undecided = [c for c in chairs if harnesses.of(c.harness).liveness(office.settings, c) == processes.UNKNOWN]
    if not dry:
        office.bury(roster)
    return Reaping(reaped=tuple(roster.dead.values()), undecided=tuple(undecided))


def _described(office: Office, profile: Profile) -> Json:
    folder = checked_line("project path", profile.folder, 4096)
    if folder and "\0" in folder:
        raise BadInput("the project path holds a NUL: give a real path")
    changes = seating.place_of(office.settings, folder) if folder else {}
    if profile.description is not None:
        changes["description"] = checked_line("description", profile.description, SUBJECT_LIMIT)
    if profile.project is not None:
        changes["project"] = seating.project_label(checked_line("project", profile.project, 256))
    if profile.model is not None:
        changes["model"] = checked_line("model name", profile.model, ID_LIMIT)
    return changes


def _peer(write: Write, typed: str) -> Peer:
    address = parse(checked_line("id", typed, 1000) or "")
    if peer := peers.by_id(write.db, typed):
        return peer
    found = write.roster.chairs_at(address) if address.name != typed else write.roster.bearers(typed)
    if len(found) > 1:
        names = ", ".join(peer.short_id for peer in found)
        raise Refusal("ambiguous-peer", f"{typed} could be any of {names}: name one", id=typed)
    if not found:
        raise Refusal("unknown-peer", f"nobody has the id {typed}: valxos-peers --all lists them", id=typed)
    return found[0]


def _chair(write: Write, lineage: str, typed: str) -> Peer:
    """By its id or session id, the start of either, or its session's name."""
    lineage = write.roster.spelling(lineage)
    chairs = [write.roster.probed(peer) for peer in peers.named(write.db, lineage) if peer.is_chair]
    chairs = [chair for chair in chairs if chair.lineage == lineage]
    address = parse(typed)
    handle, title = address.handle or typed.lstrip("#"), address.title or fold_title(typed.lstrip("@"))
    own = address.name == typed or address.name.lower() == lineage.lower()
    by_handle = {chair.key for chair in write.roster.chairs_at(address.but(name=lineage, handle=handle, title=""))}
    found = [c for c in chairs if own and handle and (c.key in by_handle or fold_title(c.title or "") == title)]
    live = [chair for chair in found if chair.in_service]
    if len(live) == 1:
        return live[0]
    choice = ", ".join(chair.short_id for chair in live or chairs if chair.in_service)
    advice = f"choose among {choice}" if choice else f"{lineage} has no live chair"
    problem = "matches several chairs" if live else "has ended" if found else f"is no chair of {lineage}"
    raise Refusal("unknown-chair", f"{typed} {problem}: {advice}")
