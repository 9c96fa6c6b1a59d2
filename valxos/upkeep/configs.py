"""Our entries in a file of the user's: adding them, and taking them out again.

The file is backed up, and keeps its other entries, layout, byte-order mark, line ends, mode and
symlink. One that cannot be edited safely is left alone, and the user is given the block to paste.
"""

import codecs
import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..host import files
from ..host.settings import Settings
from ..model.errors import Refusal
from ..model.record import Json, Record
from . import changes, jsontext
from .changes import Change
from .ledger import EDITS, Ledger

Edit = Callable[[str], str]

# What an edit raises on text that does not parse, or on an entry of the wrong shape.
_UNSAFE = (ValueError, TypeError, AttributeError, LookupError, RecursionError, OSError)
_MAX_BYTES = 16 * 1024 * 1024


class Config(Record):
    """One for each file. An edit is given the text with plain line ends; empty if there is no file."""

    what: str
    path: Path
    add: Edit  # changes nothing the second time; raises Refusal where only --force may go on
    remove: Edit  # takes out ours and nothing else

    def install(self, settings: Settings) -> Change:
        try:
            old, new = self._edited(self.add)
        except Refusal as refusal:
            return self._change(changes.CONFLICT, str(refusal))
        except _UNSAFE as error:
            return self._change(changes.MANUAL, f"{_why(error)}. Add this to it:\n{self.add('').strip()}")
        return self._replace(old, new, lambda: self._note_and_write(Ledger(settings), old, new))

    def uninstall(self, settings: Settings) -> Change:
        """If nobody has touched the file since the install, its former bytes come back."""
        ledger = Ledger(settings)
        note = ledger.get(EDITS, self.path) or {}
        try:
            old, new = self._edited(self.remove)
        except _UNSAFE as error:
            if not note and "valxos" not in changes.text_of(self.path):
                return self._change(changes.UNCHANGED)
            return self._change(changes.MANUAL, f"{_why(error)}. Take this out of it:\n{self.add('').strip()}")
        former = note.get("backup") and files.read_small(note["backup"], _MAX_BYTES)
        exact = old is not None and note.get("written") == _digest(old) and bool(former is not None or note["new"])

        def make() -> None:
            if not exact:
                self._back_up(ledger, old)
            self._write(old, former if exact else new)
            if exact and note["backup"]:
                files.remove(note["backup"])
            ledger.put(EDITS, self.path, None)

        return self._replace(old, former if exact else new, make)

    def is_installed(self) -> bool:
        """Whether the file holds our entries, just as an install would write them now."""
        return self._would_change(self.add) is False

    def is_outdated(self) -> bool:
        """Whether an install would change it, or would with --force."""
        return bool(self._would_change(self.add))

    def has_ours(self) -> bool:
        """Whether it holds any entry of ours, even an outdated one."""
        return bool(self._would_change(self.remove))

    def was_edited(self, settings: Settings) -> bool:
        return Ledger(settings).get(EDITS, self.path) is not None

    def _would_change(self, edit: Edit) -> bool | None:
        try:
            text = _decode(self._read())
            return edit(text) != text
        except Refusal:
            return True
        except _UNSAFE:
            return None

    def _read(self) -> bytes | None:
        data = files.read_small(str(self.path), _MAX_BYTES)
        if data is None and os.path.exists(self.path):
            raise ValueError("it is not a readable file")
        return data

    def _edited(self, edit: Edit) -> tuple[bytes | None, bytes | None]:
        old = self._read()
        if (text := edit(_decode(old))) == _decode(old):
            return old, old
        real = Path(os.path.realpath(self.path))
        if old is not None and not os.access(real, os.W_OK):
            raise ValueError("it is read-only")
        if closed := changes.read_only_folder(real):
            raise ValueError(f"{closed} is read-only")
        if old is not None and os.geteuid() not in (0, real.stat().st_uid):  # its replacement would be ours
            raise ValueError("it belongs to another user")
        return old, _encode(text, like=old or b"")

    def _replace(self, old: bytes | None, new: bytes | None, make: Callable[[], None]) -> Change:
        if old == new:
            return self._change(changes.UNCHANGED)
        if new is None:
            return self._change(changes.REMOVED).replace(make=make)
        status = changes.CREATED if old is None else changes.CHANGED
        return self._change(status).replace(preview=changes.diff(_decode(old), _decode(new)), make=make)

    def _note_and_write(self, ledger: Ledger, old: bytes | None, new: bytes | None) -> None:
        note, restorable = ledger.get(EDITS, self.path), True
        if note is None or old is None or note["written"] != _digest(old):
            note = {"backup": self._back_up(ledger, old), "new": old is None}
            restorable = not self.has_ours()  # or an uninstall would bring older entries of ours back
        ledger.put(EDITS, self.path, {**note, "written": _digest(new or b"") if restorable else None})
        self._write(old, new)

    def _back_up(self, ledger: Ledger, data: bytes | None) -> str | None:
        if data is None:
            return None
        ledger.backups.mkdir(mode=0o700, parents=True, exist_ok=True)
        backup = str(changes.backup_path(ledger.backups / f"{self.path.parent.name.lstrip('.')}-{self.path.name}"))
        files.write_whole(backup, data.decode(errors="surrogateescape"), durable=True)
        return backup

    def _write(self, old: bytes | None, new: bytes | None) -> None:
        if self._read() != old:
            raise Refusal("conflict", "another program changed it meanwhile: run this command again")
        real = Path(os.path.realpath(self.path))
        if new is None:
            real.unlink()
            return
        real.parent.mkdir(parents=True, exist_ok=True)
        before = None if old is None else real.stat()
        mode = before.st_mode & 0o777 if before else 0o600
        files.write_whole(str(real), new.decode(errors="surrogateescape"), mode, durable=True)
        real.chmod(mode)  # whatever the umask
        if before:
            with suppress(PermissionError):  # a group that we are not in
                os.chown(real, before.st_uid, before.st_gid)

    def _change(self, status: str, detail: str = "") -> Change:
        return Change(what=self.what, path=str(self.path), status=status, detail=detail)


