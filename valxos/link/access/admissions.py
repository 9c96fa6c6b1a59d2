"""A hub's gate: requests to join, the operator's decisions on them, and whose secret opens it."""

from ...host import singleton
from ...model.errors import BadInput, Refusal
from ...model.link import HUB, REQUEST_LIFE, SERVER_LOCK, Applicant, Member, Request, is_a_hubs, standing_of
from ...office import Office, Write
from ...office.routes import linked
from ...store import crossings, link_requests, lives, offices
from . import secret as secrets

MOST_PENDING = 20
MOST_A_MINUTE = 10
LISTED_FOR, CLOSED_LISTED = 24 * 3_600_000, 20


def ask(office: Office, secret: str, name: str, renews: str | None) -> Request:
    """File a request, or find the one that this secret filed. Nothing tells whether the name is taken."""
    if found := link_requests.by_hash(office.db, secrets.hashed(secret)):
        return found
    if name == HUB:
        raise BadInput(f"{HUB} is the hub's own name: choose another", "bad-name")
    _refuse_flood(office)  # before the lock too, so that a flood cannot keep the office's writers waiting
    with office.write(durable=True) as write:
        if found := link_requests.by_hash(write.db, secrets.hashed(secret)):
            return found
        _refuse_flood(office)
        old = link_requests.by_hash(write.db, secrets.hashed(renews)) if renews else None
        request = Request(
            id=secrets.request_id(secret),
            secret_hash=secrets.hashed(secret),
            office=name,
            asked_at=write.now,
            renews=old.id if old and old.office == name else None,
        )
        link_requests.add(write.db, request)
        _journal(write, "requested", None, request)
    return request


def cancel(office: Office, secret: str) -> Request:
    """By the office that asked. An approval that it has not used yet lapses too."""
    _known(office, secret)
    with office.write(durable=True) as write:
        request = _known(office, secret)
        if request.state(write.now) not in ("pending", "approved") or request.last_packet:
            return request
        request = link_requests.decide(write.db, request, "cancelled", write.now)
        if write.roster.neighbour(request.office) and not link_requests.approved(write.db, request.office):
            linked.close_way(write, request.office)
        _journal(write, "cancelled", None, request)
        return request


def admit(office: Office, secret: str) -> Request:
    request = _known(office, secret)
    state = request.state(office.now())
    if state == "revoked":
        raise Refusal(
            "revoked", "the hub's operator has revoked this access: ask again with `valxos-messenger link reauthorize`"
        )
    if state != "approved":
        raise Refusal("not-approved", f"this request is {state}, so it can neither send, read nor list")
    return request


def approve(office: Office, actor: str, request_id: str) -> Applicant:
    with office.write(durable=True) as write:
        applicant = _undecided(office, request_id, "approved")
        if applicant.state == "approved":
            return applicant
        name = applicant.request.office
        if applicant.name_status == "taken":
            raise Refusal(
                "name-taken",
                f"an office is linked as {name}, and this request does not come with its secret: "
                f"deny it, or first run `valxos-messenger link revoke {name}`",
            )
        if not is_a_hubs(offices.every(write.db)):
            offices.forget_all(write.db)  # it may once have been a far office itself
            offices.save(write.db, HUB, None, "linked")
        if applicant.name_status != "renewed":
            linked.open_way(write, name, name)
        return _decide(write, actor, applicant, "approved")


def deny(office: Office, actor: str, request_id: str) -> Applicant:
    with office.write(durable=True) as write:
        applicant = _undecided(office, request_id, "denied")
        return applicant if applicant.state == "denied" else _decide(write, actor, applicant, "denied")


