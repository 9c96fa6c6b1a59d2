"""Tasks: work that has one owner, outlives that owner, and ends in a result. It travels as ordinary letters."""

from ...store import task_marks
from ..office import Office


def keep_up(office: Office, patience: float | None = None) -> None:
    """Run the round of tasks. An office that has none pays one query, and loads nothing more."""
    if task_marks.in_use(office.db):
        from . import rounds

        rounds.run(office, patience)
