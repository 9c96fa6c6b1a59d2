"""`watch` in a pipe: one object for each thing that happens."""

from collections.abc import Iterator

from ...model.operator_view import Board, Happening, Need
from ...model.record import Json
from ...model.reports import Colleague
from .. import cautions, reasons
from ..text import iso
from . import overlaps, people


def happening(happening: Happening) -> Json:
    event, letter = happening.event, happening.letter
    line: Json = {"event": event.kind, "at": iso(event.at), "by": event.actor, "text": reasons.news(event)}
    if event.detail:
        line["detail"] = event.detail
    if letter:
        line["letter"] = {"msg_id": letter.id, "from": letter.sender, "to": letter.recipient, "subject": letter.subject}
        if event.kind == "posted":
            line["letter"].update(priority=letter.priority, type=letter.type, body=letter.body)
    return line


def changes(old: Board, new: Board) -> Iterator[Json]:
    at = iso(new.now)
    before, after = ({each.peer.id: _state(each) for each in board.chairs} for board in (old, new))
    for peer_id, state in (before | after).items():
        if peer_id not in after:
            yield {"event": "state", "at": at, **state, "state": "ended", "blocked": None, "text": "ended"}
        elif state != before.get(peer_id):
            yield {"event": "state", "at": at, **state}
    known, present = ({need.key for need in board.needs} for board in (old, new))
    yield from ({"event": "need", "at": at, **_need(need, new.now)} for need in new.needs if need.key not in known)
    yield from (
        {"event": "need-met", "at": at, **_need(need, new.now)} for need in old.needs if need.key not in present
    )


def _state(colleague: Colleague) -> Json:
    peer, reach = colleague.peer, colleague.reach
    text = f"blocked at {reasons.dialog(reach.blocked)}" if reach.blocked else reach.state
    return {
        "name": peer.lineage,
        "address": peer.short_id,
        "state": reach.state,
        "blocked": people.blocked(reach.blocked),
        **({"overlaps": overlaps.conflicts(colleague.conflicts)} if colleague.conflicts else {}),
        "text": f"{text}, {cautions.summary(colleague.conflicts)}" if colleague.conflicts else text,
    }


def _need(need: Need, now: int) -> Json:
    text = f"{reasons.waited(need, now)}: {reasons.advice(need)}"
    return {"kind": need.event, "key": need.key, "name": need.name, "since": iso(need.since), "text": text}
