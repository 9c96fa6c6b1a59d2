"""What the web door reads and answers."""

from collections.abc import Sequence

from ...model.address import short, split_addresses
from ...model.errors import BadInput, Problem
from ...model.letter import Draft, Event, Letter
from ...model.operator_view import Entry, LetterPage, NameSummary, OwnMail, StuckMail, is_ordinary
from ...model.peer import chairs_among
from ...model.reasons import Reason
from ...model.record import Json
from ...model.reports import Colleague, LetterStatus, PlainSession, Posting
from .. import fence, reasons
from ..text import clipped, iso, one_line, visible
from . import mail, people, problems

OUTCOME_HEADER = "x-porte-verdict"
OUTCOMES = {
    "locked": "serrure",
    "bookmark": "marque-page",
    "route": "route",
    "unknown-route": "route-inconnue",
    "wrong-method": "methode-refusee",
    "rewritten-target": "cible-reecrite",
    "door-failure": "panne",
}
CODES = {
    "no-file": "fichier-absent",
    "not-my-mail": "pas-mon-courrier",
    "too-many-streams": "trop-de-flux",
    "too-large": "pli-trop-gros",
    "wrong-media-type": "type-refuse",
    "bad-json": "json-illisible",
    "unknown-route": "route-inconnue",
    "rewritten-target": "route-inconnue",
    "wrong-method": "methode-refusee",
    "door-failure": "panne-de-la-porte",
}
PEERS_EVENT, LETTER_EVENT, STATE_EVENT = "pairs", "lettre", "etat"
OWN_LETTERS = "lettres"
COOKIE = "cc2cc_porte"
EXCERPT = 6_000  # characters of a body in a list
_DETAILS = {"ceiling": "plafond", "allowed": "permis"}
_LABELS = {"active": "in service", "offline": "retired from service", "dead": "dead"}


def listening(host: str, port: int) -> str:
    return f"PORTE {host}:{port}"


def problem(error: Problem) -> Json:
    result = {_DETAILS.get(key, key): value for key, value in problems.problem(error).items()}
    return {**result, "refus": CODES.get(error.code, result["refus"])}


def text(posted: Json, key: str) -> str | None:
    if not isinstance(value := posted.get(key), str | None):
        raise BadInput(f"{key} must be a string")
    if value and value != value.encode(errors="replace").decode():  # JSON can spell half a character
        raise BadInput(f"{key} is not valid text: send whole Unicode characters")
    return value


def draft(posted: Json) -> Draft:
    return Draft(
        to=split_addresses(text(posted, "a") or ""),
        body=text(posted, "corps") or "",
        subject=text(posted, "objet"),
        thread=text(posted, "thread_id"),
        priority=text(posted, "priorite"),
        type=text(posted, "type"),
        key=text(posted, "msg_id"),
        reply_to=text(posted, "reply_to"),
    )


def posting(posting: Posting) -> Json:
    def renamed(result: Json) -> Json:
        names = {"to": "destinataire", "wake": "reveil"}
        return {names.get(key, key): value for key, value in result.items() if key not in ("sent", "from", "recipient")}

    result = renamed(mail.posting(posting))
    if "results" in result:
        result.update(destinataire=posting.asked_for, results=list(map(renamed, result["results"])))
    # The page reads only these two keys.
    waits = [each.blocker for each in posting.letters if each.blocker and each.blocker.code is not Reason.CARD]
    return {**result, "warnings": [*map(reasons.words, waits), *posting.warnings], "unchanged": bool(posting.dropped)}


def acknowledged(letter: Letter) -> Json:
    return {"acke": True, "msg_id": letter.id, "etat": mail.STAGES[letter.stage], "accusee_a": iso(letter.acked_at)}


def unacknowledged(error: Problem) -> Json:
    return {"acke": False, **problem(error)}


def view(entry: Entry, now: int) -> Json:
    letter = entry.letter
    return {
        "seq": letter.seq,
        "msg_id": letter.id,
        "thread_id": letter.thread,
        "de": letter.sender,
        "a": letter.recipient,
        "objet": letter.subject,
        "corps": letter.body,
        "type": letter.type,
        "priorite": letter.priority,
        "etat": mail.STAGES[letter.stage],
        "mien": entry.outgoing,
        "geste_humain": entry.incoming and letter.acked_at is None and not is_ordinary(letter),
        "postee_a": iso(letter.created_at),
        "guichet_a": iso(letter.carried_at),
        "recue_a": iso(letter.delivered_at or letter.injected_at),
        "accusee_a": iso(letter.acked_at),
        "en_souffrance": _overdue(entry, now) if entry.overdue else None,
    }


def own_mail(operator: str, own: OwnMail) -> Json:
    """All but the letters, which go under `OWN_LETTERS`."""
    result = {"moi": operator, "plafond": own.ceiling, "au_dela_du_plafond": own.beyond}
    refused = [{"msg_id": letter.id, "raison": reason} for letter, reason in own.refused]
    return {**result, "accuses_refuses": refused} if refused else result


