"""The rules of `model/` that SQL has to repeat. A property test holds each equal to its original."""

from ..model.address import POST_OFFICE
from ..model.record import Json
from ..model.schedule import Rules

# `Envelope.stage`
STAGE = """CASE WHEN acked_at IS NOT NULL THEN 'acked' WHEN coalesce(delivered_at, injected_at) IS NOT NULL
THEN 'delivered' WHEN carried_at IS NOT NULL THEN 'carried' ELSE 'waiting' END"""

# `Envelope.lapsed_at(:now) is None`
LIVE = "withdrawn_at IS NULL AND (expires_at IS NULL OR expires_at > :now)"

# `schedule.needs_reader`
NEEDS_READER = f"acked_at IS NULL AND {LIVE} AND sender != '{POST_OFFICE}'"

# `schedule.is_overdue`. It takes the parameters of `overdue_at`. The first part can be read from an index.
OVERDUE = f"(created_at <= :stale OR attempts >= :attempts) AND {NEEDS_READER}"

# `Envelope.withdrawn_unseen`; and no chair was given even the start of it.
WITHDRAWN_UNSEEN = """withdrawn_at IS NOT NULL AND delivered_at IS NULL AND injected_at IS NULL
AND NOT EXISTS (SELECT 1 FROM deliveries AS told WHERE told.letter = seq AND told.told_at IS NOT NULL)"""

# Word for word as in the index `letters_by_lane`, or SQLite will not use that.
LANE = "CASE WHEN withdrawn_at IS NULL THEN priority ELSE 'withdrawn' END"


def overdue_at(now: int, rules: Rules) -> Json:
    return {"now": now, "stale": now - rules.overdue_age, "attempts": rules.overdue_attempts}
