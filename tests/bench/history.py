"""Offices with a past, written through the store and cached. Every letter in them is acknowledged."""

import functools
import hashlib
import inspect
import itertools
import os
import random
import re
import sqlite3
import sys
import tempfile
import uuid
from contextlib import closing
from pydoc_data.topics import topics

from valxos.host.paths import Paths
from valxos.model.delivery import Delivery
from valxos.model.letter import Event, Letter
from valxos.model.peer import Chair, Peer, Process, Session
from valxos.office.office import wall_clock
from valxos.store import events, letters, peers, pending, search
from valxos.store.database import Database

from .wheel import CACHE

NAMES = ("api", "web", *(f"worker-{number}" for number in range(198)))  # the first write the most
OPERATOR = "op"
FIRST_TICKET = 4000  # each thread names its own ticket, so this is in the oldest letter and few others
LETTERS_A_SESSION, LETTERS_A_TRANSACTION, MILLISECONDS_APART = 200, 20_000, 30_000


def cached(size):
    """The file of an office that holds this many letters, in today's schema."""
    recipe = "".join(map(inspect.getsource, (Past, body, letters.add, inspect.getmodule(search.index), events.add)))
    path = CACHE / f"office-{size}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}.db"
    with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as folder:
        with closing(Database(Paths(root=folder))) as db:
            if path.exists() and _updated(path, _schema(db.rows)):
                return path
            for stale in CACHE.glob(f"office-{size}-*"):
                stale.unlink()
            Past(db, size).write()
        os.rename(db.path, path)
    return path


def body(chance, ticket=FIRST_TICKET):
    """Technical prose, with the rare words of real mail: a ticket and a commit."""
    prose = " ".join(chance.choices(_sentences(), k=chance.choice((1, 1, 1, 2, 2, 3, 6))))
    return f"{prose}\nSee ticket {ticket}, commit {chance.getrandbits(28):07x}."


class Past:
    def __init__(self, db, size):
        self.db, self.size, self.chance = db, size, random.Random(size)
        self.now = wall_clock() - (size + 1) * MILLISECONDS_APART
        self.names = (*NAMES, OPERATOR)
        self.weights = list(itertools.accumulate([*(1 / rank for rank in range(1, len(NAMES) + 1)), 0.1]))
        self.sessions, self.tickets, self.last = {}, itertools.count(FIRST_TICKET), None

    def write(self):
        self.db.run("PRAGMA cache_size = -500000")
        for done in range(0, self.size, LETTERS_A_TRANSACTION):
            if done:
                print(f"Writing an office (needed once): {done:,} of {self.size:,} letters", file=sys.stderr)
            self.db.begin()
            for _ in range(min(LETTERS_A_TRANSACTION, self.size - done)):
                self.now += MILLISECONDS_APART
                self.letter()
            self.db.commit()

    def letter(self):
        question, letter_id = self.last if self.chance.random() < 0.5 else None, f"msg-{self.uuid()}"
        if question:
            names = question.address, question.sender.partition("#")[0]
        else:
            names, self.ticket = self.chance.choices(self.names, cum_weights=self.weights, k=2), next(self.tickets)
        (sender, reader), text = map(self.peer, names), body(self.chance, self.ticket)
        letter = Letter(
            id=letter_id,
            sender=sender.id,
            recipient=reader.lineage,
            address=reader.lineage,
            thread=question.thread if question else letter_id,
            reply_to=question and question.id,
            subject=question.subject if question else " ".join(text.split()[:6]),
            type="response" if question else "task" if self.chance.random() < 0.2 else "message",
            priority="high" if self.chance.random() < 0.02 else "normal",
            body=text,
            created_at=self.now,
            delivered_at=self.now + 200,
            acked_at=self.now + 9000,
        )
        self.last = letter = letters.add(self.db, letter)
        for kind, actor, at in (("posted", sender, 0), ("shown", reader, 200), ("acknowledged", reader, 9000)):
            events.add(self.db, Event(at=self.now + at, kind=kind, actor=actor.id, letter=letter.seq, detail={}))
        if reader.is_chair:
            pending.save(self.db, reader, [(letter, Delivery(state="seen", told_at=letter.delivered_at))])

    def peer(self, name):
        """Sessions come and go, so ended chairs pile up with the letters."""
        peer, left = self.sessions.get(name, (None, 0))
        if peer is None or (peer.is_chair and not left):
            peer, left = Peer(id=name, lineage=name, registered_at=self.now, last_seen=self.now), LETTERS_A_SESSION
            peer = peers.add(self.db, peer) if name == OPERATOR else self.ended_chair(peer)
        self.sessions[name] = peer, left - 1
        return peer

    def ended_chair(self, peer):
        session = self.uuid()
        process = Process(pid=self.chance.randrange(2, 2**22), started="1", boot="an earlier boot")
        who = peer.replace(id=f"{peer.lineage}#{session}", status="dead", ended_at=self.now)
        chair = peers.add(
            self.db, Chair(**vars(who), session=Session(harness="claude", process=process, session_id=session))
        )
        peers.add_handle(self.db, chair, session)
        return chair

    def uuid(self):
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))


@functools.cache
def _sentences():
    """Python's own manual, which every installation has."""
    found = re.findall(r"(?<=\. )[A-Z][^.*=>|]{40,200}\.(?= )", " ".join(" ".join(topics.values()).split()))
    return sorted(set(found))


def _schema(rows):
    sql = "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"
    return [(row["type"], row["name"], row["sql"]) for row in rows(sql)]


def _updated(path, wanted):
    """Indexes and new tables take seconds to put right. False if a table has changed: that needs a new past."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.row_factory = sqlite3.Row
        found = _schema(connection.execute)
        stale = [(kind, name) for kind, name, sql in found if (kind, name, sql) not in wanted]
        if any(kind == "table" for kind, _ in stale):
            return False
        for kind, name in stale:
            connection.execute(f"DROP {kind} {name}")
        for entry in wanted:
            if entry not in _schema(connection.execute):  # a virtual table brings others with it
                connection.execute(entry[2])
    return True
