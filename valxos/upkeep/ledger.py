"""What the installer did to this account, so that an uninstall can undo exactly that."""

import json
import os
from pathlib import Path

from ..host import files, paths
from ..host.settings import Settings
from ..model.record import Json

FOLDERS, ASIDE, EDITS, LINKS = "folders", "aside", "edits", "links"


def xdg_folder(settings: Settings, variable: str, default: str) -> Path:
    value = settings.env.get(variable, "")
    return Path(value if value.startswith("/") else paths.expand(default, settings.env))


def data_folder(settings: Settings) -> Path:
    """It holds the plugin, the ledger and the backups of edited files. No mail is in it."""
    return xdg_folder(settings, "XDG_DATA_HOME", "~/.local/share") / "valxos-messenger"


class Ledger:
    """Notes by section and path. Each is saved at once, so an interrupted install can still be undone."""

    def __init__(self, settings: Settings) -> None:
        self.file = data_folder(settings) / "receipt.json"
        self.backups = data_folder(settings) / "backups"

    def section(self, name: str) -> dict[str, Json]:
        found: dict[str, Json] = self._read().get(name, {})
        return found

    def get(self, section: str, path: Path | str) -> Json | None:
        return self.section(section).get(str(path))

    def made_link(self, path: Path) -> bool:
        return path.is_symlink() and self.get(LINKS, path) == {"target": os.readlink(path)}

    def is_only_of_folders(self) -> bool:
        return not any(notes for name, notes in self._read().items() if name != FOLDERS)

    def put(self, section: str, path: Path | str, note: Json | None) -> None:
        """None strikes the note out."""
        sections = self._read()
        notes = sections.setdefault(section, {})
        if notes.get(str(path)) == note:
            return
        notes[str(path)] = note
        if note is None:
            del notes[str(path)]
        if any(sections.values()):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            files.write_whole(str(self.file), json.dumps(sections, indent=2) + "\n")
        else:
            files.remove(str(self.file))

    def _read(self) -> Json:
        """Empty if it is damaged: an uninstall then takes out what it recognises as ours."""
        return files.read_object(str(self.file))
