"""Why a letter waits, in plain words, each with what would free it."""

from ..model.address import POOL, short
from ..model.dialog import PERMISSION, Dialog
from ..model.letter import Event
from ..model.operator_view import Need
from ..model.reasons import Reason
from ..model.reports import Blocker, Colleague, Outcome
from . import fence
from .text import clipped, one_line, quoted, span, token, tokens

_NEXT_TURN = "it will see the letter at its next turn"
_MOVED = " Its folder has gone. If that is now {new}, write to {new}, or run `valxos-chaise forward {old} {new}`."
_A_POOL = " A pool takes tasks, and no letters: withdraw this one, and add a task for {pool}."
_UNNAMED_RUN = (
    "only an unattended run has the name {name} ({run}: a one-shot prompt, or an SDK's host), so the letter waits. "
    "Start that with VALXOS_SELF={name} for it to get the mail, and VALXOS_WAKE=always for mail to wake it."
)

REASONS = {
    Reason.UNKNOWN: "nobody has the name {name}; the letter waits until somebody does.{suggestions}",
    Reason.UNKNOWN_CHAIR: "{name} has no such chair; the letter waits.{suggestions}",
    Reason.AWAY: "{name} has no session in service; the letter waits for its next one.{moved}",
    Reason.CARD: "{name} reads its own inbox, and is not woken; it gets the letter when it next looks.",
    Reason.AMBIGUOUS: "{name} has {count} live chairs ({candidates}) and none is designated{lost}; "
    "choose one with `valxos-chaise designate {name} CHAIR`.",
    Reason.AMBIGUOUS_ADDRESS: "the address could mean {candidates}; resend the letter to one of them.",
    Reason.NO_HOUSE: f"the config folder of {{name}} is not on record, so it cannot be woken; {_NEXT_TURN}.",
    Reason.HOUSE_UNSCANNED: "{name} runs under a config folder that is not scanned; add it to VALXOS_HOUSES.",
    Reason.NO_SOCKET: f"{{name}} has no socket and no monitor, so it cannot be woken; {_NEXT_TURN}.",
    Reason.NO_WAKE: f"the agent program of {{name}} cannot be woken; {_NEXT_TURN}, "
    "or at once if it is waiting in inbox(wait_seconds).",
    Reason.NO_HOOKS: "the hooks of {name} do not run (valxos-doctor says why), so it cannot be woken; "
    "it must call inbox.",
    Reason.RING_QUEUED: "{name} has a ring in its queue, and will see the letter when that or its user starts a turn.",
    Reason.RING_FAILED: f"{{name}} did not answer its last ring, which will be tried again; {_NEXT_TURN}.",
    Reason.NO_COURIER: "nothing is running that could wake {name}; start `facteur`, install the plugin, "
    "or, if it has that, reconnect its server with /mcp.",
    Reason.WAKE_NEVER: f"{{name}} is not woken, because VALXOS_WAKE is never; {_NEXT_TURN}.",
    Reason.INBOUND_HOLD: f"{{name}} is not woken, because its crossSessionInbound is hold; {_NEXT_TURN}.",
    Reason.INBOUND_REFUSE: f"{{name}} is not woken, because its crossSessionInbound is refuse; {_NEXT_TURN}.",
    Reason.POLICY_UNKNOWN: "{name} is not woken, because what its user allows cannot be learned: "
    f"one of its settings files cannot be read, or its terminal was not found; {_NEXT_TURN}.",
    Reason.BYPASS: "{name} bypasses permission prompts, or may, so it is not woken unless its user sets VALXOS_WAKE "
    f"to always or, in their own Claude Code settings, crossSessionInbound to accept; {_NEXT_TURN}.",
    Reason.BACKGROUND: "{name} runs in the background, which hides its user's VALXOS_WAKE, so it is not woken unless "
    f"the env of their own Claude Code settings has VALXOS_WAKE=auto; {_NEXT_TURN}.",
    Reason.UNATTENDED: f"{{name}} is an unattended run, which is woken only if VALXOS_WAKE is always; {_NEXT_TURN}.",
    Reason.BRAKED: "the loop brake is on: {name} was woken too often for this sender "
    f"(VALXOS_BRAKE_RINGS); rings resume within minutes, or {_NEXT_TURN}.",
    Reason.BRAKED_UNTIL_TYPED: "the loop brake is on: {name} has been kept going too long (VALXOS_BRAKE_TURNS); "
    "rings resume when its user types.",
    Reason.OUT_OF_RINGS: "{name} was shown the letter and reminded twice, and has not acknowledged it; "
    "look in on that session, or resend the letter.",
    Reason.NO_SESSION: "no live session answers to {name}; `valxos-peers --plain` lists those that do.",
    Reason.AMBIGUOUS_SESSION: "several sessions answer to {name}; resend the letter to one.{suggestions}",
    Reason.NO_FACTEUR: "{name} has no plugin, so the letter waits for a Facteur: "
    "run `facteur` or `valxos-messenger up`.",
    Reason.NO_SOCKET_PLAIN: "{name} has neither the plugin nor a socket; restart it with the plugin, and resend.",
    Reason.WAKE_NEVER_PLAIN: "{name} has no plugin, and VALXOS_WAKE is never, so the letter cannot be put to it.",
    Reason.PUSH_FAILED: "the socket of {name} did not take the letter, which will be tried again.",
    Reason.PUSHED: "the socket of {name} took the letter; no answer has acknowledged it yet.",
    Reason.OUT_OF_PUSHES: "the letter was put to {name} three times, and no answer has acknowledged it; "
    "look in on that session, then withdraw or resend it.",
    Reason.CLIENT_HELD: "{name} holds the message for its user's approval; approve it in that session.",
    Reason.CLIENT_REFUSED: "{name} refused the message (crossSessionInbound, or its user); it is not tried again.",
    Reason.CLIENT_EXPIRED: "{name} held the message, and nobody approved it in time; resend it to ask again.",
    Reason.CLIENT_DROPPED: "{name} dropped the message, as too many came at once or its session was ending.",
    Reason.LINK_PENDING: "the link to {name} is not approved yet; `valxos-messenger link status` says how it stands.",
    Reason.LINK_DISCONNECTED: "the link to {name} is disconnected; `valxos-messenger link connect` resumes it.",
    Reason.LINK_REVOKED: "the link to {name} was revoked; its mail waits until the office is let in again.",
    Reason.LINK_AWAY: "the office {name} is away; its mail waits until it is back.",
    Reason.LINK_UNKEPT: "nothing keeps the link to {name} running; "
    "start `facteur`, or run `valxos-messenger link sync`.",
    Reason.LINK_UNSERVED: "the link server is not running, so {name} cannot call; run `valxos-messenger link serve`.",
    Reason.LINK_SILENT: "the office {name} has the letter, but the link is down, so nothing more is known.",
    Reason.LINK_AMBIGUOUS: "{name} could mean several live chairs; one must be designated, in that office.",
    Reason.LINK_REFUSED: "the office {name} refused the letter ({refusal}); withdraw it, or resend it.",
    Reason.LINK_DOUBLE: "{name} refuses this office, because an older copy of it is linked too; "
    "`valxos-doctor` says what to do.",
    Reason.LINK_TOO_SLOW: "it is large, and has failed to cross to {name}; it is tried again, or you can withdraw it.",
    Reason.WITHDRAWN_UNTOLD: "it was withdrawn, but the office {name} has not been told yet; "
    "until then its reader may act on it.",
    Reason.WITHDRAWN: "it was withdrawn, and wakes nobody; it stays until {name} acknowledges it.",
    Reason.EXPIRED: "it has expired, and wakes nobody; it stays until {name} acknowledges it, or you can resend it.",
    Reason.UNACKNOWLEDGED: "it was shown to {name}, who has not acknowledged it yet.",
    Reason.QUIET: "low priority wakes nobody; {name} will see it at its next turn.",
    Reason.BLOCKED: "{name} is blocked at {dialog}, and does nothing until its user answers.",
    Reason.BUSY: "{name} is in the middle of a turn, and will see it after the running tool.",
    Reason.INTERRUPTED: "the last turn of {name} was interrupted; it will see the letter when its user types.",
    Reason.ON_ITS_WAY: "nothing stands in its way: {name} is being woken.",
    Reason.TAKEN: "this name's mail goes to {name}; read it from that session.",
    Reason.FORWARDED: "this name's mail is forwarded to {name}.",
}

