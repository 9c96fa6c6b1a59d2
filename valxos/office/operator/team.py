"""The team as the operator runs it: what each session is at, and the board of tasks."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...model.peer import Chair
from ...model.task import Report, State, Task
from ...model.team import Teammate
from ...store import deeds, tasks
from ..roster import Roster
from ..tasks import reports
from .peers import colleagues


def teammates(roster: Roster) -> list[Teammate]:
    found, held = colleagues(roster), defaultdict(list)
    for attempt in tasks.under_way(roster.db):
        if attempt.task:
            held[attempt.chair or attempt.holder].append(_titled(roster, tasks.by_seq(roster.db, attempt.task)))
    namesakes = Counter(each.peer.lineage for each in found if each.peer.is_chair)
    team = []
    for each in found:
        peer = each.peer
        teammate = Teammate(colleague=each, tasks=tuple(held[peer.key if peer.is_chair else peer.id]))
        if isinstance(peer, Chair) and namesakes[peer.lineage] > 1:  # or only their ids would tell them apart
            teammate = teammate.replace(last_deed=deeds.latest(roster.db, peer))
        team.append(teammate)
    return team


def task_board(roster: Roster, limit: int) -> Iterator[tuple[State, int, Iterator[Report]]]:
    """Each state, how many tasks are in it, and the newest of them. A report is read only when it is asked for."""
    for state in State:
        newest = tasks.latest(roster.db, [state], None, limit)
        number = len(newest) if len(newest) < limit else tasks.count(roster.db, state)
        yield state, number, (reports.whole(roster, task) for task in newest)


def stuck_tasks(roster: Roster) -> list[Report]:
    return [each.replace(task=_titled(roster, each.task)) for each in reports.in_need(roster)]


def _titled(roster: Roster, task: Task) -> Task:
    """Where its body is not shown, a task with no subject goes by its first words."""
    return task if task.subject else task.replace(subject=" ".join(tasks.opening(roster.db, task).split()))
