"""What each tool does: read its arguments, call the office, and shape the answer."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ..model.address import split_addresses
from ..model.errors import BadInput, OfficeFailure
from ..model.letter import Draft, Envelope, seconds
from ..model.peer import Caller
from ..model.record import Json
from ..model.reports import Inbox, Outcome
from ..office import (
    Office,
    acknowledging,
    archive,
    fate,
    forwarding,
    identity,
    listing,
    notices,
    plain,
    posting,
    reading,
    registry,
    tables,
    waiting,
)
from ..views import results
from ..views.results import Result
from ..views.wire import mail, people

Progress = Callable[[float, float], Awaitable[None]]
Found = TypeVar("Found", Inbox, Outcome)
PROGRESS_EVERY_SECONDS = 5


class Call:
    """One tool call. Each public method is the tool of that name."""

    def __init__(self, office: Office, caller: Caller, arguments: Json, progress: Progress) -> None:
        self._office, self._caller, self._progress = office, caller, progress
        self._get = arguments.get

    async def send(self, broadcast: bool = False) -> Result:
        office, caller, get = self._office, self._caller, self._get
        identity.check_claim(office, caller, get("from"), "sender-claim")
        draft = Draft(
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
            expires_seconds=seconds(get("expires", "")) if get("expires") else None,
            wait_seconds=get("wait_seconds"),
        )
        sent = posting.post(office, caller, draft)
        if not draft.wait_seconds:
            return results.posting(sent, None, office.now(), broadcast=broadcast)
        asked = [posted.letter for posted in sent.letters]
        try:
            outcome = await self._wait(
                lambda: waiting.look(office, caller, asked), lambda o: o.reason != "timeout", asked
            )
            outcome = waiting.explained(office, outcome)
        except OfficeFailure as failure:  # it must not read as a send that failed, or the letter is sent twice
            failure.details.update(sent=True, **({"id": asked[0].batch or asked[0].id} if asked else {}))
            raise
        return self._given(results.posting(sent, outcome, office.now()), "wait")

    async def broadcast(self) -> Result:
        return await self.send(broadcast=True)

    async def inbox(self) -> Result:
        office, caller, get = self._office, self._caller, self._get
        identity.check_claim(office, caller, get("self"), "reader-claim")
        marking = get("mark_delivered", True)
        if get("msg_id"):
            item = reading.one(office, caller, get("msg_id", ""))
            if get("offset", 0) >= len(item.letter.body):
                raise BadInput(f"offset is past the end: that body has {len(item.letter.body)} characters")
            result = results.part(item, get("offset", 0), caller.id, office.now())
        else:
            notices.review(office, caller.name)
            found = await self._wait(self._collect, lambda inbox: bool(inbox.letters))
            result = results.inbox(found, office.paths.root, marking=marking)
        return self._given(result, "inbox") if marking else result

    async def ack(self) -> Result:
        identity.check_claim(self._office, self._caller, self._get("self"), "signer-claim")
        ids = [self._get("msg_id", "")] if self._get("msg_id") else []
        ended = acknowledging.acknowledge(self._office, self._caller, ids + self._get("msg_ids", []))
        data = {**mail.acknowledged(ended), "message": mail.envelope(ended[0])}
        return results.listing(data, "msg_ids")

    async def whoami(self) -> Result:
        data = people.whoami(self._caller, self._office.paths.root)
        here = [{"id": peer.id, "status": peer.status} for peer in listing.present(self._office)]
        return results.listing({**data, "peers": here}, "peers")

    async def list_peers(self) -> Result:
        office, ended = self._office, self._get("include_dead", False)
        if self._get("plain"):
            data: Json = {"self": self._caller.id, "peers": list(map(people.plain_session, plain.sessions(office)))}
            return results.listing(data, "peers", self._get("offset", 0))
        data = people.directory(listing.colleagues(office, include_ended=ended), forwarding.every(office), ended)
        data = {"self": self._caller.id, **data, "lineages": list(map(people.lineage, listing.lineages(office)))}
        return results.directory(data, self._get("offset", 0))

    async def register(self) -> Result:
        get, adopt = self._get, self._get("adopt", False)
        if adopt and not get("id"):
            raise BadInput("adopt needs id, the name to take")
        profile = registry.Profile(
            description=get("description"), project=get("project"), model=get("model"), folder=get("project_path")
        )
        peer = registry.register(self._office, self._caller, get("id"), profile, adopt=adopt)
        if adopt and self._caller.chair is None:  # with no chair to hold the name, this process does
            self._office.settings.env["VALXOS_SELF"] = peer.id
        return Result(data=people.registered(peer, was=self._caller.name if adopt else None))

    async def unregister(self) -> Result:
        peer = registry.unregister(self._office, self._caller, self._get("id", ""))
        return Result(data={"unregistered": True, "peer": people.peer(peer)})

    async def history(self) -> Result:
        office, get = self._office, self._get
        identity.check_claim(office, self._caller, get("self"), "reader-claim")
        selection = archive.Selection(peer=get("peer"), thread=get("thread_id"), query=get("query") or None)
        return results.history(archive.page(office, self._caller, selection, get("limit", 50), get("before")))

    async def letter(self) -> Result:
        office, caller, typed = self._office, self._caller, self._get("msg_id", "")
        action = self._get("action", "status")
        if self._get("to") and action != "resend":
            raise BadInput('to goes with action "resend"')
        if action == "resend":
            return results.posting(fate.resend(office, caller, typed, self._get("to")), None, office.now())
        if action == "withdraw":
            return results.listing(mail.withdrawn(fate.withdraw(office, caller, typed)), "msg_ids")
        data = mail.status(fate.status(office, caller, typed))
        return results.listing(data, "recipients" if "recipients" in data else "timeline", self._get("offset", 0))

    async def table(self) -> Result:
        get = self._get
        if get("members") and get("action", "list") == "list":
            raise BadInput("members go with an action: create, add or remove")
        if get("action", "list") == "list":
            return results.tables(list(map(people.table, tables.every(self._office))), get("offset", 0))
        table = tables.change(self._office, self._caller, get("action", ""), get("name", ""), get("members", []))
        return results.listing(people.table(table), "members")

    def _collect(self) -> Inbox:
        get = self._get
        uninjected = not get("include_injected", True)
        return reading.collect(self._office, self._caller, get("limit", 20), get("after", 0), uninjected=uninjected)

    def _given(self, result: Result, via: str) -> Result:
        with suppress(OfficeFailure):  # then it will only be shown again
            reading.record_shown(self._office, self._caller, result.shown, via)
        return result

    async def _wait(
        self, look: Callable[[], Found], is_final: Callable[[Found], bool], asked: Sequence[Envelope] = ()
    ) -> Found:
        """Other calls go on while this one sleeps, and cancelling it leaves nothing behind."""
        total = self._get("wait_seconds", 0)
        if not total:
            return look()
        loop, rung = asyncio.get_running_loop(), asyncio.Event()
        started = reported = loop.time()
        with waiting.listener(self._office, self._caller, asked) as bell:
            loop.add_reader(bell, rung.set)
            try:
                for pause in waiting.pauses(total):
                    if is_final(found := look()):
                        return found
                    timer = loop.call_later(pause, rung.set)
                    await rung.wait()
                    timer.cancel()
                    bell.drain()
                    rung.clear()
                    if loop.time() - reported >= PROGRESS_EVERY_SECONDS:
                        reported = loop.time()
                        await self._progress(round(reported - started, 1), total)
            finally:
                loop.remove_reader(bell)
        return look()
