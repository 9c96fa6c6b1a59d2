"""The crash campaign: `.venv/bin/python -m tests.proof.campaign [LETTERS [KILLS]]`.

Sixteen writers, eight readers, an asker of tasks, three takers, two couriers and the web door share one
office, and are killed with -9 at random. Each worker logs what the office has confirmed to it, and starts
again from there. Three times the office is removed and restored under them. In the end the office must
agree with the logs. Then `linked.py` kills and restores two linked offices.
"""

import http.client
import itertools
import json
import math
import multiprocessing
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tests import support
from tests.proof import linked
from tests.support import acts, tasks
from tests.support.acts import ack, caller, send
from valxos.client.tasks import listing
from valxos.facteur.daemon import Facteur
from valxos.facteur.journal import Journal
from valxos.host.settings import Settings
from valxos.model.errors import Problem, Refusal
from valxos.model.turn import Shown
from valxos.office import Office
from valxos.store import snapshots
from valxos.upkeep import backups

WRITERS, RESTORES = 16, 3
CHAIRS, CARDS = ("c0", "c1", "c2", "c3"), ("k0", "k1", "k2", "k3")
READERS = CHAIRS + CARDS
TAKERS, LETTERS_PER_TASK, LEASE_SECONDS = ("t0", "t1", "t2"), 30, 5
MAIL = "sender != 'facteur' AND thread NOT LIKE 'task-%'"
TOKEN = "t" * 64
FORK = multiprocessing.get_context("fork")  # so that a killed worker is back in milliseconds
GONE_UNTIL = FORK.RawValue("d", 0)  # a call that began before this may fail, and no other


class Log:
    """One line for each confirmation. A write to the page cache survives its writer's death."""

    def __init__(self, name):
        self.path = Path.home() / f"{name}.log"
        self.path.touch()

    def add(self, *lines):
        with open(self.path, "ab", buffering=0) as file:
            file.write("".join(f"\n{line};" for line in lines).encode())

    def lines(self):
        return [line[:-1] for line in self.path.read_text().split("\n") if line.endswith(";")]


def letters_of(writer, total):
    """Its keys and their readers, from the first that has not been confirmed."""
    for number in range(len(Log(f"sent-{writer}").lines()), len(range(writer, total, WRITERS))):
        yield f"w{writer}-{number}", READERS[(writer + number) % len(READERS)]


def insisting(call, *arguments, **options):
    """Call again for as long as the office's removal explains the failure."""
    while True:
        started = time.monotonic()
        try:
            return call(*arguments, **options)
        except Problem:
            if started > GONE_UNTIL.value:
                raise
            time.sleep(0.05)


def opened():
    return insisting(Office, Settings(), create="never")


def write(writer, total):
    office, log = opened(), Log(f"sent-{writer}")
    for key, to in letters_of(writer, total):
        log.add(insisting(send, office, f"w{writer}", to, f"the body of {key}", key=key).id)


def write_through_the_door(writer, total):
    headers, log = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}, Log(f"sent-{writer}")

    def post(key, to):
        while True:
            try:
                door = http.client.HTTPConnection("127.0.0.1", note_of_the_door()["port"], timeout=60)
                door.request(
                    "POST", "/api/poster", json.dumps({"a": to, "corps": f"the body of {key}", "msg_id": key}), headers
                )
                answer = door.getresponse()
                result = json.loads(answer.read())
                break
            except (OSError, ValueError, http.client.HTTPException):  # the door was killed: retry under the same key
                time.sleep(0.05)
        if answer.status != 200:
            raise Problem(result["refus"], result["motif"])
        return result["msg_id"]

    for key, to in letters_of(writer, total):
        log.add(insisting(post, key, to))


def note_of_the_door():
    return json.loads((Path.home() / ".valxos-messenger/run/web.json").read_text())


def read(who):
    office, log = opened(), Log(f"acked-{who.name}")

    def take_mail():
        if found := tuple(item.letter for item in acts.collect(office, who, 50).letters):
            acts.mark_shown(office, who, Shown(whole=found), "inbox")
            log.add(*(f"{letter.id} {letter.acked_at}" for letter in ack(office, who, *found)))

    while True:
        insisting(take_mail)
        time.sleep(0.1)


