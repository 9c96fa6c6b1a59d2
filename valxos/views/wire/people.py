"""Peers, lineages, old names and tables."""

from collections.abc import Sequence

from ...model.dialog import Dialog
from ...model.peer import Caller, Chair, Forward, Peer, Table
from ...model.record import Json
from ...model.reports import Colleague, Lineage, PlainSession, Reaping, Redirection
from ...model.routing import Route
from .. import reasons
from ..text import iso
from . import overlaps

KINDS = {"chair": "instance", "card": "lineage", "ambiguous": "ambigu", "unknown": "unknown"}
PROOFS = {"gone": "processus-parti", "recycled": "pid-recycle"}
BOOKKEEPING = (
    *("pid", "proc_start", "hostname", "house", "metadata_json", "instance_session_id", "is_primary"),
    *("heartbeat_at", "registered_at"),
)


def peer(peer: Peer) -> Json:
    session = peer.session if isinstance(peer, Chair) else None
    session_id = session.session_id if session else peer.imported_session
    return {
        "id": peer.id,
        "status": peer.status,
        "lineage": session and peer.lineage,
        "description": peer.description,
        "project": peer.project,
        "project_path": peer.folder,
        "model": peer.model,
        "harness": session and session.harness,
        "session_id": session_id,
        "instance_session_id": session_id,
        "session_name": session and session.title,
        "house": session and session.house,
        "hostname": peer.hostname,
        "pid": (session and session.process.pid) or None,
        "proc_start": (session and session.process.started) or None,
        "is_primary": int(peer.designated),
        "registered_at": iso(peer.registered_at),
        "last_seen": iso(peer.last_seen),
        "heartbeat_at": session and iso(peer.last_seen),
        "dead_at": iso(peer.ended_at) if peer.status == "dead" else None,
        "metadata_json": peer.raw,
    }


def registered(who: Peer, was: str | None) -> Json:
    result = {"registered": True, "peer": peer(who)}
    if was in (None, who.lineage):
        return result
    return {
        **result,
        "note": f"Mail to {was} stays there, unless `valxos-chaise forward {was} {who.lineage}` is run.",
    }


def blocked(dialog: Dialog | None) -> Json | None:
    return {"on": dialog.kind, "tool": dialog.tool, "since": iso(dialog.since)} if dialog else None


def colleague(colleague: Colleague) -> Json:
    each, reach = colleague.peer, colleague.reach
    chair = each if isinstance(each, Chair) else None
    wake: Json = {"ok": reach.way is not None, "way": reach.way}
    if reach.obstacle:
        wake.update(reason=reach.obstacle, message=reasons.of_colleague(colleague))
    result = {
        **peer(each),
        "chaise": each.short_id,
        "nom": chair and chair.session.title,
        "adresse_humaine": chair and chair.titled_address,
        "designee": each.designated,
        "state": reach.state if each.is_chair else None,
        "blocked": blocked(reach.blocked),
        "branch": colleague.branch,
        "unread": colleague.unread,
        "en_souffrance": colleague.overdue,
        "wake": wake,
    }
    if colleague.office:
        result.update(office=colleague.office, lineage=each.lineage, state=reach.state, registered_at=None)
    if chair:
        result.update(chaise_designee=each.designated, attended=chair.session.attended)
    if colleague.conflicts:
        result["overlaps"] = overlaps.conflicts(colleague.conflicts)
    return {**result, "masque_par_alias": colleague.alias.new} if colleague.alias else result


def directory(colleagues: Sequence[Colleague], redirections: Sequence[Redirection], include_ended: bool) -> Json:
    return {
        "peers": list(map(colleague, colleagues)),
        "aliases": [_alias(each.forward) for each in redirections if each.forward.always],
        "include_dead": include_ended,
        "roster": [],
    }


def plain_session(plain: PlainSession) -> Json:
    session = plain.session
    return {
        "id": f"session:{session.session_id}",
        "address": plain.address,
        "session_id": session.session_id,
        "session_name": session.title,
        "project_path": session.folder,
        "house": session.house,
        "pid": session.process.pid,
        "state": plain.presence.state,
        "attended": session.attended,
        "reachable": plain.presence.way is not None,
    }


def whoami(caller: Caller, office: str) -> Json:
    return {
        "id": caller.id,
        "name": caller.name,
        "address": caller.chair.short_id if caller.chair else caller.name,
        "kind": "chair" if caller.chair else "card",
        "origin": caller.origin,
        "runtime": office,
    }


