"""Refusals and failures. The code is stable; the words beside it are not."""

from __future__ import annotations

from ...model.errors import Problem
from ...model.peer import Caller
from ...model.record import Json

CODES = {
    "sender-claim": "expediteur-refuse",
    "reader-claim": "releve-refusee",
    "signer-claim": "accuse-refuse",
    "not-its-reader": "accuse-refuse-lettre",
    "unknown-letter": "lettre-inconnue",
    "no-chair": "chaise-refusee",
    "chair-is-live": "desinscription-refusee",
    "unknown-recipient": "destinataire-inconnu",
    "no-recipient": "destinataire-manquant",
    "no-body": "corps-manquant",
    "no-id": "msg_id-manquant",
}


def problem(found: Problem) -> Json:
    details = dict(found.details)
    result: Json = {"refus": CODES.get(found.code, found.code), "motif": str(found)}
    if isinstance(caller := details.pop("caller", None), Caller):
        result.update(raison=str(found), derivee=caller.id, origine=caller.origin)
        if found.code == "not-its-reader":
            result.update(refuse=True, signataire=caller.id, destinataire=details.pop("recipient"))
    if "claimed" in details:
        result["declare"] = details.pop("claimed")
    if "id" in details and found.code not in ("chair-is-live", "unknown-peer", "ambiguous-peer"):
        result["msg_id"] = details.pop("id")
    return {**result, **details}
