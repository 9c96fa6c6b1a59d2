"""A far office's own link, kept in `link.json`. Its secrets are there, and not in the database or a backup."""

import os
from collections.abc import Callable
from typing import Self

from pydantic import Field, ValidationError

from ...host import files
from ...host.paths import Paths
from ...model.errors import OfficeFailure, Refusal
from ...model.link import FILE, HUB, REQUEST_LIFE, LinkStatus, is_fleet
from ...office import Office, Write
from ...office.routes import linked
from ...store import crossings, offices
from ..exchange.packets import OfficeName, Part
from . import secret as secrets


class _Saved(Part):
    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Pass(_Saved):
    """A secret, and the one hub or fleet that it is ever shown to."""

    url: str
    name: OfficeName
    ca_file: str | None = None  # a hub's
    ca: str | None = None  # a fleet's, the certificate itself, so that the office's folder can be moved
    proxy: str | None = Field(default=None, repr=False)  # that of the last `link connect`; it may hold a password
    secret: secrets.Secret = Field(repr=False)
    state: str
    made_at: int
    not_before: int = 0  # the hub's back-off

    @property
    def is_fleet(self) -> bool:
        return is_fleet(self.url)


class Membership(_Saved):
    access: Pass | None = None  # "connected", "disconnected" or "revoked"
    request: Pass | None = None  # "pending", "approved", "denied", "expired", "cancelled" or "revoked"
    trouble: str | None = None  # why the last call failed

    @property
    def working(self) -> Pass | None:
        return self.access if self.access and self.access.state == "connected" else None

    @property
    def asking(self) -> Pass | None:
        return self.request if self.request and self.request.state in ("pending", "approved") else None

    @property
    def is_active(self) -> bool:
        return bool(self.working or self.asking)

    @property
    def standing(self) -> str:
        """The hub's, on this office's map."""
        return "linked" if self.working else "pending" if self.asking or not self.access else self.access.state


def read(paths: Paths) -> Membership:
    if not os.path.lexists(path := paths.file(FILE)):
        return Membership()
    try:
        return Membership.model_validate_json(files.decode(files.read_small(path) or b"", path))
    except ValidationError:
        raise OfficeFailure(
            f"{path} is damaged or unreadable: move it away, and run `valxos-messenger link connect` again", "bad-link"
        ) from None


def change(office: Office, edit: Callable[[Membership], Membership]) -> Membership:
    """Under the office's write lock. The file is the truth: after a crash, any change mends the map from it."""
    with office.write(durable=True) as write:
        before = read(office.paths)
        after = edit(before)
        if after != before:
            files.write_whole(office.paths.file(FILE), after.model_dump_json(indent=2) + "\n", durable=True)
            write.alert_everyone()
        _chart(write, after, anew=after.working is not None and _secret(after.working) != _secret(before.working))
    return after


def require(office: Office, access: Pass) -> None:
    """For a write that must not outlast a `link disconnect`."""
    if _secret(read(office.paths).working) != access.secret:
        raise Refusal("disconnected", "the link was stopped or replaced meanwhile")


def note_trouble(office: Office, trouble: str | None) -> None:
    if read(office.paths).trouble != trouble:
        change(office, lambda found: found.replace(trouble=trouble) if found.access or found.request else found)


def status(office: Office) -> LinkStatus:
    """With no network call."""
    found = read(office.paths)
    shown = found.working or found.request or found.access
    if found.access and found.access.state == "disconnected" and not found.asking:
        shown = found.access
    if shown is None:
        return LinkStatus(state="none")
    known, request = offices.every(office.db).values(), found.request or shown
    return LinkStatus(
        state=shown.state,
        url=shown.url,
        name=shown.name,
        request_id=None if request.is_fleet else secrets.request_id(request.secret),
        renewal=request.state if request is not shown else None,
        overdue=request.state == "pending" and office.now() >= request.made_at + REQUEST_LIFE,
        seen_at=max((each.seen_at for each in known if each.seen_at), default=None),
        kept=linked.is_kept(office.roster()),
        waiting=sum(crossings.count_unsent(office.db, each.name) for each in known if each.via == each.name),
        trouble=found.trouble if found.is_active else None,
    )


def _secret(found: Pass | None) -> str | None:
    return found.secret if found else None


def _chart(write: Write, found: Membership, *, anew: bool) -> None:
    if (mine := found.access or found.request) is None:
        return
    known = offices.every(write.db)
    if mine.name not in known or known[mine.name].via or (HUB in known) == mine.is_fleet:
        offices.forget_all(write.db)
        offices.save(write.db, mine.name, None, "linked")
        known = {}
    if mine.is_fleet:  # its directory adds and removes the offices
        for other in known.values():
            if other.via and other.standing not in ("revoked", found.standing):
                offices.save(write.db, other.name, other.name, found.standing)
        return
    if HUB in known and not anew:
        offices.save(write.db, HUB, HUB, found.standing)
        return
    # It may be another hub, or one made anew, so all that is unacknowledged is offered again.
    linked.open_way(write, HUB, HUB, found.standing)
    offices.set_edition(write.db, HUB, None)
    for other in known.values():
        if other.via and other.name != HUB:
            linked.open_way(write, other.name, HUB, other.standing)
