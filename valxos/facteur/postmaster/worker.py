"""One poll of the outbox: claim each new entry, send it, and write its result."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from ... import __version__
from ...harnesses import DIRECT
from ...harnesses.base import RingFailure
from ...host import failures, singleton
from ...host.settings import Settings
from ...model.errors import BadInput, Problem, Refusal
from ...model.peer import Session
from ...model.record import Json, Record
from ...office import Office
from ...office.wake import pushes
from ..journal import Journal
from ..loop import Loop
from ..reply_socket import ReplySockets
from . import relay
from .folder import Folder

if TYPE_CHECKING:
    from .entry import Entry

LOCK = "postmaster"
POLL_EVERY = 500
ENTRIES_A_POLL = 20
RECEIPT_WAIT = 1_000  # the socket never confirms a delivery, so silence for this long counts as one
STOPPING_SECONDS = 0.2


def is_wanted(settings: Settings) -> bool:
    is_set = bool(settings.get("POSTMASTER"))
    return settings.is_on("POSTMASTER", otherwise=is_set)


class Job(Record):
    id: str
    claimed_ms: int
    entry: Entry | None = None
    route: str | None = None  # the name of its file
    frame_id: str = ""
    sent_at: int = 0


class Postmaster(Loop):
    """One at a time, under a lock: it takes any other run's open claim for abandoned."""

    retry_after = POLL_EVERY

    def __init__(self, office: Office, sockets: ReplySockets, journal: Journal) -> None:
        super().__init__(office, "postmaster")
        self.folder, self._sockets, self._journal = Folder(office.settings), sockets, journal
        self._run = os.urandom(16).hex()
        self._sent: list[Job] = []  # waiting for a report
        self._claims: set[str] = set()  # those that have been looked at, ours included
        sockets.pass_on = partial(relay.pass_on, self.folder, sockets)

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while not self._stopped.is_set():
            # A one-round run may have the lock, and will not keep it.
            with suppress(Refusal), singleton.kept(self.office.paths, LOCK, on_rival=lambda: None):
                super().run(until)
                self._conclude(STOPPING_SECONDS)
                return

    def poll_once(self) -> None:
        try:
            with singleton.sole(self.office.paths, LOCK):
                try:
                    self.look()
                finally:
                    self._conclude(RECEIPT_WAIT / 1000)
        except Refusal as refusal:
            if refusal.code != "already-running":
                raise

    def look(self) -> int:
        self.folder.prepare()
        self._beat()
        self.folder.settle()
        self._close_abandoned()
        self._hear_reports()
        taken, crowded = 0, set[str]()
        fresh = {each for each in self.folder.ids("outbox") - self._claims if not self.folder.has("results", each)}
        for entry_id in self.folder.oldest_first(fresh) if fresh else ():
            if taken == ENTRIES_A_POLL or self._stopped.is_set():
                break
            if not self._must_wait(entry_id, crowded):
                self._beat()
                self._take(entry_id)
                taken += 1
        return self.office.now() + POLL_EVERY

    def _conclude(self, patience: float) -> None:
        """Before exiting: give each entry that was sent its result."""
        deadline = time.monotonic() + patience
        while self._sent and time.monotonic() < deadline:
            time.sleep(0.02)
            self._hear_reports()
        self._hear_reports(at_once=True)

    def report(self, error: Exception) -> None:
        words, now = failures.describe(error), self.office.now()
        self._journal.write("failure", error=words)
        with suppress(OSError):  # the folder is what failed, and the journal has said so
            self.folder.write(self.folder.dated("errors", now), {"at_ms": now, "error": words})

    def _beat(self) -> None:
        beat = {"session_id": "valxos-facteur", "at_ms": self.office.now(), "version": __version__, "run": self._run}
        self.folder.write("heartbeat.json", beat)

    def _close_abandoned(self) -> None:
        claims = self.folder.ids("claimed")
        for entry_id in claims - self._claims:
            if not self.folder.has("results", entry_id):
                claimed_ms = self.folder.read(f"claimed/{entry_id}.json").get("claimed_ms")
                job = Job(id=entry_id, claimed_ms=claimed_ms if isinstance(claimed_ms, int) else self.office.now())
                self._end(job.replace(entry=self._peek(entry_id)), "abandoned", "an earlier run may have sent it")
        self._claims = claims

    def _must_wait(self, entry_id: str, crowded: set[str]) -> bool:
        """An entry that the client would only drop stays unclaimed until there is room, or its deadline."""
        entry = self._peek(entry_id)
        if entry is None or entry.deadline_ms < self.office.now():
            return False
        if entry.session_id in crowded:
            return True
        if not all(pushes.has_room(self.office.roster(), target) for target in self._targets(entry)):
            crowded.add(entry.session_id)
        return entry.session_id in crowded

    def _take(self, entry_id: str) -> None:
        job = Job(id=entry_id, claimed_ms=self.office.now())
        if not self.folder.claim(entry_id, {"id": entry_id, "claimed_ms": job.claimed_ms, "run": self._run}):
            return
        self._claims.add(entry_id)
        if not self.folder.has("outbox", entry_id):
            self._end(job, "withdrawn", "its script removed it")
            return
        try:
            job = job.replace(entry=(entry := self._parse(entry_id)))
            if entry.id != entry_id:
                raise BadInput("id differs from the file name")
            target = self._target(entry) if entry.deadline_ms >= self.office.now() else None
            if target:
                with self.office.write() as write:
                    push = pushes.begin(write, target)
                job = job.replace(frame_id=push.id, route=self._open_route(entry))
        except (Problem, OSError) as error:
            self._end(job, "failed", str(error))
            return
        if target:
            self._send(job, target, entry.text)
        else:
            self._end(job, "expired", "its deadline had passed")

    def _send(self, job: Job, target: Session, text: str) -> None:
        self._sockets.open_for(target)
        try:
            DIRECT.write(self.office.settings, target, text, job.frame_id)
        except RingFailure as failure:
            if str(failure) == "unreachable":
                self._end(self._close_route(job), "failed", "the session's socket does not answer")
            else:
                self._end(job, "abandoned", f"the write failed midway ({failure})")
        else:
            self._sent.append(job.replace(sent_at=self.office.now()))

    def _targets(self, entry: Entry) -> list[Session]:
        """Found in the houses: a path is never connected to just because an entry names it."""
        found = [each for each in DIRECT.sessions(self.office.settings) if each.session_id == entry.session_id]
        return [each for each in found if f"uds:{DIRECT.socket_of(each)}" == entry.socket] or found

    def _target(self, entry: Entry) -> Session:
        found = self._targets(entry)
        if len(found) != 1:
            raise BadInput("that session is open twice" if found else "no live session has that session_id")
        if self.office.settings.wake == "never":
            raise BadInput("VALXOS_WAKE is never, so nothing may start a turn")
        if not DIRECT.fits(entry.text):
            raise BadInput("the text is past the client's limit of about a million bytes")
        return found[0]

    def _open_route(self, entry: Entry) -> str:
        now, keys = self.office.now(), ("socket", "sender", "reply_to_session_id", "session_id")
        name = self.folder.dated("delivered", now)
        self.folder.write(name, {"route": "open", **{key: getattr(entry, key) for key in keys}, "at_ms": now})
        return name

    def _close_route(self, job: Job) -> Job:
        if job.route:
            self.folder.owe(job.route, {**self.folder.read(job.route), "route": "withdrawn"})
        return job

    def _hear_reports(self, *, at_once: bool = False) -> None:
        for job in list(self._sent):
            report = pushes.trouble_with(self.office.roster(), job.frame_id)
            if report or at_once or abs(self.office.now() - job.sent_at) >= RECEIPT_WAIT:
                self._sent.remove(job)
                if report and report != "held":  # a held message may yet be approved, and answered
                    self._close_route(job)
                self._end(job, "failed" if report else "delivered", f"the session {report} it" if report else "")

    def _parse(self, entry_id: str) -> Entry:
        from . import entry  # it loads pydantic, which a Facteur with no outbox does not need

        return entry.parse(self.folder.entry(entry_id))

    def _peek(self, entry_id: str) -> Entry | None:
        try:
            return self._parse(entry_id)
        except BadInput:
            return None

    def _end(self, job: Job, outcome: str, detail: str) -> None:
        result: Json = {"id": job.id, "outcome": outcome, "detail": detail}
        digest = hashlib.sha256((job.entry.text if job.entry else "").encode()).hexdigest()
        times = {"claimed_ms": job.claimed_ms, "finished_ms": self.office.now()}
        self.folder.owe(f"results/{job.id}.json", {**result, "sha256": digest, **times})
        self._journal.write("postmaster", **result)
        with self.office.write() as write:
            sender, target = (job.entry.sender, job.entry.session_id) if job.entry else (None, None)
            write.record("postmaster", sender, None, session_id=target, **result)
