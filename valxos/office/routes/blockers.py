"""Whether a chair can be woken, and what stands in the way if not."""

from ... import harnesses
from ...host import bell, processes
from ...model import schedule, wake
from ...model.brake import Brake
from ...model.dialog import Dialog
from ...model.peer import Chair
from ...model.reasons import Reason
from ...model.wake import Presence, Reach
from ...store import dialogs, peers, rings, task_marks
from ..roster import Roster


def policy(roster: Roster, chair: Chair) -> str:
    """The chair's own, or else the office's for its harness."""
    settings = roster.settings
    if not chair.wake and settings.from_environment("WAKE") and chair.session.process.pid in processes.ancestors():
        settings = settings.as_filed()  # the chair was not given this value, so it is a daemon's or a project's
    return chair.wake or settings.wake_of(chair.session.harness)


def reach(roster: Roster, chair: Chair) -> Reach:
    presence = harnesses.of(chair.session.harness).presence(roster.settings, chair)
    seen = Reach(state=wake.state_of(chair, presence, roster.now), in_view=presence.in_view)
    forbidden = wake.forbids_ring(chair, policy(roster, chair), presence.inbound, in_background=presence.in_background)
    if forbidden:
        return seen.replace(obstacle=forbidden)
    topic = bell.chair_topic(chair)
    seen = seen.replace(socket_ignored=_is_socket_ignored(roster, chair, presence))
    needs_monitor = chair.ring.failed or not presence.way or seen.socket_ignored
    if needs_monitor and roster.bells.is_listening(bell.MONITOR, topic):
        return seen.replace(way="monitor")
    if not presence.in_view and not roster.bells.is_listening(bell.COURIER, topic):
        return seen.replace(obstacle=Reason.HOUSE_UNSCANNED)
    return seen.replace(way=presence.way) if presence.way else seen.replace(obstacle=presence.obstacle)


def reach_at_present(roster: Roster, chair: Chair) -> Reach:
    """As `reach`, but a way counts only while it works and some courier is running to take it."""
    usual = reach(roster, chair)
    if usual.way in (None, "monitor"):
        return usual
    if chair.ring.number and chair.ring.report:
        return usual.replace(way=None, obstacle=Reason(f"client-{chair.ring.report}"))
    if not any(roster.bells.is_listening(bell.COURIER, t) for t in (bell.chair_topic(chair), bell.EVERYTHING)):
        return usual.replace(way=None, obstacle=Reason.NO_COURIER)
    return usual.replace(way=None, obstacle=Reason.RING_FAILED) if chair.ring.failed or usual.socket_ignored else usual


def dialog_of(roster: Roster, chair: Chair) -> Dialog | None:
    """What a chair is blocked at, if anything."""
    return harnesses.of(chair.session.harness).open_dialog(chair, dialogs.of(roster.db, chair))


def brake(roster: Roster, chair: Chair) -> Brake:
    start, end = roster.now - roster.rules.brake_window, roster.now + schedule.CLOCK_TOLERANCE
    senders = rings.senders_between(roster.db, chair, start, end)
    return Brake(
        rules=roster.rules,
        is_exempt=roster.settings.is_operator,
        woken_for=senders,
        nudges=chair.turn.nudges,
        is_listed=lambda letter: task_marks.is_listed(roster.db, letter),
    )


def lost_designee(roster: Roster, lineage: str) -> Chair | None:
    chair = peers.designee(roster.db, lineage)
    chair = chair and roster.probed(chair)
    return chair if chair and not chair.in_service else None


def _is_socket_ignored(roster: Roster, chair: Chair, presence: Presence) -> bool:
    """Once the monitor has taken over from such a socket, it keeps the job for as long as the session runs."""
    if wake.ignores_rings(chair, presence):
        return True
    if presence.way != "socket" or not chair.ring.at or chair.ring.failed:
        return False
    monitored = roster.bells.is_listening(bell.MONITOR, bell.chair_topic(chair))
    return monitored and rings.monitor_took_over(roster.db, chair)
