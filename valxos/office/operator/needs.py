"""The one list of what needs a person. `watch`, the status line, the doctor and the notifier all read it."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.address import box_of, short
from ...model.operator_view import BLOCKED, CONFLICT, Need
from ...model.reasons import Reason
from ...model.reports import Blocker
from ...model.task import remedy
from ...store import overlaps
from ..roster import Roster
from ..routes import blockers
from ..tasks import reports
from . import attention


def needs(roster: Roster) -> list[Need]:
    """The most pressing kind first. A new kind is one more source here."""
    return [*_blocked_chairs(roster), *_stuck_tasks(roster), *_stuck_mail(roster), *_conflicts(roster)]


def _blocked_chairs(roster: Roster) -> Iterator[Need]:
    for chair in roster.chairs():
        if dialog := blockers.dialog_of(roster, chair):
            yield Need(
                event=BLOCKED,
                key=f"blocked-{chair.key}-{dialog.since}",
                name=chair.lineage,
                what=chair.short_id,
                since=dialog.since,
                blocker=Blocker(code=Reason.BLOCKED, name=chair.short_id, blocked=dialog),
            )


def _stuck_tasks(roster: Roster) -> Iterator[Need]:
    for report in reports.in_need(roster):
        task = report.task
        yield Need(
            key=f"{task.id}-{task.changed_at}",
            name=box_of(task.asker),
            what=f"{task.id} for {short(report.owner or task.target)}",
            since=task.changed_at,
            remedy=remedy(report),
            overdue=roster.now - task.changed_at >= roster.rules.overdue_age,
        )


def _stuck_mail(roster: Roster) -> Iterator[Need]:
    for mail in attention.stuck_mail(roster):
        oldest = mail.letters[0]
        amount = f"{'at least ' if mail.at_least else ''}{mail.count:,} letter{'' if mail.count == 1 else 's'}"
        yield Need(
            key=f"mail-{oldest.seq}",
            name=mail.blocker.name,
            what=f"{amount} for {mail.blocker.name}; {oldest.id}",
            since=oldest.created_at,
            blocker=mail.blocker,
            stuck=mail.stuck,
            overdue=mail.overdue > 0,
        )


def _conflicts(roster: Roster) -> Iterator[Need]:
    """One for each pair of sessions. Both have been told, and can often settle it, so it is not called stuck."""
    conflicts = overlaps.conflicts(roster.db)
    chairs = {chair.key: chair for chair in roster.chairs()} if conflicts else {}
    pairs = defaultdict(list)
    for each in conflicts:
        if each.chair in chairs and each.other in chairs and each.chair < each.other:
            pairs[each.chair, each.other].append(each)
    for (one, other), (first, *rest) in pairs.items():
        files = first.path + (f" and {len(rest)} more" if rest else "")
        yield Need(
            event=CONFLICT,
            key=f"conflict-{one}-{other}",
            name=chairs[one].lineage,
            what=f"a conflict of {chairs[one].short_id} with {chairs[other].short_id} in {files}",
            since=min(each.at for each in (first, *rest)),
            remedy="their branches will not merge: tell them whose change stands.",
            stuck=False,
        )
