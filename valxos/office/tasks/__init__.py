"""Tasks: work that has one owner, outlives that owner, and ends in a result. It travels as ordinary letters."""

from ...store import task_marks
from ..office import Office


def keep_up(office: Office, patience: float | None = None) -> bool:
    """Run the round of tasks, and say whether it was in vain. An office that has none pays one query."""
    if not task_marks.in_use(office.db):
        return False
    from . import rounds

    return not rounds.run(office, patience)
