"""Peers, lineages, old names and tables."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.peer import Caller, Forward, Peer, Table
from ...model.record import Json
from ...model.reports import Colleague, Lineage, PlainSession, Reaping, Redirection
from ...model.routing import Route
from .. import reasons
from ..text import iso

KINDS = {"chair": "instance", "card": "lineage", "ambiguous": "ambigu", "unknown": "unknown"}
PROOFS = {"gone": "processus-parti", "recycled": "pid-recycle"}
BOOKKEEPING = (
    *("pid", "proc_start", "hostname", "house", "metadata_json", "instance_session_id", "is_primary"),
    *("heartbeat_at", "registered_at"),
)


def peer(found: Peer) -> Json:
    return {
        "id": found.id,
        "status": found.status,
        "lineage": found.lineage if found.is_chair else None,
        "description": found.description,
        "project": found.project,
        "project_path": found.folder,
        "model": found.model,
        "harness": found.harness,
        "session_id": found.session_id,
        "instance_session_id": found.session_id,
        "session_name": found.title,
        "house": found.house,
        "hostname": found.hostname,
        "pid": found.process.pid if found.process else None,
        "proc_start": found.process.started if found.process else None,
        "is_primary": int(found.designated),
        "registered_at": iso(found.registered_at),
        "last_seen": iso(found.last_seen),
        "heartbeat_at": iso(found.last_seen) if found.is_chair else None,
        "dead_at": iso(found.ended_at) if found.status == "dead" else None,
        "metadata_json": found.raw,
    }


def registered(found: Peer, was: str | None) -> Json:
    result = {"registered": True, "peer": peer(found)}
    if was in (None, found.lineage):
        return result
    return {
        **result,
        "note": f"Mail to {was} stays there, unless `valxos-chaise forward {was} {found.lineage}` is run.",
    }


def colleague(found: Colleague) -> Json:
    each, reach = found.peer, found.reach
    wake: Json = {"ok": reach.way is not None, "way": reach.way}
    if reach.obstacle:
        wake.update(reason=reach.obstacle, message=reasons.of_colleague(found))
    result = {
        **peer(each),
        "chaise": each.short_id,
        "nom": each.title,
        "adresse_humaine": each.titled_address,
        "designee": each.designated,
        "state": reach.state if each.is_chair else None,
        "branch": found.branch,
        "unread": found.unread,
        "en_souffrance": found.overdue,
        "wake": wake,
    }
    if found.office:
        result.update(office=found.office, lineage=each.lineage, state=reach.state, registered_at=None)
    if each.is_chair:
        result.update(chaise_designee=each.designated, attended=each.attended)
    return {**result, "masque_par_alias": found.alias.new} if found.alias else result


def directory(colleagues: Sequence[Colleague], redirections: Sequence[Redirection], include_ended: bool) -> Json:
    return {
        "peers": list(map(colleague, colleagues)),
        "aliases": [_alias(each.forward) for each in redirections if each.forward.always],
        "include_dead": include_ended,
        "roster": [],
    }


def plain_session(found: PlainSession) -> Json:
    session = found.session
    return {
        "id": f"session:{session.session_id}",
        "address": found.address,
        "session_id": session.session_id,
        "session_name": session.title,
        "project_path": session.folder,
        "house": session.house,
        "pid": session.process.pid,
        "state": found.presence.state,
        "attended": session.attended,
        "reachable": found.presence.way is not None,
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


def lost_designee(chair: Peer | None) -> Json | None:
    if chair is None:
        return None
    return {"session": chair.session_id, "statut": chair.status, "depuis": iso(chair.ended_at)}


def lineage(found: Lineage) -> Json:
    designee = found.designee
    return {
        "lineage": found.name,
        "chaises": len(found.chairs),
        "designee": designee.session_id if designee else None,
        "kind": KINDS[found.route.kind],
        "designee_morte": lost_designee(found.lost_designee),
        "chaise_designee": designee.id if designee else None,
        "sans_chaise_designee": found.route.kind == "ambiguous",
    }


def lineages(found: Sequence[Lineage]) -> Json:
    return {"lignees": list(map(lineage, found))}


def chairs(found: Lineage, every_chair: Sequence[Peer], old_names: Sequence[str]) -> Json:
    summary = lineage(found)
    return {
        "lignee": found.name,
        "resolution": summary["kind"],
        "designee": summary["designee"],
        "designee_morte": summary["designee_morte"],
        "anciens_noms": list(old_names),
        "chaises": list(map(_chair, every_chair)),
    }


def designated(chair: Peer) -> Json:
    return {"designee": True, "lignee": chair.lineage, "session": chair.session_id, "chaise": chair.short_id}


def released(name: str, chairs_changed: int) -> Json:
    return {"liberee": True, "lignee": name, "chaises_touchees": chairs_changed}


def redirections(found: Sequence[Redirection]) -> Json:
    return {"anciens_noms": [{**_redirection(each), "alias": each.forward.always} for each in found]}


def forwarded(found: Redirection) -> Json:
    return {"reexpedie": True, **_redirection(found), "porte_encore_ce_nom": bool(found.bearers)}


def aliased(found: Redirection, force: bool) -> Json:
    return {
        "alias": True,
        "nom": found.forward.old,
        **{key: _redirection(found)[key] for key in ("lignee", "depose_at", "resolution", "mene_a")},
        "masquait": _mask(found),
        "chaises_detournees": [each.id for each in found.bearers if each.is_chair],
        "lettres_passees": found.past_letters,
        "force": force,
    }


def forward_ended(forward: Forward) -> Json:
    return {"ended": True, "ancien_nom": forward.old, "lignee": forward.new, "alias": forward.always}


def reaping(found: Reaping) -> Json:
    reaped = [
        {"id": chair.id, "pid": chair.process.pid if chair.process else None, "raison": PROOFS.get(proof, proof)}
        for chair, proof in found.reaped
    ]
    return {"moissonnees": len(reaped), "abstenues": len(found.undecided), "chaises": reaped}


def table(found: Table) -> Json:
    return {"name": found.name, "address": f"table:{found.name}", "members": list(found.members)}


def _alias(forward: Forward) -> Json:
    filed_at = iso(forward.filed_at)
    return {"id": forward.old, "alias_de": forward.new, "kind": "alias", "note": forward.note, "depose_at": filed_at}


def _chair(chair: Peer) -> Json:
    return {
        "session": chair.session_id,
        "chaise": chair.short_id,
        "nom": chair.title,
        "adresse": chair.titled_address,
        "maison": chair.house,
        "pid": chair.process.pid if chair.process else None,
        "statut": chair.status,
        "vue": iso(chair.last_seen),
        "designee": chair.designated,
    }


def _redirection(found: Redirection) -> Json:
    return {
        "ancien_nom": found.forward.old,
        "lignee": found.forward.new,
        "note": found.forward.note,
        "depose_at": iso(found.forward.filed_at),
        "resolution": KINDS[found.route.kind],
        "sert": found.applies,
        "mene_a": _ends(found.route),
        "masque_par": None if found.applies else _mask(found),
    }


def _ends(route: Route) -> list[str]:
    return [each.id for each in ([route.holder] if route.holder else route.candidates)]


def _mask(found: Redirection) -> str | None:
    if not found.bearers:
        return None
    return "chaise-vivante" if any(each.is_chair for each in found.bearers) else "fiche-heritee"
