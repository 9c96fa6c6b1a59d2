"""The verbs of the person who runs the office. None marks a letter."""

import time
from collections.abc import Generator, Iterable

from ..facteur import lookout
from ..host import bell, statusline
from ..model.address import OPERATOR
from ..model.operator_view import Board, Focus, Happening
from ..model.peer import Caller
from ..model.reports import Colleague
from ..office.mail import history
from ..office.operator import board, browse, mailbox, needs
from .clerk import Clerk

RECENT_EVENTS = 200
GLANCE_SECONDS = 1.0  # not every write rings the bell
SURVEY_SECONDS = 4.0  # nor does a session that is killed


def operators_mail(clerk: Clerk) -> tuple[str, int] | None:
    """For a plain shell: the operator's name, and how many letters wait for it, if any do."""
    name, caller = clerk.office.settings.operator, clerk.caller
    is_a_person = caller.is_plain_shell or caller.id == OPERATOR  # an easy guess at how to read that mail
    if not (name and is_a_person) or name.lower() == caller.name.lower():
        return None
    number, _ = mailbox.unread(clerk.office, Caller(name=name, origin="the settings"))
    return (name, number) if number else None


def status_line(clerk: Clerk) -> str:
    """From now on, the session's Guichet keeps it ready in files."""
    with clerk.read() as (roster, caller):
        if caller.chair:
            statusline.ask_for(clerk.office.paths, caller.chair)
        shared = lookout.shared_part(clerk.office, needs.needs(roster))
    return f"{lookout.own_part(clerk.office, caller)} {shared}".rstrip()


def overview(clerk: Clerk) -> tuple[Board, list[Happening]]:
    """Only for a door whose output reaches no model."""
    with clerk.look() as roster:
        return board.board(roster, Focus()), board.happenings(roster, Focus(), _lately(clerk))[0]


def watch(clerk: Clerk, focus: Focus, *, recall: bool) -> Generator[tuple[Board, list[Happening]], None, None]:
    """The board, and what has happened since the last was given: at each bell, and otherwise once a second."""
    office = clerk.office
    history.check_oversight(office, clerk.caller)
    with bell.Listener(office.paths, bell.WATCHER, bell.EVERYTHING) as listener:
        after = _lately(clerk) if recall else browse.revision(office)
        rung, survey_at = False, 0.0
        while True:
            office.db.refresh()
            started, latest = time.monotonic(), browse.revision(office)
            after = min(after, latest)  # the office may have been restored from a backup
            with clerk.look() as roster:
                if rung or latest != after or started >= survey_at:
                    seen = board.board(roster, focus)
                    survey_at = started + survey_pause(seen.chairs, rung=rung)
                news, after = board.happenings(roster, focus, after)
            worked = time.monotonic() - started
            yield seen.replace(now=roster.now), news
            if after >= latest:
                time.sleep(min(3 * worked, 0.5))  # under a flood of bells, one look serves many
                rung = listener.wait(GLANCE_SECONDS)


def survey_pause(chairs: Iterable[Colleague], *, rung: bool) -> float:
    """A client may note a dialog just after our hook has rung, and no hook says that it has closed."""
    return 0.0 if rung or any(each.reach.blocked for each in chairs) else SURVEY_SECONDS


def _lately(clerk: Clerk) -> int:
    return browse.revision(clerk.office) - RECENT_EVENTS
