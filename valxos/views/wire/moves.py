"""The answers of the two migrations, of backup and of restore."""

from ...model.moves import Copy, Relocation, V1Import
from ...model.record import Json
from . import mail, people


def v1_import(imported: V1Import) -> Json:
    return {
        "mode": "apply" if imported.applied else "dry-run",
        "v1Root": imported.root,
        "discoveredMessages": imported.files,
        "importableMessages": imported.letters,
        "finishedMessages": imported.finished,
        "discoveredPeers": len(imported.cards),
        "importedMessages": imported.letters if imported.applied else 0,
        "newMessages": imported.new,
        "sampleMessages": [{**mail.letter(letter), "seq": None} for letter in imported.sample],
        "peers": list(map(people.peer, imported.cards)),
        "skipped": list(map(vars, imported.skipped)),
        "warnings": list(map(vars, imported.warnings)),
    }


def relocation(move: Relocation) -> Json:
    done = move.marker is not None
    mode, way = ("backup-api", "sqlite-backup") if move.through_sqlite else ("file", "file-copy")
    return {
        "mode": "apply" if done else "dry-run",
        "source": move.source,
        "target": move.target,
        "aside": move.aside,
        "copied": done,
        "source_preserved": True,
        "writers": [],  # with any, there is a refusal instead of this answer
        "databases": list(move.databases),
        "copy_mode": mode if move.databases else None,
        "db_copied_by": way if move.databases and done else None,
        "integrity": ("ok" if move.databases else "absente") if done else None,
        "marker": move.marker,
        "source_sidecars_created": list(move.side_files_made),
        "operator_missing_in_web_env": move.lacks_operator,
        "fichiers": move.files,
        "octets": move.size,
        "ignores": list(move.ignored),
        "links_leaving_office": [{"path": path, "target": to} for path, to in move.outward_links.items()],
    }


def backup(copy: Copy) -> Json:
    return {"backed_up": True, **_copy(copy)}


def restoration(copy: Copy) -> Json:
    return {"restored": True, **_copy(copy), "aside": copy.aside}


def _copy(copy: Copy) -> Json:
    return {
        "path": copy.path,
        "office": copy.office,
        "letters": copy.letters,
        "unacknowledged": copy.waiting,
        "bytes": copy.size,
        "integrity": "ok",
    }