def json_edit(mutate: Callable[[Json], object]) -> Edit:
    """An edit of JSON, comments allowed, from a function that changes the parsed object in place."""

    def edit(text: str) -> str:
        source = text if text.strip() else "{}\n"
        if not isinstance(config := jsontext.loads(source), dict):
            raise ValueError("it is not a JSON object")
        mutate(config)
        edited = jsontext.rewrite(source, json.loads(json.dumps(config)))
        return text if edited == source else edited

    return edit


def prune(config: Json, *keys: str) -> None:
    """After taking ours out of `config[a][b]`, drop each of those levels that is left empty."""
    if keys and keys[0] in config:
        if isinstance(inner := config[keys[0]], dict):
            prune(inner, *keys[1:])
        if inner in ({}, []):
            del config[keys[0]]


def _decode(data: bytes | None) -> str:
    if b"\0" in (data := data or b""):
        raise ValueError("it is not UTF-8 text")
    text = data.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")
    return text.replace("\r\n", "\n") if _is_crlf(data) else text


def _encode(text: str, like: bytes) -> bytes:
    data = (text.replace("\n", "\r\n") if _is_crlf(like) else text).encode(errors="surrogateescape")
    return codecs.BOM_UTF8 + data if like.startswith(codecs.BOM_UTF8) else data


def _is_crlf(data: bytes) -> bool:
    return 0 < data.count(b"\r\n") == data.count(b"\n")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _why(error: BaseException) -> str:
    cause = error if isinstance(error, ValueError | OSError) else "an entry has the wrong shape"
    return f"left alone, as it cannot be edited safely ({cause})"
