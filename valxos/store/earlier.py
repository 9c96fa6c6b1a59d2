"""What is known of earlier names: those that format 1 gave out, each machine's hostnames, and folders' old paths."""

from .database import Database


def is_from_format_1(db: Database, name: str) -> bool:
    return db.value("SELECT 1 FROM format_1_names WHERE box = ?", (name.lower(),)) is not None


def claim(db: Database, name: str) -> bool:
    """True for the first who asks."""
    return db.run("DELETE FROM format_1_names WHERE box = ?", (name.lower(),)) == 1


def machine_of(db: Database, hostname: str | None) -> str | None:
    machine: str | None = db.value("SELECT machine FROM hosts WHERE hostname = ?", (hostname,))
    return machine


def note_host(db: Database, hostname: str, machine: str) -> None:
    db.run("INSERT INTO hosts VALUES (?1, ?2, 0) ON CONFLICT DO UPDATE SET machine = ?2", (hostname, machine))


def holds_the_mail(db: Database, hostname: str) -> bool:
    return bool(db.value("SELECT holds_mail FROM hosts WHERE hostname = ?", (hostname,)))


def give_the_mail(db: Database, hostname: str, machine: str) -> list[str]:
    """Gives the hostnames under which this machine read its mail until now."""
    before = db.column("SELECT hostname FROM hosts WHERE machine = ? AND machine != '' AND holds_mail", (machine,))
    for each in before:
        db.run("UPDATE hosts SET holds_mail = 0 WHERE hostname = ?", (each,))
    db.run("INSERT OR REPLACE INTO hosts VALUES (?, ?, 1)", (hostname, machine))
    return before


def place_named(db: Database, name: str) -> str | None:
    path: str | None = db.value("SELECT path FROM places WHERE name = ?", (name,))
    return path


def places_called(db: Database, folder: str) -> dict[str, str]:
    """The default names of the worktrees whose own folder is called so, by path."""
    rows = db.rows("SELECT path, name FROM places WHERE substr(path, -length(?1)) = ?1", (f"/{folder}",))
    return {row["path"]: row["name"] for row in rows}
