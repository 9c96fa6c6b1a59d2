"""Links: this office's own, and a hub's requests and offices."""

from collections.abc import Sequence

from ...model.link import Applicant, LinkStatus, Member
from ...model.record import Json
from ..text import iso

CLAIMS = {
    "new": "a new office",
    "renewed": "the office that has this name asks for a new secret",
    "reused": "the name of a revoked office, whose waiting mail it would get",
    "taken": "another office has this name, so it cannot be approved",
}


def status(link: LinkStatus) -> Json:
    return {
        "state": link.state,
        "url": link.url,
        "name": link.name,
        "request_id": link.request_id,
        "renewal": link.renewal,
        "running": link.kept,
        "last_contact": iso(link.seen_at),
        "waiting": link.waiting,
        "trouble": link.trouble,
        "message": advice(link),
    }


def advice(link: LinkStatus) -> str:
    """What its user should know, or do next."""
    if "pending" in (link.state, link.renewal):
        if link.overdue:
            return "The request's 15 minutes are up: `valxos-messenger link sync` asks whether it was approved in time."
        if link.trouble and link.state == "pending":
            return (
                "The hub may not have this request. `valxos-messenger link sync` tries again; `link cancel` drops it."
            )
        then = "It then attaches by itself." if link.kept else _UNKEPT
        command = f"valxos-messenger link approve {link.request_id}"
        return f"The hub's operator approves it on the page, or with `{command}`. {then}"
    if link.state in ("approved", "connected"):
        if link.trouble:
            return "Mail waits until the trouble has passed."
        office = "OFFICE" if link.in_fleet else "hub"
        return f"Write to {office}/NAME; valxos-peers lists who is there." if link.kept else _UNKEPT
    return _ENDINGS[link.state]


def applicant(applicant: Applicant) -> Json:
    request = applicant.request
    return {
        "request_id": request.id,
        "name": request.office,
        "state": applicant.state,
        "claim": applicant.name_status,
        "note": CLAIMS[applicant.name_status] if applicant.state == "pending" else None,
        "asked_at": iso(request.asked_at),
        "expires_at": iso(request.expires_at),
    }


def member(member: Member) -> Json:
    return {
        "name": member.office.name,
        "state": "connected" if member.standing == "linked" else member.standing,
        "last_contact": iso(member.office.seen_at),
        "peers": member.peers,
        "waiting": member.waiting,
        "double_at": iso(member.double_at),
    }


def listing(applicants: Sequence[Applicant], members: Sequence[Member], serving: bool) -> Json:
    return {"serving": serving, "requests": list(map(applicant, applicants)), "offices": list(map(member, members))}


_UNKEPT = "A session with the plugin, or `facteur`, keeps the link running; `valxos-messenger link sync` is one round."
_AGAIN = "`valxos-messenger link connect` asks again."
_ENDINGS = {
    "none": "This office has joined no hub. To join one: `valxos-messenger link connect URL --name OFFICE`.",
    "denied": f"The hub's operator denied the request. {_AGAIN}",
    "expired": f"Nobody approved the request within 15 minutes. {_AGAIN}",
    "cancelled": f"The request was cancelled. {_AGAIN}",
    "revoked": f"The hub's operator revoked this office's access. Its mail waits. {_AGAIN}",
    "disconnected": "Mail waits on both sides. `valxos-messenger link connect` resumes the link.",
}
