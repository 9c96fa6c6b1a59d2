"""A command's way in and out: the office, who is calling, and JSON or text as the reader needs."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from ...client import Clerk
from ...host import daemon, files
from ...host.settings import Settings
from ...model.errors import AfterCommit
from ...model.record import Json
from ...office import Office
from ...views.terminal import style as styles
from ...views.text import as_json, one_line
from .progress import Progress


class Console:
    def __init__(self, program: str) -> None:
        self.program = program
        self.as_text = os.isatty(1)
        self.on_refusal: Json | None = None  # if set, a refusal also goes to stdout as JSON, with these keys

    @cached_property
    def style(self) -> styles.Style:
        if not os.isatty(1):
            return styles.Style(colour=False)
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        return styles.Style(colour, os.get_terminal_size(1).columns or None)

    @cached_property
    def settings(self) -> Settings:
        settings = Settings()
        if settings.paths.notice:
            self.warn(settings.paths.notice, "VALXOS Messenger")
        return settings

    @cached_property
    def clerk(self) -> Clerk:
        clerk = Clerk(Office(self.settings), progress=Progress("Adopting broker.db"))
        if clerk.import_trouble:
            self.warn(clerk.import_trouble)
        return clerk

    @property
    def office(self) -> Office:
        """For the workers that a command starts. Mail itself goes through the clerk."""
        return self.clerk.office

    def account_for(self, error: BaseException) -> AfterCommit | None:
        return self.clerk.account_for(error) if "clerk" in self.__dict__ else None

    def show(self, data: Callable[[], object], text: Callable[[styles.Style], str]) -> None:
        """When this returns, the output has been written: only then may anything be marked as shown."""
        self.say(text(self.style) if self.as_text else as_json(data(), indent=2))

    def say(self, text: str) -> None:
        files.write_all(1, f"{text}\n".encode(errors="replace"))

    def warn(self, text: str, speaker: str | None = None) -> None:
        with suppress(OSError):  # there is nowhere left to say it
            files.write_all(2, f"{speaker or self.program}: {one_line(text)}\n".encode())

    def serve(self, *workers: daemon.Worker) -> None:
        """Run these until a signal comes, or until one of them ends."""
        if not daemon.run(*workers):
            self.abandon_office()

    def abandon_office(self) -> None:
        """Leave it open at exit, because another thread may still be using it."""
        self.__dict__.pop("clerk", None)

    def close(self) -> None:
        if "clerk" in self.__dict__:
            self.office.close()
