"""The files of cc2cc v1: `to-<name>/inbox/*.json`, `to-<name>/done/*.json`, `status/<name>-heartbeat.json`.

They are only read. Importing them twice makes no twins.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path

from ...host import files
from ...model.address import is_name
from ...model.errors import BadInput
from ...model.letter import Letter
from ...model.moves import Remark, V1Import
from ...model.peer import Peer
from ...model.record import Json
from ...office.office import Office, Write, wall_clock
from ...store import peers
from . import mail, names
from .adopting import BREATH_SECONDS
from .broker import BATCH_CHARACTERS, BATCH_ROWS
from .values import line, moment, text

FILE_BYTES = 16 * 1024 * 1024
SAMPLE = 5
_HEARTBEAT = "-heartbeat.json"


def run(root: str, office: Office | None, progress: Callable[[int, int], None]) -> V1Import:
    """With no office, it only reports."""
    reader = _Reader(Path(root), office.now() if office else wall_clock())
    paths, cards = reader.letter_files(), reader.cards()
    sample: list[Letter] = []
    batch: list[Letter] = []
    count = finished = new = characters = 0
    for number, path in enumerate(paths, 1):
        if letter := reader.letter(path):
            batch.append(letter)
            if len(sample) < SAMPLE:
                sample.append(letter)
            count += 1
            finished += bool(letter.acked_at)
            characters += len(letter.body)
        if number == len(paths) or len(batch) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            new += _store(office, batch) if office else 0
            batch, characters = [], 0
            progress(number, len(paths))
    if office:
        with office.write(durable=True) as write:
            _register(write, cards)
    return V1Import(
        root=root,
        applied=office is not None,
        files=len(paths),
        letters=count,
        finished=finished,
        new=new,
        sample=tuple(sample),
        cards=tuple(cards),
        skipped=tuple(reader.skipped),
        warnings=tuple(reader.warnings),
    )


def _store(office: Office, batch: list[Letter]) -> int:
    with office.write(durable=True) as write:
        new = sum(mail.take(write, letter)[1] for letter in batch)
    time.sleep(BREATH_SECONDS)
    return new


def _register(write: Write, cards: list[Peer]) -> None:
    """An old heartbeat says nothing about a name that this office already knows."""
    for card in cards:
        if not peers.named(write.db, card.lineage):
            peers.add(write.db, card)
            write.alert_everyone()


class _Reader:
    def __init__(self, root: Path, now: int) -> None:
        if root.exists() and not root.is_dir():
            raise BadInput(f"{root} is a file: give the folder that holds the to-NAME folders")
        self._root, self._now = root, now
        self.skipped: list[Remark] = []
        self.warnings: list[Remark] = []

    def letter_files(self) -> list[Path]:
        mailboxes = [folder for folder in self._listing(self._root) if folder.name.startswith("to-")]
        return [path for mailbox in mailboxes for tray in ("inbox", "done") for path in self._listing(mailbox / tray)]

    def letter(self, path: Path) -> Letter | None:
        if (found := self._object(path)) is None:
            return None
        content = found.get("content")
        bodies = (found.get("body"), found.get("text"), content.get("text") if isinstance(content, dict) else content)
        if (body := next((each for each in bodies if isinstance(each, str) and each.strip()), None)) is None:
            self.skipped.append(_remark(path, "it has no text under body, text or content.text"))
            return None
        row = {
            "msg_id": _first(found, "id", "msg_id") or f"v1-{text(path.stem)}",
            "sender": _first(found, "from", "sender"),
            "recipient": _first(found, "to", "recipient") or path.parents[1].name.removeprefix("to-"),
            "subject": _first(found, "subject"),
            "thread_id": _first(found, "thread_id", "threadId", "replyTo"),
            "msg_type": _first(found, "msg_type", "type"),
            "priority": _first(found, "priority"),
            "created_at": _first(found, "created_at", "timestamp"),
        }
        letter = mail.letter_of({**row, "body": body, "source": f"cc2cc-v1:{path.parent.name}"}, self._now)
        if row["created_at"] and not moment(row["created_at"]):
            self.warnings.append(_remark(path, f"its time {row['created_at'][:40]!r} is not ISO 8601: it is dated now"))
        if row["priority"] and row["priority"].lower() != letter.priority:
            self.warnings.append(_remark(path, f"its priority {row['priority'][:40]!r} is unknown: it is normal"))
        raw = json.dumps({"filePath": text(path), "raw": found})
        return letter.replace(raw=raw, acked_at=self._now if path.parent.name == "done" else None)

    def cards(self) -> list[Peer]:
        paths = (path for path in self._listing(self._root / "status") if path.name.lower().endswith(_HEARTBEAT))
        return list(filter(None, map(self._card, paths)))

    def _card(self, path: Path) -> Peer | None:
        if (found := self._object(path)) is None:
            return None
        name = _first(found, "agent", "name") or text(path.name[: -len(_HEARTBEAT)])
        if not is_name(name):
            self.skipped.append(_remark(path, f"{name[:80]!r} is not a name that a card can have"))
            return None
        row = {
            "id": name,
            "status": "offline" if (_first(found, "status") or "offline").lower() in ("offline", "dead") else "active",
            "description": _first(found, "context"),
            "project_path": _first(found, "project_path"),
            "hostname": _first(found, "hostname"),
            "last_seen": _first(found, "timestamp"),
            "metadata_json": json.dumps({"source": "cc2cc-v1-heartbeat", "raw": found}),
        }
        return names.peer_of(row, self._now).replace(imported_session=_first(found, "session_id"))

    def _listing(self, folder: Path) -> list[Path]:
        try:
            return [folder / name for name in sorted(files.names_in(str(folder))) if not name.startswith(".")]
        except OSError as error:
            self.skipped.append(_remark(folder, f"this folder cannot be read ({error.strerror})"))
            return []

    def _object(self, path: Path) -> Json | None:
        try:
            return _load(path)
        except BadInput as problem:
            self.skipped.append(_remark(path, str(problem)))
            return None


def _load(path: Path) -> Json:
    if path.suffix.lower() != ".json":
        raise BadInput("its name does not end in .json")
    if (data := files.read_small(str(path), FILE_BYTES)) is None:
        raise BadInput("it is not a readable file of under 16 MiB")
    if not (content := files.decode(data, "it").strip()):
        raise BadInput("it is empty")
    try:
        found = json.loads(content, strict=False, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is not JSON ({error})") from None
    if not isinstance(found, dict):
        raise BadInput("it holds no JSON object: a file is one letter or one heartbeat")
    return found


def _first(found: Json, *keys: str) -> str | None:
    return next(filter(None, (line(found[key]) for key in keys if type(found.get(key)) in (str, int, float))), None)


def _remark(path: Path, reason: str) -> Remark:
    return Remark(path=text(path), reason=reason)
