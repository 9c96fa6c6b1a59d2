"""A session of the demo. It has a real chair and takes real turns, but a script stands in for its model."""

import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from valxos.client import hooks, letters, names, team
from valxos.facteur.loop import Loop
from valxos.host import bell, processes
from valxos.host.settings import Settings
from valxos.model.dialog import PERMISSION, Dialog
from valxos.model.letter import Draft, Letter
from valxos.model.peer import Profile, Session
from valxos.model.turn import Shown, Signal
from valxos.office import Office
from valxos.views.text import clipped, count

PREFIX = "demo-"
PAUSE = 1_200  # before a peer reads, and again before it answers, so that a stamp is seen to fill


@dataclass
class Work:
    """What a script does with a task."""

    note: str = "I have started. I am a script, so I only pretend to work."
    seconds: int = 8
    outcome: str | None = "done"  # None: it stops at a permission prompt
    result: str = "Finished. I am only a script, so nothing was really done."


class ScriptedPeer(Loop):
    def __init__(
        self, settings: Settings, name: str, folder: str, answers: Mapping[str, str], works: Mapping[str, Work]
    ) -> None:
        """`answers` go by how another script's letter starts, and `works` by a task's subject."""
        super().__init__(office := Office(Settings({**settings.env, "VALXOS_SELF": name})), name)
        self._answers, self._works = answers, works
        process = processes.identify(os.getpid())
        assert process
        session = Session(harness="script", process=process, session_id=str(uuid.uuid4()), slot=name, folder=folder)
        self._session, self.clerk = session, team.seat(office, session)
        names.register(self.clerk, None, Profile(description="Scripted demo peer, not a model"))
        self.listen(bell.MONITOR, bell.topic_of(self.clerk.caller))  # so the office knows that mail wakes it
        self._in_hand: dict[str, tuple[int, Work]] = {}  # by the handout's id, with when it ends
        self._state = "idle"
        self._signal("start")

    def write(self, *, body: str, **fields: object) -> None:
        letters.post(self.clerk, Draft(body=body).replace(**fields))

    def look(self) -> int | None:
        if self._state == "blocked":
            return None
        inbox = letters.await_mail(self.clerk, 0, 20).finish()
        if inbox.letters:
            self._become("busy")
        for letter in (item.letter for item in inbox.letters):
            if inbox.now >= (letter.delivered_at or letter.created_at) + PAUSE:
                self._read(letter)
        self._work(inbox.now)
        if inbox.letters or self._in_hand:
            return inbox.now + PAUSE // 4
        self._become("idle")
        return None

    def _read(self, letter: Letter) -> None:
        if letter.delivered_at is None:
            letters.mark_shown(self.clerk, Shown(whole=(letter,)), "inbox")
        elif letter.is_handout and not letter.withdrawn_at:
            work = self._works.get(letter.subject or "", Work())
            self.write(reply_to=letter.id, body=work.note, priority="low")
            self._in_hand[letter.id] = self.office.now() + work.seconds * 1000, work
        elif letter.reply_to not in self._in_hand and (answer := self._answer(letter)):
            self.write(reply_to=letter.id, body=answer)
        else:
            letters.acknowledge(self.clerk, [letter.id])
            if letter.type == "status":  # the task was cancelled, or given to another
                self._in_hand.pop(letter.reply_to or "", None)

    def _work(self, now: int) -> None:
        for handout, (ends_at, work) in list(self._in_hand.items()):
            if ends_at > now:
                continue
            if work.outcome is None:
                self._become("blocked")
                return
            del self._in_hand[handout]
            self.write(reply_to=handout, body=work.result, outcome=work.outcome)

    def _answer(self, letter: Letter) -> str | None:
        if letter.withdrawn_at or letter.type == "status":
            return None
        if letter.sender.startswith(PREFIX):
            return next((line for start, line in self._answers.items() if letter.body.startswith(start)), None)
        words = letter.body.split()
        return (
            f"I have your {letter.type} of {count(len(words), 'word')}: “{clipped(' '.join(words), 80)}”\n\n"
            "I am only a script, so this is all that I can say. `valxos-messenger install` connects real agents."
        )

    def _become(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._signal({"busy": "prompt", "idle": "stop", "blocked": "dialog"}[state])

    def _signal(self, moment: str) -> None:
        """As a hook would. Its user is taken to type each prompt, or the loop brake would end the show."""
        signal = Signal(moment=moment, event=moment, session_id=self._session.session_id, typed=moment == "prompt")
        if moment == "dialog":
            hooks.note_dialog(self.clerk, signal.replace(dialog=Dialog(kind=PERMISSION, tool="Bash")))
        elif due := hooks.begin(self.clerk, signal):
            hooks.record(self.clerk, due, signal, Shown())
