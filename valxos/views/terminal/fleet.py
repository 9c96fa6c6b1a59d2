"""A fleet, as its administrator sees it."""

from ...model.link import FleetStatus
from .style import Cell, Style

_LOOKS = {"connected": "green", "away": "yellow", "unapplied": "red"}


def status(fleet: FleetStatus, style: Style) -> str:
    nodes: list[list[Cell]] = []
    for number, node in enumerate(fleet.nodes, 1):
        name = f"node-{number}"
        state = ("green", "leads" if name == fleet.leader else "up")
        if node.error:
            state = ("red", "down" if node.error == "fleet-unreachable" else node.error)
        nodes.append([("bold", name), node.url, state, node.version or ""])
    blocks = [style.table(("NODE", "ADDRESS", "STATE", "VERSION"), nodes)]
    if fleet.offices:
        offices: list[list[Cell]] = [
            [("bold", each.name), (_LOOKS[each.state], each.state), f"{each.backlog:,}"] for each in fleet.offices
        ]
        blocks.append(style.table(("OFFICE", "STATE", "PACKETS WAITING"), offices))
    if any(each.state == "unapplied" for each in fleet.offices):
        blocks.append(style("yellow", "The offices have changed: run `valxos-messenger fleet apply`."))
    room = f"Waiting mail takes {fleet.used / 2**20:,.1f} of {fleet.capacity // 2**20:,} MiB."
    return "\n\n".join([*blocks, style("red", fleet.trouble) if fleet.trouble else room])