def name_summaries(summaries: Sequence[NameSummary], now: int) -> Json:
    return {"pairs": [_name_summary(each, now) for each in summaries]}


def _name_summary(summary: NameSummary, now: int) -> Json:
    present, overdue = summary.present, None
    if summary.overdue:
        attempts = max(entry.letter.attempts for entry in summary.overdue)
        overdue = {"lettres": len(summary.overdue), **_overdue(summary.overdue[0], now), "tentatives": attempts}
    return {
        "nom": summary.name,
        "chaises": sum(peer.is_chair for peer in present),
        "en_service": bool(present),
        "libelle": _LABELS[summary.status],
        "designee": next((chair.session.session_id for chair in chairs_among(present) if chair.designated), None),
        "en_souffrance": overdue,
    }


def _overdue(entry: Entry, now: int) -> Json:
    return {
        "depuis_h": max(0, now - entry.letter.created_at) // 3_600_000,
        "tentatives": entry.letter.attempts,
        "motif": mail.waiting(entry.blocker)["motif"] if entry.blocker else None,
    }


# The rest is for the page alone. Its text is for a person, so hidden characters are spelt out.


def page_letter(entry: Entry, now: int, *, whole: bool = False) -> Json:
    letter, blocker = entry.letter, entry.blocker
    body = letter.body if whole else letter.body[:EXCERPT]
    return {
        **headline(letter),
        "body": visible(body),
        "clipped": len(body) < len(letter.body),
        "opens_thread": letter.thread in (letter.id, letter.batch),
        "priority": letter.priority,
        "type": letter.type,
        "stage": letter.stage,
        "stamps": {
            "waiting": iso(letter.created_at),
            "carried": iso(letter.carried_at),
            "delivered": iso(letter.delivered_at or letter.injected_at),
            "acked": iso(letter.acked_at),
        },
        "lapsed": fence.lapse_of(letter, now),
        "overdue": entry.overdue,
        "stuck": entry.stuck,
        "why": reasons.words(blocker) if blocker else None,
        "outgoing": entry.outgoing,
        "incoming": entry.incoming,
        "ordinary": is_ordinary(letter),
    }


def gist(words: str) -> str:
    return visible(clipped(" ".join(words[:1000].split()), 120))


def headline(letter: Letter) -> Json:
    return {
        "seq": letter.seq,
        "id": letter.id,
        "thread": letter.thread,
        "from": one_line(short(letter.sender)),
        "to": one_line(short(letter.recipient)),
        "subject": one_line(letter.subject) or None,
        "gist": gist(letter.body),
        "at": iso(letter.created_at),
    }


def letter_page(page: LetterPage, now: int) -> Json:
    return {"letters": [page_letter(entry, now) for entry in page.entries], "before": page.before}


def whole_letter(entry: Entry, status: LetterStatus, now: int) -> Json:
    timeline = [{"at": iso(event.at), "text": reasons.happening(event)} for event in status.timeline]
    return {**page_letter(entry, now, whole=True), "timeline": timeline}


def stuck_mail(stuck: StuckMail) -> Json:
    blocker = stuck.blocker
    return {
        "name": one_line(blocker.name),
        "code": blocker.code,
        "stuck": stuck.stuck,
        "why": reasons.words(blocker),
        "count": stuck.count,
        "through": str(stuck.newest),
        "overdue": stuck.overdue,
        "at_least": stuck.at_least,
        "letters": list(map(headline, stuck.letters)),
        "remedies": list(stuck.remedies),
        "candidates": [peer.short_id for peer in blocker.candidates],
        "suggestions": list(blocker.suggestions),
    }


def colleague(colleague: Colleague) -> Json:
    peer, listed = colleague.peer, people.colleague(colleague)
    return {
        **{key: one_line(listed[key]) or None for key in ("description", "project", "model", "harness")},
        "title": one_line(listed["session_name"]) or None,
        **{key: listed[key] for key in ("unread", "wake", "blocked")},
        "address": peer.short_id,
        "lineage": peer.lineage,
        "branch": one_line(colleague.branch) or None,
        "designated": peer.designated,
        "linked": colleague.office is not None,
        "chair": peer.is_chair or (colleague.office is not None and "#" in peer.id),
        "state": colleague.reach.state,
        "overdue": colleague.overdue,
    }


def plain_session(plain: PlainSession) -> Json:
    listed = people.plain_session(plain)
    return {
        **{key: listed[key] for key in ("address", "state", "reachable")},
        "title": one_line(plain.session.title) or None,
        "folder": one_line(plain.session.folder) or None,
    }


def postmaster_entry(event: Event) -> Json:
    said = {key: one_line(str(event.detail.get(key) or "")) for key in ("id", "outcome", "detail", "session_id")}
    return {**said, "from": one_line(event.actor), "at": iso(event.at)}
