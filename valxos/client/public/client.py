"""`valxos.Client`: the office's verbs, for scripts, CI and bots."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self, TypedDict, Unpack

from ... import harnesses
from ...host.paths import OFFICE_VARIABLES
from ...host.settings import Settings
from ...model.address import POST_OFFICE, split_addresses, to_name
from ...model.errors import BadInput, OfficeFailure, Refusal
from ...model.letter import LONGEST_SECONDS, Draft, seconds
from ...model.reports import Selection
from ...model.task import Order, Report
from ...office.pool import Pool
from .. import letters, names, past, tasks
from ..clerk import Clerk
from . import results
from .results import Letter, Peer, Sent, Status, Withdrawn
from .tasks import Task, task

Duration = float | str  # seconds, or "90s", "30m", "2h", "1d"


class Options(TypedDict, total=False):
    wait: Duration | None  # wait this long for the answer; 0 looks once
    subject: str | None  # one line
    priority: str | None  # `low` (wakes nobody), `normal`, `high` or `critical`
    type: str | None  # `message`, `task`, `response`, `status` or `broadcast`
    thread: str | None  # the thread to put it in
    msg_id: str | None  # its id, so that sending again makes no twin
    expires: Duration | None  # stop waking for it after this long
    strict: bool  # refuse a name that nobody in service has
    replaces: Letter | Sent | str | None  # a letter of yours, which is withdrawn in the same step


class Client:
    """Acts under `name`; with none, under the name that a command would have here. Threads may share one."""

    def __init__(self, name: str | None = None, *, home: str | os.PathLike[str] | None = None) -> None:
        env = dict(os.environ)
        if name is not None:
            if not _text("name", name).strip():
                raise BadInput("the name is empty: give one, or leave it out", "bad-name")
            lineage = to_name(name.partition("#")[0])
            if not lineage or "\0" in name:
                raise BadInput(f"{name[:80]!r} is no name: use letters and digits", "bad-name")
            if lineage.lower() == POST_OFFICE:
                raise BadInput(f"{lineage} is the office's own name: choose another", "bad-name")
            env["VALXOS_SELF"] = name
        if home is not None:
            env[OFFICE_VARIABLES[0]] = _folder(home)
        self._settings = Settings(env)
        self._offices, self._is_closed = Pool(self._settings, create="if-new"), False
        try:
            _ = self.name  # so that a bad name, or an office that will not open, fails here
        except BaseException:
            self.close()
            raise

    @property
    def name(self) -> str:
        """The name that it acts under."""
        with self._clerk() as clerk:
            return clerk.caller.name

    def send(self, to: str | Sequence[str], body: str, **options: Unpack[Options]) -> Sent:
        """Write to one address or several. It is on the disk when this returns. With `wait`, await the answer."""
        listed = to if isinstance(to, list | tuple) else [to]
        addresses = tuple(address for each in listed for address in split_addresses(_text("recipient", each)))
        return self._post(Draft(to=addresses, body=body), options)

    def reply(
        self,
        letter: Letter | Task | str,
        body: str,
        *,
        outcome: str | None = None,
        keep_open: bool = False,
        reply_all: bool = False,
        **options: Unpack[Options],
    ) -> Sent:
        """Answer a letter and, unless `keep_open`, acknowledge it in the same step. An `outcome` ends a task."""
        answered = letter.letter_id or letter.id if isinstance(letter, Task) else _id(letter)
        draft = Draft(reply_to=answered, body=body, keep_open=keep_open, reply_all=reply_all)
        return self._post(draft.replace(**_texts(outcome=outcome)), options)

    def inbox(self, *, wait: Duration | None = None, limit: int = 20, after: int = 0) -> list[Letter]:
        """Your unacknowledged letters past the `seq` `after`, oldest first. With none, it waits up to `wait`."""
        limit, after = _number("limit", limit, 1), _number("after", after, 0)
        with self._clerk() as clerk, letters.await_mail(clerk, _seconds(wait) or 0, limit, after) as waiting:
            inbox = waiting.finish().replace(copies=())  # a sibling's mail is not given, so it is not marked
            letters.mark_shown(clerk, inbox.shown, "inbox")
            return [results.letter(item.letter, inbox.now) for item in inbox.once_shown().letters]

    def ack(self, *to_end: Letter | str) -> None:
        """End these letters: all of them, or none. To repeat it is harmless."""
        if to_end:
            with self._clerk() as clerk:
                letters.acknowledge(clerk, [_id(each) for each in to_end])

    def status(self, letter: Letter | Sent | str) -> Status:
        """What has happened to a letter, and why it waits."""
        with self._clerk() as clerk:
            first, *others = letters.ask_after(clerk, _id(letter))
            return results.status(first, others, clerk.office.now())

    def withdraw(self, letter: Letter | Sent | str) -> Withdrawn:
        """Take back a letter of yours, or all that are still open of a send to several."""
        with self._clerk() as clerk:
            taken = letters.withdraw(clerk, _id(letter))
            return results.withdrawn(taken, letters.untold(clerk, taken), clerk.office.now())

    def history(
        self,
        *,
        peer: str | None = None,
        thread: str | None = None,
        query: str | None = None,
        limit: int = 50,
        before: int | None = None,
    ) -> list[Letter]:
        """The letters that you sent or received, newest first. For more, give the last one's `seq` as `before`."""
        selection = Selection(**_texts(peer=peer, thread=thread, query=query or None), everything=False)
        with self._clerk() as clerk:
            page = past.page(clerk, selection, _number("limit", limit, 1), _number("before", before or 0, 0))
            return [results.letter(each, clerk.office.now()) for each in page.letters]

    def peers(self) -> list[Peer]:
        """Who is in service."""
        with self._clerk() as clerk:
            return [results.peer(each) for each in names.colleagues(clerk)]

    def add_task(
        self,
        to: str,
        body: str,
        *,
        after: Sequence[Task | str] = (),
        delay: Duration | None = None,
        subject: str | None = None,
        priority: str | None = None,
        msg_id: str | None = None,
    ) -> Task:
        """Give a task to a name, or with `any:POOL` to one member of a pool. It waits for `after` and `delay`."""
        order = Order(to=_text("recipient", to), body=_text("body", body), delay_seconds=_seconds(delay))
        order = order.replace(**_texts(subject=subject, priority=priority, key=msg_id), after=_task_ids(after))
        return self._tasks(lambda clerk: tasks.add(clerk, [order]))[0]

    def take_task(self, pool: str, *, wait: Duration | None = None, lease: Duration | None = None) -> Task | None:
        """A pool's next task, which is now yours: end it with `reply(task, result, outcome="done")`."""
        with (
            self._clerk() as clerk,
            tasks.take(clerk, _text("pool", pool), _seconds(wait) or 0, _seconds(lease)) as taking,
        ):
            found = taking.finish()
            return task(found, clerk.office.now()) if found else None

    def wait_tasks(self, which: Sequence[Task | str], *, wait: Duration | None = None, any: bool = False) -> list[Task]:
        """These tasks, once all have ended or are stuck; with `any`, once one has; or when the time is up."""
        most = LONGEST_SECONDS if wait is None else seconds(str(wait))
        with self._clerk() as clerk, tasks.await_outcomes(clerk, _task_ids(which), most, first=any) as waiting:
            found = waiting.finish().reports
            tasks.mark_given(clerk, [each.result for each in found if each.result])
            return [task(each, clerk.office.now()) for each in found]

    def show_task(self, which: Task | str) -> Task:
        """The task as it now stands, with its notes and its result."""
        return self._tasks(lambda clerk: [tasks.show(clerk, *_task_ids([which]))])[0]

    def list_tasks(self, *, state: str | None = None, mine: bool = False, limit: int = 100) -> list[Task]:
        """Unfinished tasks first, and the newest first. With `mine`, those that you asked for or have held."""
        state, limit = _texts(state=state)["state"], _number("limit", limit, 1)
        return self._tasks(lambda clerk: tasks.listing(clerk, state, limit, mine=mine, whole=True))

    def cancel_task(self, which: Task | str) -> Task:
        """End an unfinished task of yours, and tell its holder."""
        return self._tasks(lambda clerk: [tasks.cancel(clerk, *_task_ids([which]))])[0]

    def retry_task(self, which: Task | str) -> Task:
        """Start a stuck, failed or cancelled task again."""
        return self._tasks(lambda clerk: [tasks.retry(clerk, *_task_ids([which]))])[0]

    def close(self) -> None:
        """Let go of the office. The end of a `with` block does this too."""
        self._is_closed = True
        self._offices.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _post(self, draft: Draft, options: Options) -> Sent:
        if unknown := sorted(options.keys() - Options.__annotations__):
            raise TypeError(f"unknown option {unknown[0]!r}: use {', '.join(Options.__annotations__)}")
        replaces = options.get("replaces")
        draft = draft.replace(
            **_texts(**{key: options.get(key) for key in ("subject", "priority", "type", "thread")}),
            body=_text("body", draft.body),
            key=_texts(msg_id=options.get("msg_id"))["msg_id"],
            strict=options.get("strict", False),
            replaces=None if replaces is None else _id(replaces),
            expires_seconds=_seconds(options.get("expires")),
            wait_seconds=_seconds(options.get("wait")),
        )
        with self._clerk() as clerk:
            posting = letters.post(clerk, draft)
            if draft.wait_seconds is None:
                return results.sent(posting, None, clerk.office.now())
            with letters.await_answers(clerk, posting, draft.wait_seconds) as waiting:
                outcome = waiting.finish()
                letters.mark_shown(clerk, outcome.shown, "wait")
            return results.sent(posting, outcome, clerk.office.now())

    def _tasks(self, verb: Callable[[Clerk], list[Report]]) -> list[Task]:
        with self._clerk() as clerk:
            return [task(each, clerk.office.now()) for each in verb(clerk)]

    @contextmanager
    def _clerk(self) -> Iterator[Clerk]:
        if self._is_closed:
            raise Refusal("closed", "this Client has been closed: make another")
        try:
            with self._offices.lent() as office, Clerk(office) as clerk:
                yield clerk
        except OfficeFailure as failure:
            raise harnesses.explained(failure, self._settings) from None
        finally:
            if self._is_closed:  # by another thread, meanwhile
                self._offices.close()


