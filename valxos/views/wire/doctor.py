"""The parts of the doctor's `checks` that have French keys."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...model.letter import Envelope
from ...model.record import Json
from ...model.reports import Blocker, Reaping
from ...model.schedule import Rules
from ..text import iso
from . import people
from .mail import MOTIFS, STAGES

OVERDUE_ROWS = 20


def schema_behind(version: int | None, expected: int, remedy: str) -> Json:
    return {"schemaBehind": {"version": version, "expected": expected, "remede": remedy}}


def facteur(running: bool, pid: int | None, since: int | None, lock: str) -> Json:
    return {"facteur": {"running": running, "pid": pid, "since": iso(since), "verrou": lock}}


def old_services(plists: Sequence[str], beside_ours: bool, live: Sequence[str] | None) -> Json:
    """`live` is None if launchd could not be asked."""
    probe = "failed" if live is None else "ok" if beside_ours else "not-needed"
    found = {"plists": plists, "aCoteDesNotres": beside_ours, "sonde": probe, "nonDesactives": live or []}
    return {"launchdLegacy": found, "launchdLegacyOk": not live}


def peers(in_service: int, total: int, reaping: Reaping, checked: int, *, really: bool) -> Json:
    reaped, undecided = len(reaping.reaped), len(reaping.undecided)
    mode = "moisson" if really else "rapport"
    return {
        "peers": in_service,
        "peersTotal": total,
        "moisson": {"mode": mode, "checked": checked, "reaped": reaped, "abstained": undecided},
        "peersChecked": checked,
        "peersReaped": reaped,
        "peersAbstained": undecided,
        "reaped": people.reaping(reaping)["chaises"],
        "abstained": [
            {"id": chair.id, "pid": chair.session.process.pid, "raison": "sonde-impossible"}
            if chair.session.process.pid
            else {"id": chair.id, "pid": None, "raison": "sans-pid"}
            for chair in reaping.undecided
        ],
    }


def mail(
    stages: Mapping[str, int],
    overdue: Sequence[Json],
    oldest: Sequence[tuple[Envelope, Blocker | None]],
    rules: Rules,
    now: int,
) -> Json:
    """`oldest` has one letter for each of the first rows of `overdue`."""
    by_seq = {row["oldest"]: row for row in overdue}
    rows = [_overdue(by_seq[letter.seq], letter, blocker, now) for letter, blocker in oldest]
    reasons: Counter[str] = Counter()
    for row in rows:
        reasons[row["dernier_motif"]] += row["lettres"]
    return {
        "lettres": {word: stages.get(stage, 0) for stage, word in STAGES.items()},
        "souffrance": {
            "seuils": {"age_ms": rules.overdue_age, "tentatives": rules.overdue_attempts},
            "total": sum(row["letters"] for row in overdue),
            "par_destinataire": rows,
            "motifs": {reason: letters for reason, letters in reasons.items() if reason},
            "destinataires_au_dela_de_la_borne": len(overdue) - len(rows),
        },
    }


def _overdue(row: Json, letter: Envelope, blocker: Blocker | None, now: int) -> Json:
    return {
        "recipient": row["address"],
        "lettres": row["letters"],
        "plus_vieille": {
            "msg_id": letter.id,
            "created_at": iso(letter.created_at),
            "depuis_ms": now - letter.created_at,
        },
        "tentatives_max": row["attempts"],
        "dernier_motif": MOTIFS.get(blocker.code, blocker.code) if blocker else None,
        "prochaine_reprise_ms": None,  # rings are scheduled for a chair, not for a letter
    }
