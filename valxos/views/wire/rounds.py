"""What the Facteur prints when it ends."""

from collections import Counter

from ...model.record import Json
from ...model.reports import Tally
from .mail import MOTIFS

OUTCOMES = {
    **MOTIFS,
    "rung": "remis-au-guichet",
    "unreachable": "boite-injoignable",
    "timeout": "delai-depasse",
    "ring-refused": "depot-refuse",
    "braked": "plafond-boite",
}


def one_round(tally: Tally) -> Json:
    outcomes: Counter[str] = Counter()
    for code, number in tally.items():
        outcomes[OUTCOMES.get(code, code)] += number
    taken, rung = sum(tally.values()), tally.get("rung", 0)
    return {"prises": taken, "remises": rung, "ajournees": taken - rung, "motifs": outcomes}


def daemon(rounds: int, *, started: bool = True) -> Json:
    return {"parti": started, "tours": rounds}
