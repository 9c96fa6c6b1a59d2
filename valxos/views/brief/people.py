"""Who is here, and tables."""

from collections import Counter
from collections.abc import Sequence

from ...model.peer import Caller, Peer, Table
from ...model.reports import Colleague, PlainSession
from .. import cautions, neighbours, reasons
from ..text import count, quoted, span, token

MOST_MEMBERS = 30


def you(caller: Caller) -> str:
    session = f" (this session: {token(caller.chair.short_id)})" if caller.chair else ""
    return f"You are {token(caller.name)}{session}."


def directory(caller: Caller, colleagues: Sequence[Colleague], now: int, *, everyone: bool) -> list[str]:
    """One's own repository in full, and the rest summed up, unless `everyone` is wanted."""
    others = [each for each in colleagues if each.peer.id != caller.id]
    bearers = Counter(each.peer.lineage for each in colleagues if each.peer.is_chair)
    others = [each for each in others if each.peer.is_chair or each.office or not bearers[each.peer.lineage]]
    near, elsewhere, idle = neighbours.sort(caller.chair, [each.peer for each in others if not each.office], now)
    for each in others:
        if each.office:
            elsewhere.setdefault(f"the office {token(each.office)}", []).append(each.peer)
    by_id = {each.peer.id: each for each in others}

    def lines(peers: Sequence[Peer]) -> list[str]:
        return [_line(by_id[peer.id], now, shared=bearers[peer.lineage] > 1) for peer in peers]

    listing = [you(caller) if others else f"{you(caller)} Nobody else is here yet.", *lines(near)]
    if everyone:
        for place, peers in elsewhere.items():
            listing += [f"In {place}:", *lines(peers)]
        return listing + (["Idle for over a day:", *lines(idle)] if idle else [])
    if rest := neighbours.summary(elsewhere, idle):
        listing.append(f"{rest} list_peers(all=true) has more.")
    return listing


def plain_sessions(sessions: Sequence[PlainSession]) -> list[str]:
    return [
        f"- {token(each.address)}: {each.presence.state}, in {quoted(each.session.folder or '?', 120)}"
        for each in sessions
    ] or ["No session runs without the plugin."]


def table(table: Table) -> str:
    members = ", ".join(map(token, table.members[:MOST_MEMBERS])) or "no members"
    more = len(table.members) - MOST_MEMBERS
    return f"{token(f'table:{table.name}')}: {members}" + (f" and {more} more" if more > 0 else "")


def _line(colleague: Colleague, now: int, *, shared: bool) -> str:
    peer, reach = colleague.peer, colleague.reach
    is_session = peer.is_chair or colleague.office
    facts = [reach.state if is_session else "cannot be woken, reads its own inbox"]
    if reach.blocked:
        facts = [f"blocked for {span(now - reach.blocked.since)} at {reasons.dialog(reach.blocked)}"]
    if is_session and reach.obstacle and peer.in_service:
        facts.append(f"not woken ({reach.obstacle})")
    if colleague.branch and peer.is_chair:
        facts.append(f"on {token(colleague.branch)}")
    if colleague.conflicts:
        facts.append(cautions.summary(colleague.conflicts))
    if colleague.unread:
        facts.append(f"{count(colleague.unread, 'letter')} open")
    if peer.description:
        facts.append(quoted(peer.description, 200))
    return f"- {token(peer.short_id if shared else peer.lineage)}: {', '.join(facts)}"
