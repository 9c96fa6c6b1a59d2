"""A session that waits for its user."""

from .record import Record

PERMISSION, QUESTION = "permission", "question"


class Dialog(Record):
    """What a session waits at. While it has one open, its chair is blocked."""

    kind: str  # PERMISSION or QUESTION
    tool: str | None = None  # the one that wants permission
    since: int = 0
    transcript: str | None = None  # the session's log, which may be the only sign that the dialog has closed
