"""The clients that we have never run. Their files are not ours to edit, so the user gets the block to paste."""

import json

from ...host.settings import Settings
from . import entries
from .base import Wiring


class Pasted(Wiring):
    def __init__(self, name: str, title: str, file: str) -> None:
        self.name, self.title, self._file = name, title, file

    def next_steps(self, settings: Settings) -> list[str]:
        return [
            f"Add this to {self._file} (untested with {self.title}):\n{self._block(settings)}",
            f"{self.title} then has the name {self.name}. It is not shown mail or woken: ask it to call inbox.",
        ]

    def _block(self, settings: Settings) -> str:
        # Such a client may pass its servers no variable at all.
        env = {"VALXOS_SELF": self.name, "VALXOS_MESSENGER_HOME": settings.paths.root}
        entry = {**entries.server(), "env": env}
        if not self._file.endswith(".yaml"):
            return json.dumps({"mcpServers": {entries.SERVER: entry}}, indent=2, ensure_ascii=False)
        lines = (f"    {key}: {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items())
        return "\n".join(["mcp_servers:", f"  {entries.SERVER}:", *lines])


CLIENTS = (
    Pasted("antigravity", "Antigravity", "~/.gemini/config/mcp_config.json"),
    Pasted("hermes", "Hermes", "~/.hermes/config.yaml"),
    Pasted("cursor", "Cursor", "~/.cursor/mcp.json"),
)
