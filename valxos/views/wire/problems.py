"""Refusals and failures. The code is stable; the words beside it are not."""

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


def failed(undone: Json, error: Problem) -> Json:
    """`undone` is what a refusal of this call says, such as `sent: false`. After the commit, it was done."""
    if error.details.get("stored"):
        undone = {key: True if value is False else value for key, value in undone.items()}
    return {**undone, **problem(error)}


def problem(error: Problem) -> Json:
    details = dict(error.details)
    result: Json = {"refus": CODES.get(error.code, error.code), "motif": str(error)}
    if isinstance(caller := details.pop("caller", None), Caller):
        result.update(raison=str(error), derivee=caller.id, origine=caller.origin)
        if error.code == "not-its-reader":
            result.update(refuse=True, signataire=caller.id, destinataire=details.pop("recipient"))
    if "claimed" in details:
        result["declare"] = details.pop("claimed")
    if "id" in details and error.code not in ("chair-is-live", "unknown-peer", "ambiguous-peer"):
        result["msg_id"] = details.pop("id")
    return {**result, **details}
