"""What each tool does: read its arguments, call the office, and shape the answer."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from ..client import Clerk, letters, names, past
from ..client.waiting import Found, Wait
from ..host.bell import Listener
from ..model.address import split_addresses
from ..model.errors import BadInput
from ..model.letter import MOST_FOR_A_MODEL, Draft, Letter, seconds
from ..model.peer import Peer, Profile
from ..model.record import Json
from ..model.reports import Outcome, Page, Selection
from ..model.turn import Budget, Item
from ..views import reasons
from ..views.results import Result, Results
from ..views.task_results import TaskResults
from ..views.wire import mail, people
from . import overlaps_tool, task_tool

Progress = Callable[[float, float, str], Awaitable[None]]
PROGRESS_EVERY_SECONDS = 5
QUIET_SECONDS = 0.5  # a quick answer needs no progress


class Call:
    """One tool call. Each public method is the tool of that name."""

    _is_brief = False

    def __init__(self, clerk: Clerk, arguments: Json, progress: Progress, budget: Budget) -> None:
        self._clerk, self._caller, self._progress = clerk, clerk.caller, progress
        self._now, self._root = clerk.office.now, clerk.office.paths.root
        self._get, self._results = arguments.get, Results(budget)
        self._arguments, self._budget = arguments, budget

    async def send(self, broadcast: bool = False) -> Result:
        clerk, draft = self._clerk, self._draft(broadcast)
        sent = letters.post(clerk, draft)
        if draft.wait_seconds is None:
            return self._results.posting(sent, None, self._now(), broadcast=broadcast)
        with letters.await_answers(clerk, sent, draft.wait_seconds) as wait:
            return self._given(self._results.posting(sent, await self._finish(wait), self._now()), "wait")

    async def broadcast(self) -> Result:
        return await self.send(broadcast=True)

    async def inbox(self) -> Result:
        clerk, get = self._clerk, self._get
        clerk.expect(get("self"), "reader-claim")
        if get("msg_id"):
            item = self._asked_for()
            return self._given(self._results.part(item, get("offset", 0), self._caller.id, self._now()), "inbox")
        limit, after, uninjected = get("limit", 20), get("after", 0), not get("include_injected", True)
        seconds = get("wait_seconds", 0)
        with letters.await_mail(clerk, seconds, limit, after, uninjected=uninjected, few_bodies=True) as wait:
            inbox = await self._finish(wait)
            return self._given(self._results.inbox(inbox, self._root, marking=get("mark_delivered", True)), "inbox")

    async def ack(self) -> Result:
        ended = self._acknowledge()
        data = {**mail.acknowledged(ended), "message": mail.envelope(ended[0])}
        return self._results.listing(data, "msg_ids")

    async def whoami(self) -> Result:
        data = people.whoami(names.whoami(self._clerk), self._root)
        here = [{"id": peer.id, "status": peer.status} for peer in names.in_service(self._clerk)]
        return self._results.listing({**data, "peers": here}, "peers")

    async def list_peers(self) -> Result:
        clerk, ended = self._clerk, self._get("include_dead", False)
        if self._get("plain"):
            data: Json = {
                "self": self._caller.id,
                "peers": list(map(people.plain_session, names.plain_sessions(clerk))),
            }
            return self._results.listing(data, "peers", self._get("offset", 0))
        data = people.directory(names.colleagues(clerk, include_ended=ended), names.redirections(clerk), ended)
        data = {"self": self._caller.id, **data, "lineages": list(map(people.lineage, names.lineages(clerk)))}
        return self._results.directory(data, self._get("offset", 0))

    async def register(self) -> Result:
        peer, adopt = self._register(), self._get("adopt")
        return Result(data=people.registered(peer, was=self._caller.name if adopt else None))

    async def unregister(self) -> Result:
        peer = names.unregister(self._clerk, self._get("id", ""))
        return Result(data={"unregistered": True, "peer": people.peer(peer)})

    async def history(self) -> Result:
        return self._results.history(self._page(50))

    async def letter(self) -> Result:
        clerk, typed, action = self._clerk, self._get("msg_id", ""), self._letter_action()
        if action == "resend":
            return self._results.posting(letters.resend(clerk, typed, self._get("to")), None, self._now())
        if action == "withdraw":
            taken = letters.withdraw(clerk, typed)
            return self._results.listing(mail.withdrawn(taken, letters.untold(clerk, taken)), "msg_ids")
        data = mail.status(letters.ask_after(clerk, typed))
        return self._results.listing(data, "recipients" if "recipients" in data else "timeline", self._get("offset", 0))

    async def table(self) -> Result:
        get, action = self._get, self._table_action()
        if action == "list":
            return self._results.tables(list(map(people.table, names.tables(self._clerk))), get("offset", 0))
        table = names.change_table(self._clerk, action, get("name", ""), get("members", []))
        deleted = {"deleted": True} if action == "delete" else {}
        return self._results.listing({**people.table(table), **deleted}, "members")

    async def task(self) -> Result:
        results = TaskResults(self._budget, brief=self._is_brief)
        return await task_tool.call(self._clerk, self._arguments, results, partial(self._finish, awaited="tasks"))

    async def overlaps(self) -> Result:
        return overlaps_tool.call(self._clerk, self._arguments, self._budget, brief=self._is_brief)

    def _draft(self, broadcast: bool) -> Draft:
        get = self._get
        self._clerk.expect(get("from"), "sender-claim")
        return Draft(
            body=get("body", ""),
            to=split_addresses(get("to", "")),
            subject=get("subject"),
            thread=get("thread_id"),
            priority=get("priority"),
            type=get("msg_type"),
            key=get("msg_id"),
            sender_model=get("sender_model"),
            strict=get("strict", False),
            broadcast=broadcast,
            same_repository=get("same_repo", False),
            reply_to=get("reply_to"),
            reply_all=get("reply_all", False),
            keep_open=get("keep_open", False),
            outcome=get("outcome"),
            expires_seconds=seconds(get("expires", "")) if get("expires") else None,
            replaces=get("replaces"),
            wait_seconds=get("wait_seconds"),
        )

    def _page(self, usual_limit: int) -> Page:
        get = self._get
        self._clerk.expect(get("self"), "reader-claim")
        selection = Selection(peer=get("peer"), thread=get("thread_id"), query=get("query") or None)
        return past.page(self._clerk, selection, get("limit", usual_limit), get("before"), MOST_FOR_A_MODEL)

    def _asked_for(self) -> Item:
        item = letters.fetch(self._clerk, self._get("msg_id", ""))
        if self._get("offset", 0) >= len(item.letter.body):
            raise BadInput(f"offset is past the end: that body has {len(item.letter.body)} characters")
        return item

    def _acknowledge(self) -> list[Letter]:
        self._clerk.expect(self._get("self"), "signer-claim")
        ids = [self._get("msg_id", "")] if self._get("msg_id") else []
        return letters.acknowledge(self._clerk, ids + self._get("msg_ids", []))

    def _register(self) -> Peer:
        get, adopt = self._get, self._get("adopt", False)
        if adopt and not get("id"):
            raise BadInput("adopt needs id, the name to take")
        profile = Profile(
            description=get("description"), project=get("project"), model=get("model"), folder=get("project_path")
        )
        return names.register(self._clerk, get("id"), profile, adopt=adopt)

    def _letter_action(self) -> str:
        if self._get("to") and self._get("action") != "resend":
            raise BadInput('to goes with action "resend"')
        return str(self._get("action", "status"))

    def _table_action(self) -> str:
        if self._get("members") and self._get("action", "list") == "list":
            raise BadInput("members go with an action: create, add or remove")
        return str(self._get("action", "list"))

    def _given(self, result: Result, via: str) -> Result:
        if self._get("mark_delivered", True):
            letters.mark_shown(self._clerk, result.shown, via)
        return result

    async def _finish(self, wait: Wait[Found], awaited: str = "mail") -> Found:
        """Other calls go on while this one listens, and cancelling it leaves nothing behind."""
        started, reported, said = time.monotonic(), 0.0, ""
        for bell, pause in wait.pauses():
            words = reasons.awaited(wait.found) if isinstance(wait.found, Outcome) else f"Waiting for {awaited}"
            waited = time.monotonic() - started
            if waited >= QUIET_SECONDS and (words != said or waited - reported >= PROGRESS_EVERY_SECONDS):
                reported, said = waited, words
                await self._progress(round(waited, 3), wait.seconds, words)
            await _listen(bell, pause)
        return wait.found


async def _listen(bell: Listener, seconds: float) -> None:
    loop, rung = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(bell, rung.set)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await rung.wait()
    finally:
        loop.remove_reader(bell)
    bell.drain()
