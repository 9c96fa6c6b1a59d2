"""Who is here, lineages, old names and tables."""

from collections.abc import Sequence

from ...model.peer import Caller, Chair, Peer, Table
from ...model.reports import Colleague, Lineage, PlainSession, Reaping, Redirection
from ...model.routing import Route
from .. import cautions, reasons
from ..text import clipped, count, local_time
from .style import Cell, Style

STATE_LOOKS = {"idle": "green", "busy": "yellow", "interrupted": "yellow", "blocked": "red"}


def whoami(caller: Caller, office: str, style: Style) -> str:
    chair = caller.chair
    rows: list[list[Cell]] = [[("dim", "name"), ("bold", caller.name)], [("dim", "named by"), caller.origin]]
    rows.append([("dim", "chair"), chair.short_id if chair else "none: this is outside any agent session"])
    if chair and chair.titled_address:
        rows.append([("dim", "also"), chair.titled_address])
    return style.table((), [*rows, [("dim", "office"), office]])


def operators_mail(name: str, number: int, style: Style) -> str:
    return style("yellow", f"{count(number, 'letter')} for the operator: VALXOS_SELF={name} valxos-inbox")


def directory(colleagues: Sequence[Colleague], redirections: Sequence[Redirection], style: Style) -> str:
    if not colleagues:
        return (
            "Nobody is here yet. A session appears when it starts, and any other name when it first sends or reads.\n"
            "For sessions that were started before the install: valxos-peers --plain"
        )
    headings = ("ADDRESS", "STATE", "WAKE", "UNREAD", "PROJECT", "BRANCH", "MODEL", "ABOUT")
    hindered = (each for each in colleagues if each.reach.obstacle and _is_session(each) and each.peer.in_service)
    notes = [style("yellow", words) for words in dict.fromkeys(map(reasons.of_colleague, hindered))]
    for each in colleagues:
        if dialog := each.reach.blocked:
            since = local_time(dialog.since)
            notes.append(style("red", f"{each.peer.short_id} has been at {reasons.dialog(dialog)} since {since}."))
        if each.conflicts:
            notes.append(style("yellow", f"{each.peer.short_id} {cautions.summary(each.conflicts)}."))
    if any(each.peer.designated for each in colleagues):
        notes.append(style("dim", "* designated to receive its lineage's mail"))
    notes += [style("dim", _redirection(each)) for each in redirections]
    table = style.table(headings, list(map(_colleague, colleagues)), loose_from=4)
    return "\n".join([table, "", *notes]) if notes else table


def plain_sessions(sessions: Sequence[PlainSession], style: Style) -> str:
    rows: list[list[Cell]] = [
        [
            ("bold", each.address),
            (STATE_LOOKS.get(each.presence.state, "dim"), each.presence.state),
            ("green", "yes") if each.presence.way else ("yellow", "no socket"),
            each.session.title or "",
            each.session.folder or "",
        ]
        for each in sessions
    ]
    headings = ("ADDRESS", "STATE", "REACHABLE", "NAME", "FOLDER")
    return style.table(headings, rows) if rows else "No Claude Code session is running without the plugin."


def lineages(lineages: Sequence[Lineage], style: Style) -> str:
    rows: list[list[Cell]] = [[("bold", each.name), str(len(each.chairs)), _goes_to(each.route)] for each in lineages]
    return style.table(("LINEAGE", "CHAIRS", "MAIL GOES TO"), rows) if rows else "No session is in service."


def chairs(lineage: Lineage, every_chair: Sequence[Chair], old_names: Sequence[str], style: Style) -> str:
    rows: list[list[Cell]] = [
        [_address(chair), chair.status, chair.session.title or "", local_time(chair.last_seen), chair.folder or ""]
        for chair in every_chair
    ]
    lines = [style.table(("CHAIR", "STATUS", "SESSION", "LAST SEEN", "FOLDER"), rows), ""] if rows else []
    lines.append(f"Mail for {style('bold', lineage.name)} goes to {style(*_goes_to(lineage.route))}.")
    if old_names:
        lines.append(f"Old names: {', '.join(old_names)}")
    return "\n".join(lines)


def redirections(redirections: Sequence[Redirection], style: Style) -> str:
    return "\n".join(style("", _redirection(each)) for each in redirections) or "No name is forwarded."


def reaping(reaping: Reaping, style: Style) -> str:
    lines = [f"Retired {style('bold', chair.short_id)}: its process has ended." for chair, _ in reaping.reaped]
    lines += [
        f"Kept {style('bold', chair.short_id)}: its process cannot be seen from here." for chair in reaping.undecided
    ]
    return "\n".join(lines) or "Every chair in service is alive."


def tables(tables: Sequence[Table], style: Style) -> str:
    rows: list[list[Cell]] = [
        [("bold", f"table:{each.name}"), ", ".join(each.members) or "(nobody)"] for each in tables
    ]
    return style.table((), rows) if rows else "There are no tables. Make one: valxos-messenger table create NAME a,b"


def _is_session(colleague: Colleague) -> bool:
    return colleague.reach.state != "card" if colleague.office else colleague.peer.is_chair


def _colleague(colleague: Colleague) -> list[Cell]:
    peer, reach = colleague.peer, colleague.reach
    title = peer.session.title if isinstance(peer, Chair) else None
    state = peer.status if not peer.in_service else reach.state if _is_session(colleague) else "card"
    state = "blocked" if reach.blocked else state
    wake: Cell = ("green", reach.way) if reach.way else ("yellow", "no") if _is_session(colleague) else ("dim", "polls")
    unread = (
        ("red", f"{colleague.unread} ({colleague.overdue} overdue)")
        if colleague.overdue
        else ("", str(colleague.unread))
    )
    return [
        _address(peer),
        (STATE_LOOKS.get(state, "dim"), state),
        wake if peer.in_service else "",
        unread,
        clipped(peer.project or "", 24),
        clipped(colleague.branch or "", 24),
        clipped(peer.model or "", 24),
        peer.description or (f"@{title}" if title else ""),
    ]


def _address(peer: Peer) -> Cell:
    return "bold" if peer.in_service else "dim", peer.short_id + (" *" if peer.designated else "")


def _goes_to(route: Route) -> tuple[str, str]:
    if route.holder:
        return "green", route.holder.short_id + (" (designated)" if route.holder.designated else "")
    if route.candidates:
        return "yellow", f"nobody, until one of its {count(len(route.candidates), 'chair')} is designated"
    return "yellow", "nobody, until a session takes the name"


def _redirection(redirection: Redirection) -> str:
    forward = redirection.forward
    kind = "alias" if forward.always else "forward"
    if not (forward.always or redirection.applies):
        kind += f", idle while {forward.old} is here"
    return f"{forward.old} → {forward.new} ({kind}){f': {forward.note}' if forward.note else ''}"