def _folder(home: str | os.PathLike[str]) -> str:
    path = _text("home", os.fspath(home) if isinstance(home, os.PathLike) else home)
    if not path.strip() or "\0" in path:
        raise BadInput(f"home={path!r} is no folder: give one, or leave it out")
    try:
        return os.path.abspath(os.path.expanduser(path))
    except FileNotFoundError:
        raise BadInput(f"home={path!r} is relative, and the working folder has gone: make it absolute") from None


def _id(letter: Letter | Sent | str) -> str:
    typed = letter.id if isinstance(letter, Letter | Sent) else _text("letter id", letter)
    if not typed.strip():
        raise BadInput("the letter id is empty", "no-id")
    return typed


def _task_ids(which: Sequence[Task | str]) -> tuple[str, ...]:
    listed = which if isinstance(which, list | tuple) else [which]
    return tuple(each.id if isinstance(each, Task) else _text("task id", each) for each in listed)


def _seconds(duration: Duration | None) -> float | None:
    return None if duration is None else seconds(str(duration))


def _text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise BadInput(f"the {what} must be a str, not {type(value).__name__}")
    return value


def _texts(**values: object) -> dict[str, str | None]:
    return {what: None if value is None else _text(what, value) for what, value in values.items()}


def _number(what: str, value: int, least: int) -> int:
    if not (isinstance(value, int) and least <= value < 2**62):
        raise BadInput(f"{what} takes a whole number, {least} or more, not {value!r}")
    return value
