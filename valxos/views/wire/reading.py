"""Letters and threads as the page draws them."""

from collections.abc import Sequence

from ...model.address import POST_OFFICE
from ...model.operator_view import Sending, ThreadSummary
from ...model.record import Json
from ..text import one_line, visible
from . import door

IN_PLAIN_SIGHT = 200  # characters: a hit further into a letter is also quoted above it
AROUND_A_HIT = 80
_OF_A_COPY = ("seq", "id", "to", "stage", "stamps", "lapsed", "overdue", "stuck", "why", "incoming")


def sending(sending: Sending, now: int) -> Json:
    letter = sending.entry.letter
    copies = (door.page_letter(copy, now) for copy in sending.copies)
    return {
        **door.page_letter(sending.entry, now),
        "batch": letter.batch,
        "copies": [{key: copy[key] for key in _OF_A_COPY} for copy in copies],
        "crossed": list(letter.crossed),
        "replaces": letter.resent_from,
        "replaced_by": sending.replaced_by,
        "notice": letter.source == POST_OFFICE,
        "handout": letter.is_handout,
    }


def hits(subject: str, body: str, spans: Sequence[tuple[int, int]]) -> Json:
    """What a search found. The spans are in the subject and the body, with a line break between them."""
    text = f"{subject}\n{body}"
    passage = None
    in_body = [span for span in spans if span[0] > len(subject)]
    if in_body and in_body[0][0] - len(subject) > IN_PLAIN_SIGHT:
        start, end = in_body[0]
        passage = visible(" ".join(text[start - AROUND_A_HIT : end + AROUND_A_HIT].split()))
    return {"hits": sorted({visible(text[start:end]) for start, end in spans}), "passage": passage}


def thread(summary: ThreadSummary) -> Json:
    return {
        "id": summary.last.thread,
        "subject": one_line(summary.subject) or None,
        "names": list(map(one_line, summary.names)),
        "count": summary.count,
        "unread": summary.unread,
        "last": door.headline(summary.last),
    }
