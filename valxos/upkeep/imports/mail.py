"""A foreign letter: reading it from the Node program's columns, and storing it exactly once."""

from hashlib import sha256

from ...model.letter import ID_LIMIT, PRIORITIES, SUBJECT_LIMIT, TYPES, Envelope, Event, Letter
from ...model.record import Json
from ...office import Write
from ...store import archive, events, letters
from .values import as_raw, line, moment, parsed, text

MARKERS = ("carried_at", "injected_at", "delivered_at", "acked_at")
_READ = frozenset(
    {"rowid", "seq", "msg_id", "sender", "recipient", "thread_id", "subject", "body", "priority", "msg_type"}
    | {"created_at", "source", "raw_json", "sender_model", "envoi_id", "reponse_a", "facteur_not_before_ms", *MARKERS}
)
_ZERO_BY_DEFAULT = ("sans_reveil", "sans_copie", "reservices")
_EVENT_COLUMNS = ("rowid", "id", "msg_id", "agent_id", "event_type", "event_at", "detail_json")
_SAME_EVENTS = {"acked": "acknowledged", "monitor_injected": "printed"}


def letter_of(row: Json, now: int) -> Letter:
    """No row is refused. A value that does not fit gets its default, and stays in `raw`."""
    get = row.get
    kept = {name: value for name, value in row.items() if name not in _READ and value is not None}
    kept = {name: value for name, value in kept.items() if value or name not in _ZERO_BY_DEFAULT}

    def word(column: str, words: tuple[str, ...], default: str) -> str:
        if (found := (line(get(column)) or default).lower()) not in words:
            kept[column] = get(column)
        return found if found in words else default

    priority, kind = word("priority", PRIORITIES, "normal"), word("msg_type", TYPES, "message")
    if get("sans_reveil") and priority == "normal":  # `low` is our word for a letter that wakes nobody
        priority, kept["priority"] = "low", priority
    kept.update({at: get(at) for at in ("created_at", *MARKERS) if line(get(at)) and not moment(get(at))})
    if (subject := line(get("subject"))) and len(subject) > SUBJECT_LIMIT:
        subject, kept["subject"] = subject[:SUBJECT_LIMIT], subject
    sender, recipient = line(get("sender")) or "unknown", line(get("recipient")) or "unknown"
    letter_id, body = line(get("msg_id")) or "", text(get("body"))
    if not (0 < len(letter_id) <= ID_LIMIT and letter_id.isprintable()):  # nobody could acknowledge it
        letter_id, kept["msg_id"] = f"adopted-{_digest(letter_id, sender, recipient, body)}", get("msg_id")
    return Letter(
        seq=get("rowid") or 0,
        id=letter_id,
        sender=sender,
        recipient=recipient,
        address=recipient,
        thread=line(get("thread_id")) or line(get("envoi_id")) or letter_id,
        subject=subject,
        body=body,
        priority=priority,
        type=kind,
        sender_model=line(get("sender_model")),
        source=line(get("source")) or "cc2cc-v2",
        batch=line(get("envoi_id")),
        reply_to=line(get("reponse_a")),
        created_at=moment(get("created_at")) or now,
        raw=as_raw(get("raw_json"), "raw_json", kept),
    ).replace(**markers_of(row, now))


def markers_of(row: Json, now: int) -> dict[str, int]:
    return {marker: moment(row[marker]) or now for marker in MARKERS if line(row.get(marker))}


def event_of(row: Json, seq: int | None, now: int) -> Event | None:
    """In our words where we have one for it. None for a letter's creation, which `take` records for all."""
    kind = text(row.get("event_type"))
    if kind == "created" and seq:
        return None
    found = parsed(row.get("detail_json") or "{}")
    detail = found if isinstance(found, dict) else {"detail": found}
    unknown = [name for name in row if name not in _EVENT_COLUMNS or (name == "msg_id" and not seq)]
    detail.update({name: text(row[name]) for name in unknown if row[name] is not None})
    if kind.endswith("_delivered"):
        kind, detail["via"] = "shown", kind.removesuffix("_delivered").replace("_", " ")
    at, actor = moment(row.get("event_at")) or now, line(row.get("agent_id"))
    return Event(at=at, kind=_SAME_EVENTS.get(kind, kind), actor=actor, letter=seq, detail=detail)


def take(write: Write, letter: Letter) -> tuple[Envelope, bool]:
    """The letter as stored, and whether it is new. If another letter has its id, it gets a longer one."""
    while (found := letters.by_id(write.db, letter.id)) and _substance(found) != _substance(letter):
        letter = letter.replace(id=f"{letter.id[: ID_LIMIT - 13]}~{_digest(letter.id, *_substance(letter))}")
    if found:
        return mark(write, found, {at: getattr(letter, at) for at in MARKERS if getattr(letter, at)}), False
    if letter.acked_at is None:
        route = write.roster.route(letter.address)
        write.alert(route)
        if route.direct and route.holder:
            letter = letter.replace(address=route.holder.id)
    stored = letters.add(write.db, letter, seq=letter.seq if letter.seq > archive.last_seq(write.db) else None)
    posted = Event(at=stored.created_at, kind="posted", actor=stored.sender, letter=stored.seq, detail={})
    events.add(write.db, posted)
    return stored, True


def mark(write: Write, letter: Envelope, markers: dict[str, int]) -> Envelope:
    """Set the markers that it lacks."""
    new = {marker: at for marker, at in markers.items() if letters.stamp(write.db, letter, marker, at)}
    if "acked_at" in new:
        write.alert(write.roster.route(letter.address))
    return letter.replace(**new)


def _substance(letter: Letter) -> tuple[str, str, str]:
    return letter.sender, letter.recipient, letter.body


def _digest(*parts: str) -> str:
    """The same for the same letter, so that a second import makes no twin."""
    return sha256("\0".join(parts).encode()).hexdigest()[:12]
