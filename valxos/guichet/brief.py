"""The tools of `mcp --brief`: the same verbs, with defaults and results that are meant for a model."""

from functools import partial

from ..client import letters, names
from ..model.address import split_addresses
from ..views.brief import Said, mail, paged, people, said
from ..views.results import Result
from ..views.text import token
from .tools import Call

HISTORY_LETTERS = 10


class BriefCall(Call):
    """A tool that is not redefined here gives its JSON."""

    _is_brief = True

    async def send(self, broadcast: bool = False) -> Said:
        draft = self._draft(broadcast).replace(guided=True)
        sent = letters.post(self._clerk, draft)
        if draft.wait_seconds is None:
            result = self._mail.posting(sent)
            return result if result.shown.is_empty else self._handed(result, "send")
        with letters.await_answers(self._clerk, sent, draft.wait_seconds, heed_urgent=True) as wait:
            outcome = await self._finish(wait)
            return self._handed(self._mail.posting(sent, outcome), "wait")

    async def inbox(self) -> Said:
        clerk, get = self._clerk, self._get
        clerk.expect(get("self"), "reader-claim")
        if get("msg_id"):
            return self._handed(self._mail.part(self._asked_for(), get("offset", 0)), "inbox")
        seconds, uninjected = get("wait_seconds", 0), not get("include_injected", True)
        limit, after = get("limit", 20), get("after", 0)
        with letters.await_mail(clerk, seconds, limit, after, uninjected=uninjected, for_a_model=True) as wait:
            inbox = await self._finish(wait)
            return self._handed(self._mail.inbox(inbox, waited=bool(seconds and get("mark_delivered", True))), "inbox")

    async def ack(self) -> Said:
        return mail.done("Acked", self._acknowledge())

    async def whoami(self) -> Said:
        return said(people.you(names.whoami(self._clerk)))

    async def list_peers(self) -> Said:
        clerk, get = self._clerk, self._get
        if get("plain"):
            return paged(self._budget, people.plain_sessions(names.plain_sessions(clerk)), get("offset", 0))
        caller, ended = names.whoami(clerk), get("include_dead", False)
        colleagues = names.colleagues(clerk, include_ended=ended)
        lines = people.directory(caller, colleagues, self._now(), everyone=get("all", False) or ended)
        return paged(self._budget, lines, get("offset", 0))

    async def register(self) -> Said:
        peer, was = self._register(), self._caller.name
        if self._get("adopt") and peer.lineage != was:
            return said(f"You are now {token(peer.lineage)}. Mail to {token(was)} stays there.")
        return said(f"Registered {token(peer.lineage)}.")

    async def unregister(self) -> Said:
        peer = names.unregister(self._clerk, self._get("id", ""))
        return said(f"{token(peer.short_id)} is out of service. Its mail is kept.")

    async def history(self) -> Said:
        return self._mail.history(self._page(HISTORY_LETTERS))

    async def letter(self) -> Said:
        clerk, typed, action = self._clerk, self._get("msg_id", ""), self._letter_action()
        if action == "resend":
            self._refuse_mix_ups(self._get("to", ""))
            return self._mail.posting(letters.resend(clerk, typed, self._get("to")))
        if action == "withdraw":
            taken = letters.withdraw(clerk, typed)
            return mail.done("Withdrew", taken, letters.untold(clerk, taken))
        return self._mail.status(letters.ask_after(clerk, typed), self._get("offset", 0))

    async def table(self) -> Said:
        get, action = self._get, self._table_action()
        if action == "list":
            lines = list(map(people.table, names.tables(self._clerk))) or ["There are no tables."]
            return paged(self._budget, lines, get("offset", 0))
        if action in ("create", "add"):
            self._refuse_mix_ups(*get("members", []))
        table = names.change_table(self._clerk, action, get("name", ""), get("members", []))
        return said(f"Deleted {token(table.name)}." if action == "delete" else people.table(table))

    async def task(self) -> Result:
        self._refuse_mix_ups(*(each.get("to", self._get("to", "")) for each in self._get("tasks", [])))
        return await super().task()

    def _refuse_mix_ups(self, *typed: str) -> None:
        if addresses := sorted({address for each in typed for address in split_addresses(each)}):
            names.refuse_mix_ups(self._clerk, addresses)

    @property
    def _mail(self) -> mail.Mail:
        """Made anew after a wait, for the time."""
        hooked = bool(self._caller.chair and self._caller.chair.turn.hooked)
        return mail.Mail(self._budget, self._now(), partial(letters.file_of, self._clerk), hooked=hooked)

    def _handed(self, result: Said, via: str) -> Said:
        self._given(result, via)
        letters.take_in_hand(self._clerk, result.in_hand)
        return result
