"""Letters, and the answers to sending, reading and asking after them."""

from __future__ import annotations

from collections.abc import Sequence

from ...model import turn
from ...model.letter import Envelope, Letter
from ...model.record import Json
from ...model.reports import Fate, Hindrance, Inbox, Outcome, Page, Posted, Posting
from .. import reasons
from ..text import clipped, iso
from . import people

STAGES = {"waiting": "en attente", "carried": "au guichet", "delivered": "reçue", "acked": "accusée"}
MOTIFS = {
    "unknown": "destinataire-inconnu",
    "unknown-chair": "destinataire-inconnu",
    "away": "destinataire-inconnu",
    "no-session": "destinataire-inconnu",
    "card": "chaise-sans-session",
    "ambiguous": "lignee-ambigue",
    "ambiguous-address": "lignee-ambigue",
    "no-house": "maison-non-renseignee",
    "house-unscanned": "maison-inconnue",
    "no-socket": "boite-endormie",
    "ring-failed": "boite-endormie",
}
BOOKKEEPING = ("source", "raw_json", "facteur_not_before_ms")
_FIELDS = {"type": "msg_type", "thread": "thread_id"}
_WAIT_ENDINGS = {
    "answered": "Answered. Acknowledge the answer once you have dealt with it.",
    "timeout": "No answer came in time. The letter still stands, and its answer will arrive as ordinary mail.",
    "question": "The wait ended early, because somebody has asked you for an answer. Reply to that first.",
    "refused": "The letter was refused, so no answer is coming. Its status says by whom.",
    "recipient-ended": "No session is in service as {ended}, so no answer is coming. The letter waits for the next.",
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


def letter(found: Letter) -> Json:
    return {**envelope(found), "raw_json": found.raw, "body": found.body}


def item(found: turn.Item, now: int) -> Json:
    """A letter as its reader gets it."""
    expired = found.letter.withdrawn_at is None and found.letter.lapsed_at(now) is not None
    flags = {"expired": expired, "earlier_session": found.route.earlier}
    return {**letter(found.letter), **{key: True for key, value in flags.items() if value}}


def copy_keys(found: turn.Item) -> Json:
    holder = found.route.holder
    return {
        "cc": True,
        "chaise_designee": holder.id if holder else None,
        "sans_chaise_designee": holder is None,
        "note": "A copy, for your information: it is not yours to acknowledge.",
    }


def inbox(found: Inbox, office: str) -> Json:
    result: Json = {
        "self": found.caller.id,
        "count": len(found.letters),
        "more": found.more,
        "more_urgent": found.more_urgent,
        "messages": [item(each, found.now) for each in found.letters],
    }
    if found.more and found.letters:
        result["after"] = found.letters[-1].letter.seq
    if found.caller.chair:
        result["copies"] = [{**letter(each.letter), **copy_keys(each)} for each in found.copies]
    if found.withheld:
        result["raison"] = reasons.words(found.withheld)
    return result if found.letters else {**result, "office": office}


def monitor_event(found: turn.Item, *, copy: bool) -> Json:
    whole = letter(found.letter)
    event = {"type": whole["msg_type"], "from": whole["sender"], "to": whole["recipient"]}
    event.update(
        {key: whole[key] for key in ("seq", "msg_id", "subject", "body", "thread_id", "priority", "created_at")}
    )
    return {**event, **copy_keys(found)} if copy else event


def waiting(hindrance: Hindrance) -> Json:
    result: Json = {"motif": MOTIFS.get(hindrance.code, hindrance.code), "message": reasons.words(hindrance)}
    if hindrance.candidates:
        result["candidats"] = len(hindrance.candidates)
    if hindrance.lost_designee:
        result["designee_morte"] = people.lost_designee(hindrance.lost_designee)
    if hindrance.suggestions:
        result["suggestions"] = list(hindrance.suggestions)
    return result


def posted(found: Posted) -> Json:
    letter, hindrance = found.letter, found.hindrance
    wake: Json = {"ok": found.chime.heard, "socketPath": found.chime.path}
    if not found.chime.heard:
        wake["error"] = "ENOENT"
    result = {"msg_id": letter.id, "seq": letter.seq, "to": letter.recipient, "wake": wake}
    if hindrance and hindrance.code == "no-courier":  # no fault of the letter's: any round will carry it
        wake["message"] = reasons.words(hindrance)
    elif hindrance:
        result["attente"] = waiting(hindrance)
    return result


def goes_through(result: Json) -> bool:
    return "attente" not in result


def posting(found: Posting, *, broadcast: bool = False) -> Json:
    first = found.letters[0].letter if found.letters else None
    result: Json = {"sent": True, "from": found.caller.id, "thread_id": first and first.thread}
    if found.several or first is None:
        results = list(map(posted, found.letters))
        result.update(batch_id=first and first.batch, count=len(results), results=results)
    else:
        result.update(posted(found.letters[0]), recipient=first.recipient)
    if broadcast:
        result["broadcast"] = True
    if found.acknowledged:
        result["acknowledged"] = found.acknowledged
    if found.replayed:
        result["rejeu"] = {"motif": "msg_id-deja-connu", "demande": found.asked_for}
    if found.dropped:
        result["ecarte"] = {_FIELDS.get(field, field): value for field, value in found.dropped.items()}
    if found.key_taken:
        result["clef_ecartee"] = {"demandee": found.key_taken, "motif": "clef-deja-prise"}
    return result


def wait_ending(outcome: Outcome) -> str:
    if outcome.reason == "timeout" and all(letter.acked_at for letter in outcome.unanswered):
        return "No answer came in time. The letter was acknowledged without one, so perhaps none is coming."
    if outcome.reason == "answered" and any(reply.letter.awaited_until for reply in outcome.replies):
        return "Answered, with a question in return: its sender asked to wait for your reply."
    ending = _WAIT_ENDINGS[outcome.reason].format(ended=clipped(", ".join(outcome.ended), 400))
    return " ".join([ending, *(f"Now: {reasons.words(each)}" for each in outcome.hindrances)])


def outcome(found: Outcome, now: int, *, several: bool) -> Json:
    replies = [item(reply.once_shown(now), now) for reply in found.replies]
    wait: Json = {"reason": found.reason, "message": wait_ending(found)}
    if found.unanswered:
        wait["unanswered"] = [question.recipient for question in found.unanswered]
    if acknowledged := [question.recipient for question in found.unanswered if question.acked_at]:
        wait["acknowledged"] = acknowledged
    if found.ended:
        wait["ended"] = list(found.ended)
    result: Json = {"replies": replies} if several else {"reply": replies[0] if replies else None}
    if found.questions:
        result["questions"] = [item(question.once_shown(now), now) for question in found.questions]
    return {**result, "wait": wait}


def acknowledged(letters: Sequence[Envelope]) -> Json:
    first = letters[0]
    return {"acked": True, "msg_id": first.id, "acked_at": iso(first.acked_at), "msg_ids": [x.id for x in letters]}


def withdrawn(letters: Sequence[Envelope]) -> Json:
    taken = [each for each in letters if each.withdrawn_at]
    first = taken[0]
    return {
        "withdrawn": True,
        "msg_id": first.id,
        "withdrawn_at": iso(first.withdrawn_at),
        "msg_ids": [each.id for each in taken],
    }


def fate(found: Fate) -> Json:
    timeline = [
        {**event.detail, "at": iso(event.at), "event": event.kind, "by": event.actor, "text": reasons.happening(event)}
        for event in found.timeline
    ]
    result = {**envelope(found.letter), "stage": found.letter.stage, "overdue": found.overdue, "timeline": timeline}
    return {**result, "attente": waiting(found.hindrance)} if found.hindrance else result


def status(fates: Sequence[Fate]) -> Json:
    return {**fate(fates[0]), "recipients": list(map(fate, fates))} if len(fates) > 1 else fate(fates[0])


def page(found: Page) -> Json:
    return {"count": len(found.letters), "messages": list(map(letter, found.letters)), "before": found.before}
