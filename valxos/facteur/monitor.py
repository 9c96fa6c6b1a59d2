"""The monitor: lines on stdout, for a reader that is woken by them. One per chair, or per name."""

from collections.abc import Callable

from ..harnesses.base import Evidence
from ..host import bell
from ..model.errors import Refusal
from ..model.peer import Caller
from ..model.reasons import Reason
from ..office import Office
from ..office.mail import inbox
from ..office.names import identity
from ..office.routes import blockers
from ..office.wake import rings
from ..office.wake.rings import Courier
from ..store import peers
from ..views.text import as_json
from ..views.wire import mail
from .loop import Loop
from .round import carry

_EVIDENCE = Evidence(door="command", watching=True)
LETTERS_AT_A_TIME = 50
_SILENCING = (Reason.INBOUND_HOLD, Reason.INBOUND_REFUSE, Reason.POLICY_UNKNOWN)
_SESSION_CHECK = 2_000  # a killed session rings no bell


class Monitor(Loop):
    role = ""

    def __init__(self, office: Office, say: Callable[[str], None]) -> None:
        super().__init__(office, "monitor")
        self._say = say
        self._caller: Caller | None = None

    def identify(self) -> Caller:
        return identity.identify(self.office, _EVIDENCE)

    def start_afresh(self) -> None:
        if self._caller:
            caller = self.identify()
            if self._caller.chair and not caller.chair:
                raise Refusal("no-chair", "the office was replaced, and this session has no chair in it yet")
            self._caller = caller

    def take_post(self, caller: Caller) -> None:
        topic = bell.topic_of(caller)
        with self.office.write() as write:  # the lock makes the check and the listening one step
            if any(write.roster.bells.is_listening(role, topic) for role in (bell.MONITOR, bell.PRINTER)):
                raise Refusal("already-running", f"another monitor is already running for {caller.id}")
            self.listen(self.role, topic)
        self._caller = caller

    def look(self) -> int | None:
        if self._caller is None:
            return None
        self.listen(self.role, bell.topic_of(self._caller))
        if self._caller.chair is None:
            return self.serve(self._caller)
        chair = self.office.roster().probed(peers.reread(self.office.db, self._caller.chair))
        if chair.status == "dead" or chair.session.process != self._caller.chair.session.process:
            self.stop()
            return None
        return min(filter(None, (self.serve(Caller.at(chair)), self.office.now() + _SESSION_CHECK)))

    def serve(self, caller: Caller) -> int | None:
        raise NotImplementedError


class Printer(Monitor):
    """Run by hand: each letter once, whole. It is only noted as printed, so hooks and inbox still give it."""

    role = bell.PRINTER

    def serve(self, caller: Caller) -> int | None:
        roster = self.office.roster()
        if caller.chair and blockers.reach(roster, caller.chair).obstacle in _SILENCING:
            return None
        new = inbox.collect(roster, caller, LETTERS_AT_A_TIME, uninjected=True)
        for items, copy in ((new.letters, False), (new.copies, True)):
            for item in items:
                self._say(f"CC2CC_EVENT {as_json(mail.monitor_event(item, copy=copy))}")
        if not new.shown.is_empty:
            with self.office.write() as write:
                inbox.mark_printed(write, caller, new.shown)
        self.office.retire_dead(roster)
        return self.office.now() if new.more else None


class Fallback(Monitor):
    """In the plugin: rings, and only those that the session's socket cannot take.

    The client wakes its model if a monitor exits, so this one stays until its session ends.
    """

    role = bell.MONITOR

    def look(self) -> int | None:
        if self._caller is None:
            try:
                if (caller := self.identify()).chair:
                    self.take_post(caller)
            except Refusal:
                pass  # not seated yet, or another monitor has the post for now
        return super().look() if self._caller else self.office.now() + _SESSION_CHECK

    def serve(self, caller: Caller) -> int | None:
        if caller.chair is None:
            return None
        plan = rings.claim(self.office, self.office.roster(), caller.chair, Courier(role="monitor"))
        if plan.ring:
            carry(self.office, plan.ring, lambda _, ring: self._say(ring.text))
        return plan.again_at
