"""Joining a hub, and leaving it. A keeper only follows a request: to make or end one takes a person's command."""

import os
from contextlib import closing

from ...model.address import checked_name
from ...model.errors import BadInput, Problem, Refusal
from ...model.link import HUB
from ...office import Office
from ..access import admissions, membership, secret
from ..access.membership import Membership, Pass
from ..exchange import lives
from ..exchange.packets import PROTOCOL, Packet
from . import transport
from .line import Line, number_in

_CONNECT = "valxos-messenger link connect URL --name OFFICE"


def connect(office: Office, url: str | None, name: str | None, ca_file: str | None) -> Membership:
    """Save a new request; or go on with the request, or the access, that there is. It calls nobody."""
    given = {"url": url and transport.checked_url(url), "name": name and office_name(name)}
    wanted = {key: value for key, value in given.items() if value}
    if ca_file is not None:
        transport.trust(ca_file := os.path.abspath(ca_file))
    trusting = {"ca_file": ca_file} if ca_file else {}

    def is_meant(held: Pass) -> bool:
        return all(getattr(held, key) == value for key, value in wanted.items())

    def edit(found: Membership) -> Membership:
        refuse_hub(office)
        if found.asking and not is_meant(found.asking):
            raise Refusal(
                "request-pending", f"a request to {found.asking.url} is open: first run `valxos-messenger link cancel`"
            )
        access, request = found.access, found.asking and found.asking.replace(**trusting)
        if access and access.state != "revoked" and is_meant(access):
            return found.replace(access=access.replace(state="connected", **trusting), request=request)
        if request:
            return found.replace(request=request)
        if found.working:
            where = f"{found.working.url} as {found.working.name}"
            raise Refusal(
                "already-linked", f"this office is linked to {where}: first run `valxos-messenger link disconnect`"
            )
        last = found.request or access
        kept = last.model_dump(include={"url", "name", "ca_file"}) if last and is_meant(last) else {}
        return found.replace(request=_new_pass(office, {**kept, **wanted, **trusting}), trouble=None)

    def with_proxy(held: Pass | None) -> Pass | None:
        return held and held.replace(proxy=transport.proxy_for(held.url, office.settings.env))

    def edit_with_proxy(found: Membership) -> Membership:
        found = edit(found)
        return found.replace(access=with_proxy(found.access), request=with_proxy(found.request))

    found = membership.change(office, edit_with_proxy)
    lives.reclaim(office)
    return found


def reauthorize(office: Office) -> Membership:
    def edit(found: Membership) -> Membership:
        refuse_hub(office)
        if (last := found.access or found.request) is None:
            raise not_linked()
        if last.is_fleet:
            raise Refusal("in-a-fleet", "a fleet's secrets come from its administrator: ask for a new NAME.json")
        place = last.model_dump(include={"url", "name", "ca_file", "proxy"})
        return found if found.asking else found.replace(request=_new_pass(office, place), trouble=None)

    return membership.change(office, edit)


def follow(office: Office) -> float:
    """Ask how the open request stands, which files it the first time, and attach if it is approved.

    Gives the seconds to leave before asking again.
    """
    found = membership.read(office.paths)
    if (request := found.asking) is None:
        return 0
    if 0 < (left := (request.not_before - office.now()) / 1000) <= 3600:
        raise Refusal(
            "too-many-requests", f"the hub asked for a pause: try again in {left:.0f} s", retry_after=int(left)
        )
    with closing(Line(office, request)) as line:
        try:
            answer = line.join(found.access)
        except Refusal as refusal:
            if pause := number_in(refusal, "retry_after"):
                _update(office, request, not_before=office.now() + 1000 * pause)
            raise
        if answer.state != request.state:
            _update(office, request, state=answer.state)
        if answer.state == "approved":
            line.exchange(Packet(protocol=PROTOCOL))  # the old access is given up only once the new one works
            membership.change(office, lambda now: _attached(now, request))
    return max(1, answer.retry_after)


def cancel(office: Office) -> Problem | None:
    """It is cancelled here whatever happens. Gives what kept the hub from being told."""
    if (request := membership.read(office.paths).asking) is None:
        raise Refusal("no-request", "no request is open: `valxos-messenger link disconnect` stops a link that works")
    _update(office, request, state="cancelled")
    if membership.read(office.paths).request is None:
        raise Refusal(
            "no-request",
            "the request has just been approved and attached: `valxos-messenger link disconnect` stops the link",
        )
    try:
        with closing(Line(office, request)) as line:
            line.cancel()
    except Problem as problem:
        return None if problem.code == "unknown-secret" else problem
    return None


def disconnect(office: Office) -> None:
    def edit(found: Membership) -> Membership:
        if found.access is None and found.asking:
            raise Refusal("not-linked", "no link to stop: `valxos-messenger link cancel` ends a request")
        if found.access is None:
            raise not_linked()
        access = found.working.replace(state="disconnected") if found.working else found.access
        return found.replace(access=access, request=found.asking and found.asking.replace(state="cancelled"))

    membership.change(office, edit)
    lives.reclaim(office)  # a copy that has stopped calling is no longer at fault


def note_failure(office: Office, used: Pass | None, problem: Problem) -> None:
    """Only the hub's own word ends an access. Any other failure may pass."""

    def revoked(found: Membership) -> Membership:
        if found.access and used and found.access.secret == used.secret:
            return found.replace(access=found.access.replace(state="revoked"), request=found.asking)
        return found

    if problem.code == "revoked":
        membership.change(office, revoked)
    else:
        membership.note_trouble(office, str(problem))


def office_name(text: str) -> str:
    if not text.isascii():
        raise BadInput(f"{text[:80]!r} cannot name an office: use ASCII letters and digits", "bad-name")
    if (name := checked_name(text.strip()).lower()) == HUB:
        raise BadInput(f"{HUB} is the hub's own name: choose another for this office", "bad-name")
    return name


def _new_pass(office: Office, place: dict[str, str]) -> Pass:
    if not {"url", "name"} <= place.keys():
        raise BadInput(f"a new link needs the hub's URL and a name for this office: {_CONNECT}")
    return Pass.model_validate({**place, "secret": secret.new(), "state": "pending", "made_at": office.now()})


def _update(office: Office, request: Pass, **changes: object) -> None:
    """Unless it was cancelled, or attached, while we were asking."""

    def edit(found: Membership) -> Membership:
        if found.asking and found.asking.secret == request.secret:
            return found.replace(request=found.asking.replace(**changes))
        return found

    membership.change(office, edit)


def _attached(found: Membership, request: Pass) -> Membership:
    if found.asking and found.asking.secret == request.secret:
        return Membership(access=found.asking.replace(state="connected"))
    return found


def refuse_hub(office: Office) -> None:
    if admissions.is_hub(office):
        raise Refusal(
            "is-a-hub",
            "this office is a hub, so it cannot join one: stop `valxos-messenger link serve` and revoke its offices",
        )


def not_linked() -> Refusal:
    return Refusal("not-linked", f"this office has no link: make one with `{_CONNECT}`")
