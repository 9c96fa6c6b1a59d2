"""A session as the operator's Team view shows it."""

from .record import Record
from .reports import Colleague
from .task import Task


class Deed(Record):
    verb: str  # "edited" or "wrote"
    what: str
    at: int


class Teammate(Record):
    colleague: Colleague
    tasks: tuple[Task, ...]  # those that it holds
    last_deed: Deed | None = None  # only of a chair that shares its name
