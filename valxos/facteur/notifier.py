"""The notifier: a short-lived process, one to an office, that whoever sees something untold starts.

So a command that hangs delays nobody. It marks before it runs the command: a crash can lose a notification, and
never repeats one.
"""

import subprocess
import threading
import time
from collections.abc import Sequence

from ..host import failures, notifying, paths, singleton
from ..host.settings import Settings
from ..model.errors import Refusal
from ..model.operator_view import Need, Untold
from ..office import Office
from ..office.operator import needs, untold
from ..upkeep import programs
from ..views import notifications

LOCK = "notifier"


def ensure(office: Office, known: Sequence[Need] = ()) -> None:
    """Start one if a letter or one of these needs is untold. One that is running will find them by itself."""
    if not office.settings.notifier or untold.find(office.roster(), known).is_empty:
        return
    if not singleton.is_held(office.paths, LOCK):
        process = subprocess.Popen(
            [*programs.python(), "-m", __name__],
            env={**office.settings.env, paths.OFFICE_VARIABLES[0]: office.paths.root},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()  # or it would stay as a zombie


def one_round(office: Office) -> bool:
    """Under the lock. False if there was nothing to tell."""
    if (found := _untold(office)).is_empty:
        return False
    with office.write() as write:
        untold.mark_told(write, found)
    for each in notifications.folded(found, office.now(), with_bodies=office.settings.notifies_bodies):
        notifying.deliver(office.settings, each)
    return True


def _untold(office: Office) -> Untold:
    roster = office.roster()
    return untold.find(roster, needs.needs(roster)) if office.settings.notifier else Untold()


def _main() -> None:
    settings = Settings()
    try:
        with Office(settings) as office:
            while not _untold(office).is_empty:  # asked after the lock is let go too, as that kept others away
                with singleton.sole(office.paths, LOCK):
                    while one_round(office):
                        time.sleep(office.rules.notify_pause / 1000)  # what comes meanwhile is folded
    except Exception as error:
        if not (isinstance(error, Refusal) and error.code == "already-running"):
            failures.record(settings.paths, LOCK, error)


if __name__ == "__main__":
    _main()
