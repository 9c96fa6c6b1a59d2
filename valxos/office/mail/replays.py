"""A send under an id that its sender has used before stores nothing. It is told all that this leaves undone."""

from ...model.address import TABLE
from ...model.errors import Refusal
from ...model.letter import Draft, Letter
from ...model.peer import Caller
from ...store import letters, task_marks
from ..roster import Roster
from . import lookup


def differences(roster: Roster, caller: Caller, draft: Draft, stored: list[Letter]) -> dict[str, str]:
    """What the draft asks for and the stored letters lack. A field that it leaves out asks for nothing."""
    first = stored[0]
    found = {
        field: value
        for field in ("body", "subject", "thread", "priority", "type", "sender_model")
        if (value := getattr(draft, field)) is not None and value != getattr(first, field)
    }
    if left_out := _left_out(roster, draft, stored):
        found["recipient"] = ",".join(left_out)
    if draft.broadcast and first.batch is None:
        found["broadcast"] = "true"
    if draft.reply_to:
        found.update(_as_a_reply(roster, caller, draft, stored))
    lifetime = None if first.expires_at is None else first.expires_at - first.created_at
    if draft.expires_seconds is not None and int(draft.expires_seconds * 1000) != lifetime:
        found["expires"] = f"{draft.expires_seconds:.10g}s"
    if draft.replaces and _still_stands(roster, caller, draft.replaces):
        found["replaces"] = draft.replaces
    return found


def _as_a_reply(roster: Roster, caller: Caller, draft: Draft, stored: list[Letter]) -> dict[str, str]:
    first, typed, found = stored[0], draft.reply_to or "", {}
    question = _letter(roster, caller, typed)
    if question is None or question.id != first.reply_to:
        found["reply_to"] = typed
    if draft.keep_open != first.interim and not draft.guided:  # a guided reply may be kept open unasked
        found["keep_open"] = str(draft.keep_open).lower()
    elif draft.keep_open and not first.interim:
        found["keep_open"] = "true"
    if draft.outcome and draft.outcome != task_marks.role(roster.db, first):
        found["outcome"] = draft.outcome
    if draft.reply_all and first.batch is None and question and _went_to_others(roster, question):
        found["reply_all"] = "true"
    return found


def _left_out(roster: Roster, draft: Draft, stored: list[Letter]) -> list[str]:
    served = {roster.route(to).name.lower() for letter in stored for to in (letter.recipient, letter.address)}
    asked = [to for to in draft.to if not (stored[0].batch and to.lower().startswith(TABLE))]
    return [to for to in asked if roster.route(to).name.lower() not in served]


def _went_to_others(roster: Roster, question: Letter) -> bool:
    return len(letters.in_batch(roster.db, question.batch or "")) > 1


def _still_stands(roster: Roster, caller: Caller, typed: str) -> bool:
    try:
        return any(not (each.withdrawn_at or each.acked_at) for each in lookup.sending(roster, caller, typed))
    except Refusal:
        return True


def _letter(roster: Roster, caller: Caller, typed: str) -> Letter | None:
    try:
        return lookup.letter(roster, caller, typed)
    except Refusal:
        return None
