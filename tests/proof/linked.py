"""The crash campaign's second part: a hub and a far office, which are killed, and restored from older backups.

It goes in rounds, so that the same seed makes the same faults. In each, both offices post and read, and then exchange
mail in processes of their own, one of which dies at a chosen statement of SQLite or is lucky. A backup is taken just
after an office has posted, so it holds all its own letters, and lacks what it has received and learned since.
"""

import itertools
import multiprocessing
import os
import random
import signal
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests.support import acts
from valxos.host.settings import Settings
from valxos.link.access import admissions, membership
from valxos.link.http import joining, syncing
from valxos.model.errors import Problem
from valxos.office import Office
from valxos.store.database import Database
from valxos.upkeep import backups
from valxos.web import link

FORK = multiprocessing.get_context("fork")
NAMES = ("hub", "lab")
LETTERS_A_ROUND, ROUNDS_A_RESTORE, EXCHANGES_A_ROUND = 3, 4, 3
STATEMENTS = 200  # about as many as either side runs in a whole exchange


def settings(name):
    return Settings({**os.environ, "VALXOS_MESSENGER_HOME": str(Path.home() / name)})


def doomed(job, statement):
    """Runs a job in a process that gets SIGKILL just before that statement, if it comes to it."""

    def work():
        execute, counter = Database._execute, itertools.count()

        def counted(*arguments):
            if next(counter) == statement:
                os.kill(os.getpid(), signal.SIGKILL)
            return execute(*arguments)

        Database._execute = counted
        job()

    process = FORK.Process(target=work)
    process.start()
    return process


def exchange(victim=None, statement=None):
    """One `link sync`, with a link server on a new port. Gives whether the victim was killed."""
    ours, theirs = FORK.Pipe()

    def serve():
        with Office(settings("hub")) as hub, link.opened(hub, 0) as (port, (run, _)):
            theirs.send(port)
            run()

    def call():
        with Office(settings("lab")) as lab, suppress(*([Problem] if victim == "hub" else [])):
            point_at(lab, f"http://127.0.0.1:{port}")
            syncing.sync(lab)

    server = doomed(serve, statement if victim == "hub" else None)
    theirs.close()
    with suppress(EOFError), ours:  # it may die before it listens
        port = ours.recv()
        caller = doomed(call, statement if victim == "lab" else None)
        caller.join()
        assert caller.exitcode <= 0, "link sync failed"
        killed = caller.exitcode < 0
    server.terminate()
    server.join()
    return server.exitcode == -signal.SIGKILL or killed


def point_at(lab, url):
    def moved(found):
        return found.replace(**{key: held.replace(url=url) for key, held in found if key != "trouble" and held})

    if membership.read(lab.paths).is_active:
        membership.change(lab, moved)
    else:
        joining.connect(lab, url, "lab", None)


def post(name, number):
    """Both offices choose the same ids."""
    (other,) = set(NAMES) - {name}
    with Office(settings(name)) as office:
        for key in (f"k{number}-{each}" for each in range(LETTERS_A_ROUND)):
            acts.send(office, "writer", f"{other}/reader", f"{key} of {name}", key=key)


def read(name, most):
    with Office(settings(name)) as office:
        found = [item.letter for item in acts.collect(office, "reader", most).letters]
        return [letter.body for letter in acts.ack(office, "reader", *found)] if found else []


def campaign(rounds, seed=1):
    """Run it in the present HOME. Gives the findings, each a count."""
    chance, done, seen, backup = random.Random(seed), Counter(), set(), str(Path.home() / "linked.db")
    exchange()
    with Office(settings("hub")) as hub:
        admissions.approve(hub, "op", admissions.pending(hub)[0].request.id)
    exchange()
    for number in range(rounds):
        loser = NAMES[number // ROUNDS_A_RESTORE % 2] if number % ROUNDS_A_RESTORE == ROUNDS_A_RESTORE - 1 else None
        for name in NAMES:
            post(name, number)
        if loser:
            with Office(settings(loser)) as office:
                backups.back_up(office, backup, lambda *_: None, replace=True)
        for _ in range(EXCHANGES_A_ROUND):
            done["kills"] += exchange(chance.choice(NAMES), chance.randrange(STATEMENTS))
            seen.update(read(chance.choice(NAMES), 2))
        if loser:
            exchange()  # so that it has something to lose
            backups.restore(settings(loser), backup, lambda *_: None)
            done["restores"] += 1
    exchange()
    for name in NAMES:
        while bodies := read(name, 200):
            seen.update(bodies)
    exchange()
    return {**{f"linked {what}": count for what, count in done.items()}, **audit(rounds, seen)}


def audit(rounds, seen):
    twins = unacknowledged = 0
    for name in NAMES:
        with Office(settings(name)) as office:
            rows = office.db.rows("SELECT body, acked_at FROM letters WHERE sender != 'facteur'")
        twins += len(rows) - len({row["body"] for row in rows})
        unacknowledged += sum(row["acked_at"] is None for row in rows)
    return {
        "linked letters read": len(seen),
        "FAULT: linked letters never read": len(NAMES) * rounds * LETTERS_A_ROUND - len(seen),
        "FAULT: linked twins": twins,
        "FAULT: linked letters left unacknowledged": unacknowledged,
    }
