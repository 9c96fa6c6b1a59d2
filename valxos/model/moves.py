"""What the commands that move mail about have to report: the two migrations, backup and restore."""

from .letter import Letter
from .peer import Peer
from .record import Record


class Remark(Record):
    path: str
    reason: str


class V1Import(Record):
    root: str
    applied: bool
    files: int  # those that should each have held a letter
    letters: int  # those that did
    finished: int
    new: int  # of the letters, those that this run stored
    sample: tuple[Letter, ...]
    cards: tuple[Peer, ...]
    skipped: tuple[Remark, ...]
    warnings: tuple[Remark, ...]


class Relocation(Record):
    source: str
    target: str
    aside: str | None  # where whatever was at the target goes
    files: int
    size: int
    ignored: tuple[str, ...]
    outward_links: dict[str, str]  # each with what it points to
    databases: tuple[str, ...]
    through_sqlite: bool  # some database had side files, so a plain copy would not do
    lacks_operator: bool
    marker: str | None = None  # set once it is done
    side_files_made: tuple[str, ...] = ()


class Copy(Record):
    """A backup that was made or restored."""

    path: str
    office: str
    letters: int
    waiting: int
    size: int
    aside: str | None = None  # where the replaced database went
