"""A fleet, as its administrator sees it."""

from ...model.link import FleetStatus
from ...model.record import Json


def status(fleet: FleetStatus) -> Json:
    return {
        "ok": fleet.is_well,
        "nodes": [{"name": f"node-{number}", **vars(node)} for number, node in enumerate(fleet.nodes, 1)],
        "leader": fleet.leader,
        "offices": list(map(vars, fleet.offices)),
        "bytes": fleet.used,
        "max_bytes": fleet.capacity,
        "trouble": fleet.trouble,
    }
