"""Links: this office's own, and a hub's requests and offices."""

from collections.abc import Sequence

from ...model.link import Applicant, LinkStatus, Member
from ..text import count, span
from ..wire import links as wire
from .style import Cell, Style

_LOOKS = {"connected": "green", "approved": "green", "pending": "yellow", "away": "yellow"}


def status(link: LinkStatus, now: int, style: Style) -> str:
    if link.state == "none":
        return wire.advice(link)
    renewal = f" (a renewal: {link.renewal})" if link.renewal else ""
    facts: dict[str, Cell | None] = {
        "link": _state(link.state),
        "fleet" if link.in_fleet else "hub": link.url,
        "this office": link.name,
        "request": ("bold", f"{link.request_id}{renewal}") if link.request_id else None,
        "last contact": _ago(link.seen_at, now) if link.seen_at else None,
        "to send": count(link.waiting, "letter") if link.waiting else None,
        "trouble": ("red", link.trouble) if link.trouble else None,
    }
    table = style.table((), [[("dim", name), fact] for name, fact in facts.items() if fact])
    return f"{table}\n\n" + wire.advice(link).replace(". ", ".\n")


def decided(applicant: Applicant, style: Style) -> str:
    request = applicant.request
    name = style("bold", request.office)
    if applicant.state == "denied":
        return f"Denied {request.id}, which asked to be {name}."
    return f"{style('green', 'Approved')} {request.id}. The office attaches by itself; its names are {name}/NAME."


def revoked(member: Member, style: Style) -> str:
    name, unsent = style("bold", member.office.name), count(member.waiting, "letter")
    return f"Revoked {name}. Its mail stays: {unsent} not yet sent."


def listing(applicants: Sequence[Applicant], members: Sequence[Member], serving: bool, now: int, style: Style) -> str:
    blocks = []
    if applicants:
        rows = [_applicant(each, now) for each in applicants]
        blocks.append(style.table(("REQUEST", "OFFICE", "STATE", "ASKED", "NOTE"), rows))
    if members:
        rows = [_member(each, now) for each in members]
        blocks.append(style.table(("OFFICE", "STATE", "LAST CONTACT", "PEERS", "TO SEND"), rows))
    blocks += [
        style("yellow", f"{double(each.office.name, each.double_at, now)}.") for each in members if each.double_at
    ]
    blocks = blocks or ["No office has asked to join."]
    if not serving:
        blocks.append(style("yellow", "The link server is not running: `valxos-messenger link serve` starts it."))
    return "\n\n".join(blocks)


def double(name: str, at: int, now: int) -> str:
    return f"A second copy of {name} called {_ago(at, now)}, and was refused; the older one gets the mail"


def _applicant(applicant: Applicant, now: int) -> list[Cell]:
    request, note = applicant.request, wire.applicant(applicant)["note"] or ""
    return [("bold", request.id), request.office, _state(applicant.state), _ago(request.asked_at, now), note]


def _member(member: Member, now: int) -> list[Cell]:
    state, seen = _state(wire.member(member)["state"]), _ago(member.office.seen_at, now)
    return [("bold", member.office.name), state, seen, str(member.peers), str(member.waiting)]


def _state(state: str) -> Cell:
    return _LOOKS.get(state, "dim"), state


def _ago(at: int | None, now: int) -> str:
    return "never" if at is None else f"{span(now - at)} ago"
