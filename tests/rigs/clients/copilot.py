"""GitHub Copilot CLI."""

import json
import re

from valxos.upkeep import jsontext

from ..model import chat
from ..model.steps import Call
from .base import Client, merge, merge_json, replace


class Copilot(Client):
    name = command = "copilot"
    package, version = "@github/copilot", "1.0.102"
    pattern = "@github/copilot-linux-*/copilot"
    dialect = chat
    settings_file = ".copilot/settings.json"
    prompt_sign, busy_sign = "Interactive · ", "Working"
    allowed = ("--allow-tool=shell", "--allow-tool=write")

    def prepare(self):
        self.servers = self.rig.home / ".copilot/mcp-config.json"
        self.settings({"experimental": True, "banner": "never"})  # without which it loads no extension

    def trust(self, folder):
        state = self.rig.home / ".copilot/config.json"  # the client puts a comment at its top
        known = jsontext.loads(state.read_text()) if state.exists() else {}
        replace(state, json.dumps(merge(known, {"trustedFolders": [str(folder)]})))

    def arguments(self, given):
        return [*given, *self.allowed]

    def asker(self, request, session_name):
        """No header names the session, but the system message has its folder."""
        found = re.search(r"session-state/([0-9a-f-]{36})", request.text)
        request.conversation = found and found[1]
        return super().asker(request, session_name)

    def begin_afresh(self, session):
        session.submit("/clear")  # after `/new`, `/exit` would go back to the earlier session

    def environment(self, session_name):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "standin",
            "COPILOT_PROVIDER_BASE_URL": f"{self.rig.model.url(self.name, session_name)}/v1",
        }

    def once_arguments(self, prompt, arguments):
        return ["-p", prompt, *arguments]

    def add_server(self, name, *command):
        program, *arguments = map(str, command)
        entry = {"type": "local", "command": program, "args": arguments, "tools": ["*"]}
        merge_json(self.servers, {"mcpServers": {name: entry}})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A scripted command"})

    def delegate(self, prompt):
        job = {"description": "A scripted job", "name": "job", "prompt": prompt}
        return Call("task", {**job, "agent_type": "general-purpose", "mode": "sync"})

    def mcp(self, server, tool, arguments):
        return Call(f"{server}-{tool}", arguments)
