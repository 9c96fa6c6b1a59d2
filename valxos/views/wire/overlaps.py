"""Overlaps and reservations."""

from collections.abc import Sequence

from ...model.overlap import Caution, Overlap, Reservation, Survey
from ...model.record import Json
from ..text import iso

MOST_FOR_A_PEER = 10


def survey(found: Survey) -> Json:
    return {
        "overlaps": list(map(overlap, found.overlaps)),
        "reservations": list(map(reservation, found.reservations)),
        **({"unchecked": list(map(list, found.unchecked))} if found.unchecked else {}),
        **({"off": True} if found.off else {}),
    }


def overlap(each: Overlap) -> Json:
    return {**vars(each), "who": list(each.who), "worktrees": list(each.worktrees)}


def conflicts(of_one_peer: Sequence[Caution]) -> list[Json]:
    first = of_one_peer[:MOST_FOR_A_PEER]
    return [{"path": each.path, "kind": each.kind, "who": [each.who], "lines": each.lines} for each in first]


def reservation(each: Reservation) -> Json:
    return {"path": each.pattern, "who": each.holder, "note": each.note, "until": iso(each.until), "task_id": each.task}


def reserved(made: Sequence[Reservation], met: Sequence[Reservation]) -> Json:
    return {"reserved": list(map(reservation, made)), "reserved_by_others": list(map(reservation, met))}


def unreserved(ended: Sequence[Reservation]) -> Json:
    return {"unreserved": [each.pattern for each in ended]}
