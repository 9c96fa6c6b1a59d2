"""Who is calling. Hooks, Guichet, monitor and commands all ask here, and ask again on every call.

None of this is authentication: whoever can open the office can call itself anything.
"""

from ... import harnesses
from ...harnesses.base import Evidence
from ...host import processes
from ...model import routing
from ...model.address import ADDRESS_LIMIT, composed, parse
from ...model.errors import Refusal
from ...model.letter import checked_line
from ...model.peer import BY_HOSTNAME, Caller, Chair, Session, chairs_among
from ...store import peers
from ..office import Office
from . import renamed, sessions

COMMAND = Evidence(door="command")


def identify(office: Office, evidence: Evidence = COMMAND) -> Caller:
    """The chair of the session that the caller runs in, seated if need be; or else a card."""
    name, variable = office.settings.own_name or (None, "")
    if name and parse(name).handle:
        return _chair_named(office, name, variable)
    session, chair = _whereabouts(office, evidence)
    where = chair.session if chair else session
    if name and where and harnesses.of(where.harness).is_inherited(office.settings, where, variable):
        name = None
    if name:
        name = renamed.in_its_own_script(office, name, chair)
    if session and not session.session_id:
        session = None
    if name and evidence.door != "hook" and _is_another(office, evidence, name, session, chair):
        return Caller(name=name, origin=variable)
    if session:
        chair = sessions.attend(office, session, chair, evidence)
    if chair:
        return Caller.at(chair).replace(origin=variable) if name == chair.lineage else Caller.at(chair)
    if name:
        return Caller(name=name, origin=variable)
    if evidence.door == "hook" or where or _session_id(office):
        raise Refusal(
            "no-chair",
            f"this runs in an agent session that has no chair in {office.paths.root}: "
            "run `valxos-messenger install` outside any sandbox, or set VALXOS_SELF to a name",
        )
    return Caller(name=renamed.of_this_machine(office), origin=BY_HOSTNAME)


def chairs_around(office: Office, evidence: Evidence) -> list[Chair] | None:
    """The chairs in the process that the caller runs in, if that is one that holds several."""
    host = _nearest_session(office, evidence)
    if host is None or host.session_id:
        return None
    return [chair for chair in chairs_among(peers.in_service(office.db)) if chair.session.process == host.process]


def check_name(office: Office, caller: Caller, claimed: str | None, code: str) -> None:
    """A `self` or `from` is a request, not a credential: it must lead back to the caller."""
    if not (claimed := checked_line("claimed name", claimed, ADDRESS_LIMIT)):
        return
    claimed = composed(claimed)
    roster, address = office.roster(), parse(claimed)
    if address.handle or address.title:
        if (route := roster.route(claimed)).leads_to(caller) and not route.earlier:
            return
    elif caller.name.lower() in map(str.lower, routing.follow(claimed, roster)):
        return
    raise Refusal(
        code,
        f"you are {caller.id} (by {caller.origin}), not {claimed}: set VALXOS_SELF to act under another name",
        caller=caller,
        claimed=claimed,
    )


def _whereabouts(office: Office, evidence: Evidence) -> tuple[Session | None, Chair | None]:
    """The caller's session and its chair. Either may be known without the other."""
    settings = office.settings
    if evidence.signal:
        session = harnesses.of(evidence.harness).hook_session(settings, evidence.signal)
    else:
        session = _nearest_session(office, evidence)
    if session is None and not evidence.signal and (session_id := _session_id(office)):
        roster = office.roster()
        chairs = [chair for chair in peers.by_session(office.db, session_id) if roster.probed(chair).in_service]
        if chairs:
            return None, _only(chairs, session_id)
        live = (session for harness in harnesses.ALL for session in harness.sessions(settings))
        session = next((session for session in live if session.session_id == session_id), None)
    return session, peers.by_process(office.db, session.process, session.slot) if session else None


def _nearest_session(office: Office, evidence: Evidence) -> Session | None:
    """The nearest ancestor wins, so a run nested in another session is its own chair."""
    for pid, words in processes.forebears():
        for harness in harnesses.ALL:
            likely = harness.is_run_by(words) or harness.is_above(office.settings)
            session = harness.session_at(pid, office.settings, evidence) if likely else None
            if session and pid in processes.ancestors():
                return session
    return None


def _session_id(office: Office) -> str | None:
    return next(filter(None, (harness.session_variable(office.settings) for harness in harnesses.ALL)), None)


def _only(chairs: list[Chair], session_id: str) -> Chair:
    if len(chairs) > 1:
        raise Refusal(
            "no-chair",
            f"session {session_id} is open twice, and this process cannot see which is its own: "
            f"set VALXOS_SELF to {' or '.join(chair.short_id for chair in chairs)}",
        )
    return chairs[0]


def _is_another(office: Office, evidence: Evidence, name: str, session: Session | None, chair: Chair | None) -> bool:
    """Whether a name given to this process is a card's, rather than the name of the session around it."""
    if chair:
        return name not in (chair.lineage, chair.named)
    if session is None:
        return False
    return evidence.door == "command" or harnesses.of(session.harness).in_shell(office.settings, session)


def _chair_named(office: Office, address: str, variable: str) -> Caller:
    route = office.roster().route(address)
    if route.chair is None or not route.direct:
        raise Refusal("no-chair", f"{variable}={address} is no live chair: valxos-peers lists them")
    return Caller.at(route.chair).replace(origin=variable)