_EVENTS = {
    "posted": "posted by {actor}",
    "held": "held ({reason})",
    "rung": "{actor} was rung ({way})",
    "ring-failed": "{actor} could not be rung ({reason})",
    "pushed": "written to the socket of {actor}",
    "receipt": "{actor} reported the message {status}",
    "crossed": "stored in the office {actor}",
    "refused": "refused by the office {actor} ({reason})",
    "stop-held": "{actor} was kept from stopping",
    "shown": "shown to {actor} ({via})",
    "begun": "shown in part to {actor}",
    "printed": "printed by the monitor of {actor}",
    "acknowledged": "acknowledged by {actor}",
    "answered": "answered by {actor} in {reply}",
    "withdrawn": "withdrawn by {actor}",
    "resent": "sent again to {to} as {letter_id}",
    "forwarded": "{actor} forwarded the mail of {old} to {new}",
    "forward-ended": "{actor} ended the forward of {old} to {new}",
    "designated": "{actor} designated {chair}",
    "released": "{actor} cleared the designation of {lineage}",
    "task": "{task} is {state}",
    "sender-told": "its sender was told that it waits ({reason})",
    "seated": "{actor} has arrived",
    "registered": "{actor} has arrived",
    "retired": "{actor} has left",
}


def words(blocker: Blocker) -> str:
    lost, suggestions = blocker.lost_designee, blocker.suggestions
    text = (_UNNAMED_RUN if blocker.unnamed_run else REASONS[blocker.code]).format(
        run=blocker.unnamed_run and token(blocker.unnamed_run.short_id),
        name=token(blocker.name),
        dialog=dialog(blocker.blocked) if blocker.blocked else "a prompt",
        refusal=quoted(blocker.refusal or "", 200),
        moved=_MOVED.format(old=token(blocker.name), new=token(blocker.moved_to)) if blocker.moved_to else "",
        count=len(blocker.candidates),
        candidates=tokens(peer.short_id for peer in blocker.candidates[:8]),
        lost=f", as {token(lost.short_id)} has ended" if lost else "",
        suggestions=f" Did you mean {tokens(suggestions, between=' or ')}?" if suggestions else "",
    )
    if blocker.code is Reason.UNKNOWN and blocker.name.lower().startswith(POOL):
        text += _A_POOL.format(pool=token(blocker.name))
    if blocker.blocked and blocker.code is not Reason.BLOCKED:
        text += " " + words(blocker.replace(code=Reason.BLOCKED))
    return one_line(text)


