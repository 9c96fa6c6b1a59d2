"""Joining a fleet. Its administrator has decided already, so there is no request: the credential works, or not."""

from contextlib import closing

from ...model.errors import BadInput, Refusal
from ...model.link import HUB
from ...office import Office
from ..access import membership
from ..access.membership import Membership, Pass
from ..exchange import lives
from ..http import joining
from . import carrier, plan, subjects


def connect(office: Office, path: str) -> None:
    """Nothing is saved unless the fleet takes a packet from this office to itself. The next round must bring it."""
    given = plan.load(plan.Credential, path, "is no office's credential: give the NAME.json that `fleet add` wrote")
    access = Pass(**dict(given), state="connected", made_at=office.now())
    if access.name == HUB:
        raise BadInput(f"{path} has been edited, as no office of a fleet is named {HUB}", "bad-fleet-file")

    def joined(found: Membership) -> Membership:
        joining.refuse_hub(office)
        held = found.working or found.asking
        if held and not (held.is_fleet and held.name == access.name):  # a new secret, or new nodes, may replace the old
            where = f"{held.url} as {held.name}"
            leave = "disconnect" if found.working else "cancel"
            raise Refusal(
                "already-linked", f"this office has a link to {where}: first run `valxos-messenger link {leave}`"
            )
        return Membership(access=access)

    joined(membership.read(office.paths))  # refused before the fleet is called
    try:
        with closing(carrier.reach(access)) as cluster:
            cluster.store(subjects.mail(access.name, access.name), b"Is this office reached?")
    except Refusal as refusal:
        refusal.args = (f"{refusal}. Nothing was saved, so connect again afterwards",)
        raise
    membership.change(office, joined)
    lives.reclaim(office)
