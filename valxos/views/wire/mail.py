"""Letters, and the answers to sending, reading and asking after them."""

from collections.abc import Sequence

from ...model import turn
from ...model.letter import Envelope, Letter
from ...model.operator_view import Freed
from ...model.reasons import Reason
from ...model.record import Json
from ...model.reports import Blocker, Inbox, LetterStatus, Outcome, Page, Posted, Posting
from .. import fence, reasons
from ..text import clipped, iso, tokens
from . import people

STAGES = {"waiting": "en attente", "carried": "au guichet", "delivered": "reçue", "acked": "accusée"}
MOTIFS: dict[str, str] = {
    Reason.UNKNOWN: "destinataire-inconnu",
    Reason.UNKNOWN_CHAIR: "destinataire-inconnu",
    Reason.AWAY: "destinataire-inconnu",
    Reason.NO_SESSION: "destinataire-inconnu",
    Reason.CARD: "chaise-sans-session",
    Reason.AMBIGUOUS: "lignee-ambigue",
    Reason.AMBIGUOUS_ADDRESS: "lignee-ambigue",
    Reason.NO_HOUSE: "maison-non-renseignee",
    Reason.HOUSE_UNSCANNED: "maison-inconnue",
    Reason.NO_SOCKET: "boite-endormie",
    Reason.RING_FAILED: "boite-endormie",
}
BOOKKEEPING = ("source", "raw_json", "facteur_not_before_ms")
MOST_IDS, MOST_WARNINGS = 20, 3  # in a list that is only for information
_FIELDS = {"type": "msg_type", "thread": "thread_id"}
_WAIT_ENDINGS = {
    "answered": "Answered. Acknowledge the answer once you have dealt with it.",
    "timeout": "No answer came in time. The letter still stands, and its answer will arrive as ordinary mail.",
    "question": "The wait ended early, because somebody has asked you for an answer. Reply to that first.",
    "urgent": "The wait ended early, for an urgent letter. Yours still stands, and its answer will arrive as mail.",
    "refused": "The letter was refused, so no answer is coming. Its status says by whom.",
    "recipient-ended": "No session is in service as {ended}, so no answer is coming. {fate}",
    "lapsed": "The letter was withdrawn or has expired, so no answer is expected.",
}


def envelope(letter: Envelope) -> Json:
    return {
        "seq": letter.seq,
        "msg_id": letter.id,
        "etat": STAGES[letter.stage],
        "sender": letter.sender,
        "recipient": letter.recipient,
        "thread_id": letter.thread,
        "subject": letter.subject,
        "priority": letter.priority,
        "msg_type": letter.type,
        "sender_model": letter.sender_model,
        "reply_to": letter.reply_to,
        "batch_id": letter.batch,
        "resent_from": letter.resent_from,
        "created_at": iso(letter.created_at),
        "carried_at": iso(letter.carried_at),
        "injected_at": iso(letter.injected_at),
        "delivered_at": iso(letter.delivered_at),
        "acked_at": iso(letter.acked_at),
        "expires_at": iso(letter.expires_at),
        "withdrawn_at": iso(letter.withdrawn_at),
        "source": letter.source or "cc2cc-v2",
        "facteur_not_before_ms": 0,
    }


def letter(letter: Letter) -> Json:
    crossed = {"crossed": list(letter.crossed)} if letter.crossed else {}
    return {**envelope(letter), **crossed, "raw_json": letter.raw, "body": letter.body}


def item(given: turn.Item, now: int) -> Json:
    """A letter as its reader gets it."""
    flags = {
        "expired": fence.lapse_of(given.letter, now) == "expired",
        "earlier_session": given.route.earlier,
        "from_operator": given.from_operator,
        "other_repository": given.other_repository,
    }
    return {**letter(given.letter), **{key: True for key, value in flags.items() if value}}


def copy_keys(given: turn.Item) -> Json:
    holder = given.route.holder
    return {
        "cc": True,
        "chaise_designee": holder.id if holder else None,
        "sans_chaise_designee": holder is None,
        "note": "A copy, for your information: it is not yours to acknowledge.",
    }


