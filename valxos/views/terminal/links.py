"""Links: this office's own, and a hub's requests and offices."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.link import Applicant, LinkStatus, Member
from ..text import count, span
from ..wire import links as wire
from .style import Cell, Style

_LOOKS = {"connected": "green", "approved": "green", "pending": "yellow", "away": "yellow"}


def status(found: LinkStatus, now: int, style: Style) -> str:
    if found.state == "none":
        return wire.advice(found)
    renewal = f" (a renewal: {found.renewal})" if found.renewal else ""
    facts: dict[str, Cell | None] = {
        "link": _state(found.state),
        "hub": found.url,
        "this office": found.name,
        "request": ("bold", f"{found.request_id}{renewal}"),
        "last contact": _ago(found.seen_at, now) if found.seen_at else None,
        "to send": count(found.waiting, "letter") if found.waiting else None,
        "trouble": ("red", found.trouble) if found.trouble else None,
    }
    table = style.table((), [[("dim", name), fact] for name, fact in facts.items() if fact])
    return f"{table}\n\n" + wire.advice(found).replace(". ", ".\n")


def decided(found: Applicant, style: Style) -> str:
    name = style("bold", found.request.office)
    if found.state == "denied":
        return f"Denied {found.request.id}, which asked to be {name}."
    return f"{style('green', 'Approved')} {found.request.id}. The office attaches by itself; its names are {name}/NAME."


def revoked(found: Member, style: Style) -> str:
    return f"Revoked {style('bold', found.office.name)}. Its mail stays: {count(found.waiting, 'letter')} not yet sent."


def listing(applicants: Sequence[Applicant], members: Sequence[Member], serving: bool, now: int, style: Style) -> str:
    blocks = []
    if applicants:
        rows = [_applicant(each, now) for each in applicants]
        blocks.append(style.table(("REQUEST", "OFFICE", "STATE", "ASKED", "NOTE"), rows))
    if members:
        rows = [_member(each, now) for each in members]
        blocks.append(style.table(("OFFICE", "STATE", "LAST CONTACT", "PEERS", "TO SEND"), rows))
    blocks = blocks or ["No office has asked to join."]
    if not serving:
        blocks.append(style("yellow", "The link server is not running: `valxos-messenger link serve` starts it."))
    return "\n\n".join(blocks)


def _applicant(found: Applicant, now: int) -> list[Cell]:
    request, note = found.request, wire.applicant(found)["note"] or ""
    return [("bold", request.id), request.office, _state(found.state), _ago(request.asked_at, now), note]


def _member(found: Member, now: int) -> list[Cell]:
    state, seen = _state(wire.member(found)["state"]), _ago(found.office.seen_at, now)
    return [("bold", found.office.name), state, seen, str(found.peers), str(found.waiting)]


def _state(state: str) -> Cell:
    return _LOOKS.get(state, "dim"), state


def _ago(at: int | None, now: int) -> str:
    return "never" if at is None else f"{span(now - at)} ago"
