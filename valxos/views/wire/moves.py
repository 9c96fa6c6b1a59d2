"""The answers of the two migrations, of backup and of restore."""

from __future__ import annotations

from ...model.moves import Copy, Relocation, V1Import
from ...model.record import Json
from . import mail, people


def v1_import(found: V1Import) -> Json:
    return {
        "mode": "apply" if found.applied else "dry-run",
        "v1Root": found.root,
        "discoveredMessages": found.files,
        "importableMessages": found.letters,
        "finishedMessages": found.finished,
        "discoveredPeers": len(found.cards),
        "importedMessages": found.letters if found.applied else 0,
        "newMessages": found.new,
        "sampleMessages": [{**mail.letter(letter), "seq": None} for letter in found.sample],
        "peers": list(map(people.peer, found.cards)),
        "skipped": list(map(vars, found.skipped)),
        "warnings": list(map(vars, found.warnings)),
    }


def relocation(found: Relocation) -> Json:
    done = found.marker is not None
    mode, way = ("backup-api", "sqlite-backup") if found.through_sqlite else ("file", "file-copy")
    return {
        "mode": "apply" if done else "dry-run",
        "source": found.source,
        "target": found.target,
        "aside": found.aside,
        "copied": done,
        "source_preserved": True,
        "writers": [],  # with any, there is a refusal instead of this answer
        "databases": list(found.databases),
        "copy_mode": mode if found.databases else None,
        "db_copied_by": way if found.databases and done else None,
        "integrity": ("ok" if found.databases else "absente") if done else None,
        "marker": found.marker,
        "source_sidecars_created": list(found.side_files_made),
        "operator_missing_in_web_env": found.lacks_operator,
        "fichiers": found.files,
        "octets": found.size,
        "ignores": list(found.ignored),
        "links_leaving_office": [{"path": path, "target": to} for path, to in found.outward_links.items()],
    }


def backup(found: Copy) -> Json:
    return {"backed_up": True, **_copy(found)}


def restoration(found: Copy) -> Json:
    return {"restored": True, **_copy(found), "aside": found.aside}


def _copy(found: Copy) -> Json:
    return {
        "path": found.path,
        "office": found.office,
        "letters": found.letters,
        "unacknowledged": found.waiting,
        "bytes": found.size,
        "integrity": "ok",
    }
