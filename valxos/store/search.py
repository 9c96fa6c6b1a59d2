"""The word index. Whatever a person types is a valid query: none of it reaches FTS5 as syntax."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from unicodedata import combining, normalize

from ..model.address import box_of
from ..model.letter import Letter
from .database import Database

# Thai, Lao, Myanmar, Khmer, kana, ideographs and hangul: words are not set apart by spaces, so each
# character is indexed as a word, and a query becomes a phrase.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x9FFF), (0xAC00, 0xD7AF), (0x20000, 0x3FFFF))
# A word is also found with the other endings of its row. An index of stems would break `word*`.
_ENDINGS = (
    ("", "s", "ed", "ing"),
    ("e", "es", "ed", "ing"),
    ("y", "ies", "ied"),
    *((last, f"{last}es") for last in "hosxz"),
    *((last, f"{last * 2}ed", f"{last * 2}ing") for last in "bdglmnprt"),
)
_STROKED = {"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i"}  # Unicode takes none of these apart
_WORTH_SHARING = 256 * 1024  # characters that would be indexed again
# A shared row's id is this plus its first letter's seq. It is no letter's, so a process of format 1 that
# meets it fails, where it would otherwise find only the first copy.
_SHARED = 2**61
_VOICING = "\u3099\u309a"  # in kana these make another word, and are no accent


def prepare(body: str) -> None:
    """Fold a body before the write lock is taken, so that `index` finds it done."""
    _body_words(body)


def index(db: Database, letters: Iterable[Letter]) -> None:
    """The copies of one send share one row, if a row for each would take long."""
    for _, alike in groupby(letters, lambda letter: (letter.batch or letter.seq, letter.subject, letter.body)):
        first, *others = copies = list(alike)
        words = f"{_spaced(first.subject or '')}\n{_body_words(first.body)}"
        if len(words) * len(others) > _WORTH_SHARING:
            db.insert("shared_words", {"first": first.seq, "last": others[-1].seq})
            _add_row(db, _SHARED + first.seq, words, copies)
        else:
            for letter in copies:
                _add_row(db, letter.seq, words, [letter])


class Query:
    """Letters must hold every term. A term is a word, `word*`, or `"some words"`.

    The index knows only letters and digits, so a term with other characters (`C++`, `users.email`,
    a lone quote) must also be found as typed, apart from case and accents.
    """

    def __init__(self, text: str) -> None:
        self.phrases: list[str] = []
        self.literals: list[str] = []
        self.marks: str | None = None  # a term with no word in it, as typed
        self._patterns: list[str] = []
        for quoted, bare in re.findall(r'"([^"]*\w[^"]*)"|(\S+)', text):
            has_word = any(character.isalnum() for character in quoted or bare)
            starred = has_word and bare.endswith("*")
            term = bare[:-1] if starred else quoted or bare
            if not has_word:
                self.marks = term
                self._patterns.append(re.escape(term))
            elif (word := _folded(bare)).isascii() and word.isalpha():
                self.phrases.append(f"({' OR '.join(_forms(word))})")
                self._patterns.append(rf"(?<![^\W_])(?:{'|'.join(_forms(word))})(?![^\W_])")
            else:
                phrase = _spaced(term).replace('"', " ")
                self.phrases.append(f'"{phrase}"{"*" if starred else ""}')
                self._patterns.append(r"[\W_]{1,9}".join(map(re.escape, _folded(term).split())))
            if not "".join(_folded(term).split()).isalnum():
                self.literals.append(_folded(term))

    def match(self, boxes: Collection[str] | None) -> str:
        words = f"words : ({' AND '.join(self.phrases)})"
        return f"{words} AND parties : ({' OR '.join(map(_party, boxes))})" if boxes else words

    def accepts(self, letter: Letter) -> bool:
        text = _folded(f"{letter.subject or ''}\n{letter.body}") if self.literals else ""
        return all(literal in text for literal in self.literals)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where its terms stand in a text, which is folded letter for letter so that the places hold."""
        folded = text.translate({ord(each): _folded(each)[:1] or each for each in set(text)})
        return (found.span() for found in re.finditer("|".join(self._patterns), folded))


def candidates(
    db: Database, query: Query, boxes: Collection[str] | None, beyond: int, limit: int, *, newest_first: bool
) -> list[int]:
    """The seqs past `beyond` of the letters that the index gives for a query."""
    past, order = ("<", "DESC") if newest_first else (">", "ASC")
    low, high = (0, min(beyond, _SHARED)) if newest_first else (beyond, _SHARED)
    rows = "SELECT rowid FROM letter_words WHERE letter_words MATCH ? AND rowid > ? AND rowid < ?"
    seqs = db.column(f"{rows} ORDER BY rowid {order} LIMIT ?", (query.match(boxes), low, high, limit))
    if db.value("SELECT 1 FROM shared_words LIMIT 1"):
        copies = db.rows(
            f"SELECT seq, box, sender_box FROM ({rows}) AS hit "
            f"CROSS JOIN shared_words ON first = hit.rowid - {_SHARED} "
            f"CROSS JOIN letters ON seq BETWEEN first AND last WHERE seq {past} ?",
            (query.match(boxes), _SHARED, 2 * _SHARED, beyond),
        )
        seqs += [row["seq"] for row in copies if not boxes or row["box"] in boxes or row["sender_box"] in boxes]
    return sorted(seqs, reverse=newest_first)[:limit]


def _add_row(db: Database, rowid: int, words: str, letters: list[Letter]) -> None:
    boxes = dict.fromkeys(box_of(address) for letter in letters for address in (letter.sender, letter.address))
    db.insert("letter_words", {"rowid": rowid, "words": words, "parties": " ".join(map(_party, boxes))})


@lru_cache(maxsize=1)
def _body_words(body: str) -> str:
    return _spaced(body)


def _party(box: str) -> str:
    return f"p{box.encode().hex()}"  # one token, whatever the name holds


def _forms(word: str) -> list[str]:
    cuts = ((word.removesuffix(end) + row[0], end) for row in _ENDINGS for end in row[1:] if word.endswith(end))
    bases = {word, *(base for base, end in cuts if len(base) >= (2 if end == "s" else 3))}
    stems = ((base.removesuffix(row[0]), row) for base in bases for row in _ENDINGS if base.endswith(row[0]))
    return sorted({stem + end for stem, row in stems for end in row}) if len(word) > 1 else [word]


def _spaced(text: str) -> str:
    text = _folded(text).replace("\0", " ")
    if text.isascii():
        return text
    codes = map(ord, set(text))  # not a regex: one with such ranges takes 7 ms to compile
    return text.translate({code: f" {chr(code)} " for code in codes if any(a <= code <= z for a, z in _UNSPACED)})


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = normalize("NFKD", text).casefold()
    accents = {each: "" for each in set(text) if combining(each) and each not in _VOICING}
    return normalize("NFC", text.translate(str.maketrans(accents | _STROKED)))
