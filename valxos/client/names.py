"""The verbs of who is who."""

from collections.abc import Sequence

from ..model.peer import Caller, Chair, Forward, Peer, Profile, Table
from ..model.reports import Colleague, Lineage, PlainSession, Reaping, Redirection
from ..office.names import forwards, groups, projects, registry
from ..office.operator import peers
from ..office.routes import unhooked
from .clerk import Clerk


def whoami(clerk: Clerk) -> Caller:
    clerk.note_reader()
    return clerk.caller


def in_service(clerk: Clerk) -> list[Peer]:
    with clerk.look() as roster:
        return roster.everyone()


def colleagues(clerk: Clerk, *, include_ended: bool = False) -> list[Colleague]:
    with clerk.look() as roster:
        return peers.colleagues(roster, include_ended=include_ended)


def plain_sessions(clerk: Clerk) -> list[PlainSession]:
    return unhooked.sessions(clerk.office.roster())


def lineages(clerk: Clerk) -> list[Lineage]:
    with clerk.look() as roster:
        return peers.lineages(roster)


def lineage(clerk: Clerk, name: str) -> tuple[Lineage, list[Chair], list[str]]:
    with clerk.look() as roster:
        return peers.lineage(roster, name)


def register(clerk: Clerk, name: str | None, profile: Profile, *, adopt: bool = False) -> Peer:
    with clerk.write() as (write, caller):
        peer = registry.register(write, caller, name, profile, adopt=adopt)
    if adopt and caller.chair is None:  # with no chair to hold the name, this process does
        clerk.office.settings.env["VALXOS_SELF"] = peer.id
    return peer


def unregister(clerk: Clerk, typed: str, *, force: bool = False) -> Peer:
    with clerk.write() as (write, caller):
        return registry.unregister(write, caller, typed, force=force)


def unregister_idle(clerk: Clerk, seconds: float) -> list[Peer]:
    with clerk.write() as (write, caller):
        return registry.unregister_idle(write, caller, seconds * 1000)


def designate(clerk: Clerk, name: str, typed: str) -> Chair:
    with clerk.write() as (write, caller):
        return registry.designate(write, caller.id, name, typed)


def release(clerk: Clerk, name: str) -> int:
    with clerk.write() as (write, caller):
        return registry.release(write, caller.id, name)


def reap(clerk: Clerk) -> Reaping:
    with clerk.look() as roster:
        return registry.find_dead(roster)


def redirections(clerk: Clerk) -> list[Redirection]:
    return forwards.every(clerk.office.roster())


def forward(
    clerk: Clerk, old: str, new: str, *, always: bool = False, force: bool = False, note: str | None = None
) -> Redirection:
    with clerk.write() as (write, caller):
        return forwards.file(write, caller.id, old, new, always=always, force=force, note=note)


def end_forward(clerk: Clerk, old: str) -> Forward:
    with clerk.write() as (write, caller):
        return forwards.end(write, caller.id, old)


def tables(clerk: Clerk) -> list[Table]:
    return groups.every(clerk.office.roster())


def refuse_mix_ups(clerk: Clerk, addresses: Sequence[str]) -> None:
    """If the caller most likely means its own repository's worktree by another's name."""
    with clerk.read() as (roster, caller):
        if caller.chair:
            projects.refuse_mix_ups(roster, caller.chair, addresses)


def change_table(clerk: Clerk, action: str, name: str, members: Sequence[str]) -> Table:
    with clerk.write() as (write, caller):
        return groups.change(write, caller, action, name, members)