def inbox(inbox: Inbox, office: str) -> Json:
    result: Json = {
        "self": inbox.caller.id,
        "count": len(inbox.letters),
        "more": inbox.more,
        "more_urgent": inbox.more_urgent,
        "messages": [item(each, inbox.now) for each in inbox.letters],
    }
    if inbox.more and inbox.letters:
        result["after"] = inbox.letters[-1].letter.seq
    if inbox.caller.chair:
        result["copies"] = [{**letter(each.letter), **copy_keys(each)} for each in inbox.copies]
    if inbox.withheld:
        result["raison"] = reasons.words(inbox.withheld)
    return result if inbox.letters else {**result, "office": office}


def monitor_event(given: turn.Item, *, copy: bool) -> Json:
    whole = letter(given.letter)
    event = {"type": whole["msg_type"], "from": whole["sender"], "to": whole["recipient"]}
    event.update(
        {key: whole[key] for key in ("seq", "msg_id", "subject", "body", "thread_id", "priority", "created_at")}
    )
    if given.letter.withdrawn_at:
        event["withdrawn_at"] = whole["withdrawn_at"]
    return {**event, **copy_keys(given)} if copy else event


def waiting(blocker: Blocker) -> Json:
    result: Json = {"motif": MOTIFS.get(blocker.code, blocker.code), "message": reasons.words(blocker)}
    if blocker.candidates:
        result["candidats"] = len(blocker.candidates)
    if blocker.lost_designee:
        result["designee_morte"] = people.lost_designee(blocker.lost_designee)
    if blocker.suggestions:
        result["suggestions"] = list(blocker.suggestions)
    return result


def blocked(blocker: Blocker | None) -> Json:
    """The key that says what a letter's reader is blocked at, if it is."""
    if not (blocker and blocker.blocked):
        return {}
    message = reasons.words(blocker.replace(code=Reason.BLOCKED))
    return {"blocked": {**(people.blocked(blocker.blocked) or {}), "message": message}}


def posted(posted: Posted) -> Json:
    letter, blocker = posted.letter, posted.blocker
    wake: Json = {"ok": posted.bell.heard, "socketPath": posted.bell.path}
    if not posted.bell.heard:
        wake["error"] = "ENOENT"
    result = {"msg_id": letter.id, "seq": letter.seq, "to": letter.recipient, "wake": wake}
    if blocker and blocker.code is Reason.NO_COURIER:  # no fault of the letter's: any round will carry it
        wake["message"] = reasons.words(blocker)
    elif blocker and blocker.code is not Reason.BLOCKED:
        result["attente"] = waiting(blocker)
    return result | blocked(blocker)


def goes_through(result: Json) -> bool:
    return "attente" not in result


def posting(posting: Posting, *, broadcast: bool = False) -> Json:
    first = posting.letters[0].letter if posting.letters else None
    result: Json = {"sent": True, "from": posting.caller.id, "thread_id": first and first.thread}
    if posting.several or first is None:
        results = list(map(posted, posting.letters))
        result.update(batch_id=first and first.batch, count=len(results), results=results)
    else:
        result.update(posted(posting.letters[0]), recipient=first.recipient)
    if broadcast:
        result["broadcast"] = True
    if posting.acknowledged:
        result["acknowledged"] = posting.acknowledged
    if crossed := [each for posted in posting.letters for each in posted.letter.crossed]:
        result["crossed"] = crossed[:MOST_IDS]
    if posting.replaced:
        result["withdrawn"] = [old.id for old in posting.replaced if old.withdrawn_at][:MOST_IDS]
    if posting.warnings:
        result["warnings"] = [clipped(each, 500) for each in posting.warnings[:MOST_WARNINGS]]
    if posting.replayed:
        result["rejeu"] = {"motif": "msg_id-deja-connu", "demande": posting.asked_for}
    if posting.dropped:
        result["ecarte"] = {_FIELDS.get(field, field): value for field, value in posting.dropped.items()}
    if posting.key_taken:
        result["clef_ecartee"] = {"demandee": posting.key_taken, "motif": "clef-deja-prise"}
    return result