def ask(total):
    """Every fifth task needs the one before it. They are spread over the run, and any that gets stuck is retried."""
    office, log = opened(), Log("asked-all")
    while True:
        number = len(log.lines())
        if number < total // LETTERS_PER_TASK and number * LETTERS_PER_TASK <= len(confirmed("sent")):
            after = (f"job-{number - 1}",) if number % 5 == 4 else ()
            log.add(insisting(tasks.add, office, body=f"job-{number}", key=f"job-{number}", after=after))
            continue
        for task in insisting(lost_holders, office):
            insisting(retry, office, task)
        time.sleep(0.2)


def lost_holders(office):
    return [each.task.id for each in listing(acts.clerk(office), "stuck") if each.why == "lost-holders"]


def retry(office, task):
    if tasks.show(office, task).task.state == "stuck":
        tasks.retry(office, "lead", task)


def take(name):
    office, log = opened(), Log(f"done-{name}")

    def finish(taken):
        try:
            tasks.end(office, name, taken.handout, body=f"by {taken.handout}")
        except Refusal as refusal:
            if refusal.code != "former-holder":  # a lease can run out on a busy machine
                raise
        else:
            log.add(taken.handout)

    while True:
        taken = insisting(tasks.take, office, name, lease=LEASE_SECONDS)
        time.sleep(0.2)  # so that a kill often finds it holding one
        if taken:
            insisting(finish, taken)


def carry():
    def note(entry):
        # A journal does not say when the failed look began.
        if entry["event"] == "failure" and time.monotonic() > GONE_UNTIL.value + 20:
            Log("errors").add(entry["error"])

    Facteur(opened(), Journal(note)).run()


def serve_the_door():
    with open(Path.home() / "door.log", "a") as log:
        os.dup2(log.fileno(), 1), os.dup2(log.fileno(), 2)
    settings = {"VALXOS_WEB_OPERATEUR": "op", "VALXOS_WEB_JETON": TOKEN, "VALXOS_WEB_PORT": "0"}
    os.execve(support.BIN / "valxos-web", ["valxos-web"], {**os.environ, **settings})


class Worker:
    def __init__(self, job, *arguments):
        self.job, self.arguments, self.process = job, arguments, None

    def start(self):
        self.process = FORK.Process(target=self._work)
        self.process.start()

    def kill(self):
        """True if it was at work."""
        self.process.kill()
        self.process.join()
        if self.process.exitcode > 0:
            Log("errors").add(f"{self.job.__name__} exited with {self.process.exitcode}")
        return self.process.exitcode < 0

    def _work(self):
        try:
            self.job(*self.arguments)
        except Exception as error:
            Log("errors").add(f"{self.job.__name__}: {error!r}")
            os._exit(1)


def remove_and_restore(door):
    """The backup is made of the folder once it has been moved away, so it lacks only what must not be confirmed."""

    def door_is_open():  # one that is only starting would make a new office
        with suppress(OSError, ValueError):
            return note_of_the_door()["pid"] == door.process.pid

    def restored():
        with suppress(Refusal):  # a worker was caught opening the old file, and is about to let go
            return backups.restore(Settings(), backup, lambda *_: None)

    support.wait_until(door_is_open, "the door")
    removed, backup = Path.home() / "removed", str(Path.home() / "backup.db")
    GONE_UNTIL.value = math.inf
    (Path.home() / ".valxos-messenger").rename(removed)
    snapshots.copy(str(removed / "office.db"), backup, lambda *_: None, wal=False)
    shutil.rmtree(removed)
    support.wait_until(restored, "the restore")
    GONE_UNTIL.value = time.monotonic()
    os.remove(backup)