def after_ending(outcome: Outcome) -> str:
    """What becomes of the letters whose readers' sessions have ended."""
    acked = outcome.ended_after_ack
    if not acked:
        return "The letter waits for the next."
    rest = " For the others it waits." if len(acked) < len(outcome.ended) else ""
    return f"{tokens(acked)} had acknowledged the letter, so it will not return: resend it to ask again.{rest}"


def dialog(dialog: Dialog) -> str:
    if dialog.kind != PERMISSION:
        return "a question"
    return f"a permission prompt for {token(dialog.tool)}" if dialog.tool else "a permission prompt"


def awaited(outcome: Outcome) -> str:
    """How a wait for answers stands, for the person who looks on."""
    names = tokens((short(letter.recipient) for letter in outcome.unanswered), 80)
    blocked = (f"{token(each.name)} is blocked at {dialog(each.blocked)}" for each in outcome.blocked if each.blocked)
    return "; ".join([f"Waiting for {names}", *blocked])


def waited(need: Need, now: int) -> str:
    return one_line(f"{need.what} has waited {span(now - need.since)}")


def advice(need: Need) -> str:
    return words(need.blocker) if need.blocker else one_line(need.remedy)


def of_colleague(colleague: Colleague) -> str:
    """Why it cannot be woken. What is wrong with a link is said of the whole office."""
    code = colleague.reach.obstacle or Reason.ON_ITS_WAY
    return words(Blocker(code=code, name=colleague.broken_link or colleague.peer.short_id))


def happening(event: Event) -> str:
    """One line of a letter's timeline."""
    details = {**event.detail, "actor": short(event.actor or "")}
    if "chair" in details:
        details["chair"] = short(str(details["chair"]))
    for key in details.keys() & {"reply", "letter_id"}:
        details[key] = fence.prefix(str(details[key])) or details[key]
    ours = ("via", "way")
    try:
        text = _EVENTS[event.kind].format(**{k: v if k in ours else token(str(v), 200) for k, v in details.items()})
    except KeyError:  # an imported event, in another program's words
        text = token(event.kind)
    if event.kind == "answered" and event.detail.get("withdrawn"):
        text += ", which was then withdrawn"
    return one_line(text)


def news(event: Event) -> str:
    """For a person: any event of the journal. One that has no words here gives its kind, actor and details."""
    if event.kind in _EVENTS:
        return happening(event)
    actor = f" by {short(event.actor)}" if event.actor else ""
    details = ", ".join(f"{key}: {clipped(str(value), 80)}" for key, value in event.detail.items() if value is not None)
    return one_line(f"{event.kind}{actor} ({details})" if details else event.kind + actor)