def revoke(office: Office, actor: str, name: str) -> Member:
    """Every secret of that office stops working, in the middle of a wait too. Its mail stays."""
    name = name.strip().lower()
    with office.write(durable=True) as write:
        if name not in (each.office.name for each in members(office)):
            raise Refusal("unknown-office", f"no office is linked as {name[:64]!r}: see `valxos-messenger link list`")
        for request in link_requests.approved(write.db, name):
            _journal(write, "revoked", actor, link_requests.decide(write.db, request, "revoked", write.now))
        linked.close_way(write, name)
    return next(each for each in members(office) if each.office.name == name)


def applicants(office: Office) -> list[Applicant]:
    """The latest closed requests, then every pending one, which a flood must not bury."""
    now = office.now()
    closed = [each for each in link_requests.since(office.db, now - LISTED_FOR) if each.state(now) != "pending"]
    return [_applicant(office, each) for each in closed[-CLOSED_LISTED:]] + pending(office)


def pending(office: Office) -> list[Applicant]:
    recent = link_requests.since(office.db, office.now() - REQUEST_LIFE)
    return [_applicant(office, each) for each in recent if each.decision is None]


def members(office: Office) -> list[Member]:
    known, now = offices.every(office.db), office.now()
    doubles = {each.neighbour: each.double_at for each in lives.doubled_since(office.db, now - LISTED_FOR)}
    return [
        Member(
            office=each,
            standing=standing_of(each, known, now),
            peers=sum(peer.state != "forward" for peer in offices.peers(office.db, each.name)),
            waiting=crossings.count_unsent(office.db, each.name),
            double_at=doubles.get(each.name),
        )
        for each in known.values()
        if each.via and is_a_hubs(known)
    ]


def is_served(office: Office) -> bool:
    return singleton.is_held(office.paths, SERVER_LOCK)


def is_hub(office: Office) -> bool:
    return is_served(office) or any(each.standing != "revoked" for each in members(office))


def _known(office: Office, secret: str) -> Request:
    if found := link_requests.by_hash(office.db, secrets.hashed(secret)):
        return found
    raise Refusal(
        "unknown-secret", "the hub does not know this secret: ask again with `valxos-messenger link reauthorize`"
    )


def _refuse_flood(office: Office) -> None:
    now = office.now()
    recent = link_requests.since(office.db, now - REQUEST_LIFE)
    waiting, fresh = sum(not each.decision for each in recent), sum(now - each.asked_at < 60_000 for each in recent)
    if waiting >= MOST_PENDING or fresh >= MOST_A_MINUTE:
        raise Refusal("too-many-requests", "the hub has too many requests to join: wait a minute", retry_after=60)


def _applicant(office: Office, request: Request) -> Applicant:
    holders = [each.id for each in link_requests.approved(office.db, request.office) if each.id != request.id]
    if holders:
        name_status = "renewed" if request.renews in holders else "taken"
    else:
        earlier = offices.one(office.db, request.office)
        name_status = "reused" if earlier and earlier.standing == "revoked" else "new"
    return Applicant(request=request, state=request.state(office.now()), name_status=name_status)


def _undecided(office: Office, request_id: str, decision: str) -> Applicant:
    """No prefix will do: a stranger could file a request that starts like the one expected."""
    request_id = request_id.strip()
    request = link_requests.by_id(office.db, request_id) if request_id.isascii() else None
    if request is None:
        raise Refusal("unknown-request", f"no request has the id {request_id[:40]!r}: give the whole of it")
    applicant = _applicant(office, request)
    if applicant.state not in ("pending", decision):
        remedy = f"revoke {request.office} instead" if applicant.state == "approved" else "that office must ask again"
        raise Refusal("request-closed", f"{request.id} is {applicant.state}: {remedy}")
    return applicant


def _decide(write: Write, actor: str, applicant: Applicant, decision: str) -> Applicant:
    request = link_requests.decide(write.db, applicant.request, decision, write.now)
    _journal(write, decision, actor, request)
    return applicant.replace(request=request, state=decision)


def _journal(write: Write, what: str, actor: str | None, request: Request) -> None:
    write.record(f"link-{what}", actor, request=request.id, office=request.office)
    write.alert_everyone()