def campaign(total, kills, seed=1):
    """Run it in the present HOME. Gives the findings, each a count."""
    chance, sessions = random.Random(seed), [support.Session(name) for name in CHAIRS]
    writers = [Worker(write if number else write_through_the_door, number, total) for number in range(WRITERS)]
    readers = [Worker(read, who) for who in (*(each.seat() for each in sessions), *map(caller, CARDS))]
    crew = [Worker(ask, total), *(Worker(take, name) for name in TAKERS)]
    workers, done = [*writers, *readers, *crew, Worker(carry), Worker(carry), Worker(serve_the_door)], Counter()
    restores = 0
    try:
        for worker in workers:
            worker.start()
        while any(each.process.is_alive() for each in writers) or done.total() < kills:
            time.sleep(chance.uniform(0, 0.02))
            if Log("errors").lines():
                break
            if restores < RESTORES and len(confirmed("sent")) > total * restores / (RESTORES + 1) + WRITERS:
                remove_and_restore(workers[-1])
                restores += 1
            if done.total() < min(kills, 1.1 * kills * len(confirmed("sent")) / total):  # spread over the run
                victim = chance.choice([each for each in workers if each.process.is_alive()])
                done[victim.job.__name__] += victim.kill()
                victim.start()
            else:
                time.sleep(0.1)
        with Office(Settings()) as office:
            support.wait_until(lambda: not unacknowledged(office) or Log("errors").lines(), "the readers", 600)
            support.wait_until(lambda: not unfinished(office, total) or Log("errors").lines(), "the takers", 600)
    finally:
        for worker in workers:
            worker.kill()
        for session in sessions:
            session.kill()
    return {
        "restores": restores,
        "kills": done.total(),
        **{f"kills of {job}": number for job, number in sorted(done.items())},
        **audit(total),
        **audit_tasks(total),
    }


def unacknowledged(office):
    return office.db.value(f"SELECT count(*) FROM letters WHERE acked_at IS NULL AND {MAIL}")


def unfinished(office, total):
    return total // LETTERS_PER_TASK - office.db.value("SELECT count(*) FROM tasks WHERE state = 'done'")


def confirmed(kind):
    return [line for path in Path.home().glob(f"{kind}-*.log") for line in Log(path.stem).lines()]


def audit(total):
    with Office(Settings()) as office, office.write():
        rows = office.db.rows(f"SELECT id, body, acked_at FROM letters WHERE {MAIL}")
        office.db.run("INSERT INTO letter_words (letter_words) VALUES ('integrity-check')")
        sound = office.db.value("PRAGMA integrity_check") == "ok" and not office.db.rows("PRAGMA foreign_key_check")
        rings = office.db.value("SELECT count(*) FROM rings")
    bodies, acks = {row["id"]: row["body"] for row in rows}, {f"{row['id']} {row['acked_at']}" for row in rows}
    for error in Log("errors").lines():
        print(error, file=sys.stderr)
    return {
        "letters": len(rows),
        "rings": rings,
        "acknowledgements confirmed": len(confirmed("acked")),
        "FAULT: sends never confirmed": total - len(confirmed("sent")),
        "FAULT: confirmed sends lost": sum(bodies.get(key) != f"the body of {key}" for key in confirmed("sent")),
        "FAULT: confirmed acknowledgements lost": len(set(confirmed("acked")) - acks),
        "FAULT: twins": len(rows) - len(set(bodies.values())),
        "FAULT: errors shown to a caller": len(Log("errors").lines()),
        "FAULT: damage": int(not sound),
    }


def audit_tasks(total):
    with Office(Settings()) as office:
        found, left = listing(acts.clerk(office), limit=total, whole=True), unfinished(office, total)
    results = {each.task.id: each.result.body for each in found if each.result}
    successive = [pair for each in found for pair in itertools.pairwise(each.attempts)]
    return {
        "tasks": len(found),
        "tasks that went on to another holder": sum(len(each.attempts) > 1 for each in found),
        "FAULT: tasks never done": left,
        "FAULT: confirmed tasks lost": len(set(confirmed("asked")) - {each.task.id for each in found}),
        "FAULT: confirmed results lost": sum(results.get(x.partition(".")[0]) != f"by {x}" for x in confirmed("done")),
        "FAULT: twin tasks": len(found) - len({each.body for each in found}),
        "FAULT: two owners": sum(
            first.ending != "lapsed" or first.ended_at > then.started_at for first, then in successive
        ),
    }


def main(total="100000", kills="1000"):
    with tempfile.TemporaryDirectory(prefix="vx-") as home:
        os.environ.clear()
        os.environ.update(HOME=home, TMPDIR=home, PATH=f"{support.BIN}:/usr/bin:/bin", LANG="C.UTF-8")
        tempfile.tempdir = home
        findings = campaign(int(total), int(kills)) | linked.campaign(rounds=max(8, int(kills) // 12))
    print("\n".join(f"{number:>9,}  {what}" for what, number in findings.items()))
    sys.exit(any(number for what, number in findings.items() if what.startswith("FAULT")))


if __name__ == "__main__":
    main(*sys.argv[1:])
