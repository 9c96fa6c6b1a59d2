"""Joining a fleet. Its administrator has decided already, so there is no request: the credential works, or not."""

from contextlib import closing

from ...host import files
from ...model.errors import BadInput, Refusal
from ...model.link import HUB
from ...office import Office
from ..access import membership
from ..access.membership import Membership, Pass
from ..exchange import lives
from ..http import joining
from . import carrier, plan, subjects

CA_FILE = "fleet-ca.pem"


def connect(office: Office, path: str) -> None:
    """Nothing is saved unless the fleet takes a packet from this office to itself. The next round must bring it."""
    given = plan.load(plan.Credential, path, "is no office's credential: give the NAME.json that `fleet add` wrote")
    facts = {"url": given.url, "name": given.name, "secret": given.secret, "made_at": office.now()}
    access = Pass.model_validate({**facts, "state": "connected", "ca_file": given.ca and office.paths.file(CA_FILE)})
    if access.name == HUB:
        raise BadInput(f"{path} has been edited, as no office of a fleet is named {HUB}", "bad-fleet-file")

    def check(found: Membership) -> None:
        joining.refuse_hub(office)
        held = found.working or found.asking
        if held and not (held.is_fleet and held.name == access.name):  # a new secret, or new nodes, may replace the old
            where = f"{held.url} as {held.name}"
            leave = "disconnect" if found.working else "cancel"
            raise Refusal(
                "already-linked", f"this office has a link to {where}: first run `valxos-messenger link {leave}`"
            )

    def edit(found: Membership) -> Membership:
        check(found)
        if given.ca:
            files.write_whole(office.paths.file(CA_FILE), given.ca + "\n", durable=True)
        return Membership(access=access)

    check(membership.read(office.paths))
    try:
        with closing(carrier.reach(access, given.ca)) as cluster:
            cluster.store(subjects.mail(access.name, access.name), b"Is this office reached?")
    except Refusal as refusal:
        refusal.args = (f"{refusal}. Nothing was saved, so connect again afterwards",)
        raise
    membership.change(office, edit)
    lives.reclaim(office)