def wait_ending(outcome: Outcome, acking: bool = False) -> str:
    if outcome.reason == "timeout" and all(letter.acked_at for letter in outcome.unanswered):
        return "No answer came in time. The letter was acknowledged without one, so perhaps none is coming."
    if outcome.reason == "answered" and any(reply.letter.awaited_until for reply in outcome.replies):
        return "Answered, with a question in return: its sender asked to wait for your reply."
    if outcome.reason == "answered" and acking:
        return "Answered."
    ending = _WAIT_ENDINGS[outcome.reason].format(ended=tokens(outcome.ended), fate=reasons.after_ending(outcome))
    if outcome.reason == "timeout" and outcome.replies:
        silent = tokens([letter.recipient for letter in outcome.unanswered])
        ending = f"No answer came in time from {silent}. The letter still stands, and answers will arrive as mail."
    return " ".join([ending, *(f"Now: {reasons.words(each)}" for each in outcome.blockers)])


def outcome(outcome: Outcome, now: int, *, several: bool, acking: bool = False) -> Json:
    replies = [item(reply.once_shown(now), now) for reply in outcome.replies]
    wait: Json = {"reason": outcome.reason, "message": wait_ending(outcome, acking)}
    if outcome.unanswered:
        wait["unanswered"] = [question.recipient for question in outcome.unanswered]
    if acknowledged := [question.recipient for question in outcome.unanswered if question.acked_at]:
        wait["acknowledged"] = acknowledged
    if outcome.unseen:
        wait["unseen"] = [each.letter.id for each in outcome.unseen[:MOST_IDS]]
    if any(each.from_operator for each in outcome.letters):
        wait["note"] = f"Of a letter with from_operator: {fence.OPERATORS_NAME}"
    if outcome.blocked:
        wait["blocked"] = [{"address": each.name, **blocked(each)["blocked"]} for each in outcome.blocked]
    if outcome.ended:
        wait["ended"] = list(outcome.ended)
    result: Json = {"replies": replies} if several else {"reply": replies[0] if replies else None}
    if outcome.questions:
        result["questions"] = [item(question.once_shown(now), now) for question in outcome.questions]
    return {**result, "wait": wait}


def acknowledged(letters: Sequence[Envelope]) -> Json:
    first = letters[0]
    return {"acked": True, "msg_id": first.id, "acked_at": iso(first.acked_at), "msg_ids": [x.id for x in letters]}


def freed(found: Freed) -> Json:
    done = {"count": len(found.ids), "msg_ids": list(found.ids), "refusals": list(found.refusals), "more": found.more}
    return {**done, **_untold(found.untold)}


def _untold(offices: Sequence[Blocker]) -> Json:
    return {"warnings": [reasons.words(each) for each in offices]} if offices else {}


def withdrawn(taken: Sequence[Envelope], untold: Sequence[Blocker] = ()) -> Json:
    first = taken[0]
    return {
        "withdrawn": True,
        "msg_id": first.id,
        "withdrawn_at": iso(first.withdrawn_at),
        "msg_ids": [each.id for each in taken],
        **_untold(untold),
    }


def _status(status: LetterStatus) -> Json:
    timeline = [
        {**event.detail, "at": iso(event.at), "event": event.kind, "by": event.actor, "text": reasons.happening(event)}
        for event in status.timeline
    ]
    result = {**envelope(status.letter), "stage": status.letter.stage, "overdue": status.overdue, "timeline": timeline}
    return {**result, "attente": waiting(status.blocker), **blocked(status.blocker)} if status.blocker else result


def status(statuses: Sequence[LetterStatus]) -> Json:
    rows = list(map(_status, statuses))
    return {**rows[0], "recipients": rows} if len(rows) > 1 else rows[0]


def page(page: Page) -> Json:
    return {"count": len(page.letters), "messages": list(map(letter, page.letters)), "before": page.before}