def lost_designee(chair: Chair | None) -> Json | None:
    if chair is None:
        return None
    return {"session": chair.session.session_id, "statut": chair.status, "depuis": iso(chair.ended_at)}


def lineage(lineage: Lineage) -> Json:
    designee = lineage.designee
    return {
        "lineage": lineage.name,
        "chaises": len(lineage.chairs),
        "designee": designee.session.session_id if designee else None,
        "kind": KINDS[lineage.route.kind],
        "designee_morte": lost_designee(lineage.lost_designee),
        "chaise_designee": designee.id if designee else None,
        "sans_chaise_designee": lineage.route.kind == "ambiguous",
    }


def lineages(lineages: Sequence[Lineage]) -> Json:
    return {"lignees": list(map(lineage, lineages))}


def chairs(named: Lineage, every_chair: Sequence[Chair], old_names: Sequence[str]) -> Json:
    summary = lineage(named)
    return {
        "lignee": named.name,
        "resolution": summary["kind"],
        "designee": summary["designee"],
        "designee_morte": summary["designee_morte"],
        "anciens_noms": list(old_names),
        "chaises": list(map(_chair, every_chair)),
    }


def designated(chair: Chair) -> Json:
    return {"designee": True, "lignee": chair.lineage, "session": chair.session.session_id, "chaise": chair.short_id}


def released(name: str, chairs_changed: int) -> Json:
    return {"liberee": True, "lignee": name, "chaises_touchees": chairs_changed}


def redirections(redirections: Sequence[Redirection]) -> Json:
    return {"anciens_noms": [{**_redirection(each), "alias": each.forward.always} for each in redirections]}


def forwarded(redirection: Redirection) -> Json:
    return {"reexpedie": True, **_redirection(redirection), "porte_encore_ce_nom": bool(redirection.bearers)}


def aliased(redirection: Redirection, force: bool) -> Json:
    return {
        "alias": True,
        "nom": redirection.forward.old,
        **{key: _redirection(redirection)[key] for key in ("lignee", "depose_at", "resolution", "mene_a")},
        "masquait": _mask(redirection),
        "chaises_detournees": [each.id for each in redirection.bearers if each.is_chair],
        "lettres_passees": redirection.past_letters,
        "force": force,
    }


def forward_ended(forward: Forward) -> Json:
    return {"ended": True, "ancien_nom": forward.old, "lignee": forward.new, "alias": forward.always}


def reaping(reaping: Reaping) -> Json:
    reaped = [
        {"id": chair.id, "pid": chair.session.process.pid or None, "raison": PROOFS.get(proof, proof)}
        for chair, proof in reaping.reaped
    ]
    return {"moissonnees": len(reaped), "abstenues": len(reaping.undecided), "chaises": reaped}


def table(table: Table) -> Json:
    return {"name": table.name, "address": f"table:{table.name}", "members": list(table.members)}


def _alias(forward: Forward) -> Json:
    filed_at = iso(forward.filed_at)
    return {"id": forward.old, "alias_de": forward.new, "kind": "alias", "note": forward.note, "depose_at": filed_at}


def _chair(chair: Chair) -> Json:
    return {
        "session": chair.session.session_id,
        "chaise": chair.short_id,
        "nom": chair.session.title,
        "adresse": chair.titled_address,
        "maison": chair.session.house,
        "pid": chair.session.process.pid or None,
        "statut": chair.status,
        "vue": iso(chair.last_seen),
        "designee": chair.designated,
    }


def _redirection(redirection: Redirection) -> Json:
    return {
        "ancien_nom": redirection.forward.old,
        "lignee": redirection.forward.new,
        "note": redirection.forward.note,
        "depose_at": iso(redirection.forward.filed_at),
        "resolution": KINDS[redirection.route.kind],
        "sert": redirection.applies,
        "mene_a": _ends(redirection.route),
        "masque_par": None if redirection.applies else _mask(redirection),
    }


def _ends(route: Route) -> list[str]:
    return [each.id for each in ([route.holder] if route.holder else route.candidates)]


def _mask(redirection: Redirection) -> str | None:
    if not redirection.bearers:
        return None
    return "chaise-vivante" if any(each.is_chair for each in redirection.bearers) else "fiche-heritee"
