"""The rules of `model/` that SQL has to repeat. A property test holds each equal to its original."""

from ..model.record import Json
from ..model.schedule import Rules

# `Envelope.stage`
STAGE = """CASE WHEN acked_at IS NOT NULL THEN 'acked' WHEN coalesce(delivered_at, injected_at) IS NOT NULL
THEN 'delivered' WHEN carried_at IS NOT NULL THEN 'carried' ELSE 'waiting' END"""

# `schedule.is_overdue`. It takes the parameters of `overdue_at`.
OVERDUE = "acked_at IS NULL AND (created_at <= :stale OR attempts >= :attempts)"


def overdue_at(now: int, rules: Rules) -> Json:
    return {"stale": now - rules.overdue_age, "attempts": rules.overdue_attempts}
