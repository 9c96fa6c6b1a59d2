"""Keeping the person informed with no daemon: couriers do it in passing, for status lines and the notifier.

To survey the whole office is dear, so they take turns. The date of `run/next-survey` says when one is next due.
"""

import os
import time
from collections.abc import Sequence

from ..host import failures, statusline
from ..model.errors import BadInput
from ..model.operator_view import Need
from ..model.peer import Caller, Chair
from ..office import Office
from ..office.operator import mailbox, needs
from ..views.terminal import statusline as words

# The pause between two surveys grows with their cost, so that they take a small share of a core.
SHORTEST_PAUSE, LONGEST_PAUSE, SHARE = 1.0, 30.0, 0.005


def run(office: Office) -> None:
    """At each look of a courier, whose mail must go on whatever fails here."""
    try:
        has_lines = statusline.is_in_use(office.paths)
        is_wanted = has_lines or office.settings.notifier
        notify(office, _survey(office, has_lines) if is_wanted and _is_due(office) else ())
    except (OSError, BadInput) as error:
        failures.record(office.paths, "lookout", error)


def notify(office: Office, found: Sequence[Need] = ()) -> None:
    """Have the notifier tell of the operator's new letters, and of these needs."""
    if office.settings.notifier:
        from . import notifier  # it is slow to import

        notifier.ensure(office, found)


def keep_line(office: Office, chair: Chair) -> None:
    """At each look of the chair's own Guichet."""
    if statusline.is_asked_for(office.paths, chair):
        statusline.keep_own(office.paths, chair, own_part(office, Caller.at(chair)))


def own_part(office: Office, caller: Caller) -> str:
    return words.own_part(caller.name, mailbox.unread(office, caller)[0])


def shared_part(office: Office, found: Sequence[Need]) -> str:
    name = office.settings.operator
    return words.shared_part(found, mailbox.unread(office, Caller(name=name, origin="the settings"))[0] if name else 0)


def _is_due(office: Office) -> bool:
    try:
        return not 0 < os.stat(_stamp(office)).st_mtime - time.time() <= LONGEST_PAUSE
    except FileNotFoundError:
        return True


def _survey(office: Office, has_lines: bool) -> list[Need]:
    _put_off(office, SHORTEST_PAUSE)  # at once, as one bell wakes many couriers
    started, roster = time.thread_time(), office.roster()
    found = needs.needs(roster)
    if has_lines:
        statusline.keep_shared(office.paths, shared_part(office, found), roster.chairs())
    _put_off(office, min(LONGEST_PAUSE, max(SHORTEST_PAUSE, (time.thread_time() - started) / SHARE)))
    return found


def _put_off(office: Office, seconds: float) -> None:
    with open(_stamp(office), "ab") as stamp:
        os.utime(stamp.fileno(), (time.time() + seconds,) * 2)


def _stamp(office: Office) -> str:
    return f"{office.paths.folder('run')}/next-survey"
