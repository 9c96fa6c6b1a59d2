"""Letters and threads, for the page to draw. None of it marks anything."""

from collections.abc import Iterable

from flask import Blueprint, Response, request

from valxos.client import page
from valxos.model.errors import Refusal
from valxos.model.operator_view import Entry, Facets
from valxos.model.quoting import token
from valxos.model.record import Json
from valxos.model.reports import Selection
from valxos.views.wire import door as wire
from valxos.views.wire import reading
from valxos.web import colours
from valxos.web.context import answer, clerk, number, posted_texts

A_PAGE = 40
MOST_KEPT = 500

routes = Blueprint("reading", __name__, url_prefix="/api")


@routes.get("/letters")
def letters() -> Response:
    query = _asked("q")
    selection = Selection(
        query=query, peer=_asked("peer"), thread=_asked("thread"), everything=_asked("scope") == "all"
    )
    wanted = Facets(priority=_asked("priority"), type=_asked("type"), state=_asked("state"))
    found = page.letters(clerk(), selection, wanted, A_PAGE, _seq("before"))
    if not _asked("drawn"):
        return answer(wire.letter_page(found, clerk().office.now()))
    return answer({"letters": _drawn(found.entries, query), "kept": _drawn(_kept(), query), "before": found.before})


@routes.get("/letter")
def letter() -> Response:
    entry, status = page.letter(clerk(), request.args.get("id", ""))
    whole = wire.whole_letter(entry, status, clerk().office.now())
    return answer({**whole, "tree": _tree(whole["body"]), "exact": entry.letter.body} if _asked("drawn") else whole)


@routes.get("/threads")
def threads() -> Response:
    found = page.latest_threads(clerk(), A_PAGE + 1, _seq("before"))
    before = found[A_PAGE - 1].last.seq if len(found) > A_PAGE else None
    return answer({"threads": list(map(reading.thread, found[:A_PAGE])), "before": before})


@routes.get("/thread")
def thread() -> Response:
    typed = _asked("id") or ""
    found = page.thread(clerk(), typed, _seq("after"), _asked("at"))
    if found is None:
        raise Refusal("unknown-letter", f"no thread or letter has the id {token(typed)}")
    stretch = {"letters": _drawn(found.entries), "earlier": found.earlier, "until": found.until}
    return answer({"thread": reading.thread(found.summary), "kept": _drawn(_kept()), **stretch})


@routes.post("/colours")
def colour() -> Response:
    return answer({"runs": colours.runs(*posted_texts("language", "code"))})


def _asked(key: str) -> str | None:
    return request.args.get(key, "").strip() or None


def _seq(key: str) -> int | None:
    return number(text, key) if (text := _asked(key)) else None


def _kept() -> tuple[Entry, ...]:
    """The letters that the page has on show and wants news of, whether or not they still belong in its list."""
    seqs = [number(text, "kept") for text in (_asked("kept") or "").split()]
    return page.by_seqs(clerk(), seqs[:MOST_KEPT])


def _drawn(entries: Iterable[Entry], query: str | None = None) -> list[Json]:
    rows = []
    for sending in page.sendings(clerk(), entries):
        row = reading.sending(sending, clerk().office.now())
        if query:
            subject, body = sending.entry.letter.subject or "", sending.entry.letter.body
            row.update(reading.hits(subject, body, page.hits(query, f"{subject}\n{body}")))
        rows.append({**row, "tree": _tree(row["body"])})
    return rows


def _tree(text: str) -> object:
    from valxos.web import bodies  # a door that serves only scripts never loads the parser

    return bodies.tree(text)
