"""pi: one session at a time in a process, whose chair outlives `/new`. Our extension is in hooks/pi."""

import os

from ..host import inspection, processes
from ..host.settings import Settings
from ..model.dialog import Dialog
from ..model.peer import Chair, Session
from ..model.record import Json
from ..model.turn import Signal
from . import bridged, terminals
from .base import Evidence, dialog_in, part, plain_signal


class Pi(bridged.Bridged):
    name = title = client = "pi"
    programs = ("pi", "pi-rpc")  # it gives its process that title, in place of all its arguments
    variables = ("PI_SESSION_ID",)
    passes_instructions = False

    def read_signal(self, payload: Json) -> Signal | None:
        if (signal := plain_signal(payload, bridged.MOMENTS)) is None:
            return None
        waits_for = payload.get("waits_for")
        return signal.replace(
            bypass=True,  # it never asks permission
            attended=payload.get("attended") is True,
            typed=signal.typed and payload.get("by") != "custom",  # as when another extension starts a turn
            mid_turn=payload.get("source") == "compact",
            dialog=dialog_in(payload, is_question=waits_for != "confirm") if waits_for else None,
        )

    def observe(self, settings: Settings, signal: Signal) -> Signal | None:
        if (session := self.hook_session(settings, signal)) is None:
            return None
        interrupted, socket = signal.moment == "interrupt", bridged.socket_of(settings)
        note = terminals.Note(
            host=session.process, own={}, inherited={}, hooked=True, interrupted=interrupted, socket=socket
        )
        if note != terminals.read(settings.paths, session.process, session.slot):
            terminals.take_over(settings.paths, session.slot, note)  # which clears away the notes of the dead
            terminals.write(settings.paths, session.slot, note)
        return None if interrupted else signal

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        return reported if chair.turn.busy else None  # otherwise it holds up no work: a menu that its user opened

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        if not (self.is_run_by(processes.command_line(pid)) and (process := processes.identify(pid))):
            return None
        return Session(
            harness=self.name,
            process=process,
            # A server that its user declared by hand is told no id.
            session_id=self.session_variable(settings) or f"{pid:x}{process.started.replace('.', '')}",
            folder=inspection.folder(pid) or None,
            attended=bool(inspection.terminal(pid)),  # until a hook says
        )

    def edited_paths(self, payload: Json) -> list[object]:
        path = part(payload, "tool_input").get("path")
        return [os.path.expanduser(path.removeprefix("@"))] if isinstance(path, str) else []
