"""pi, on a Node of its own: it needs 22.19, which few machines have as `node`."""

import platform

from ..model import chat
from ..model.steps import Call
from .base import Client, merge_json

NODE = f"node-linux-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"


class Pi(Client):
    name = command = "pi"
    package, version = "@earendil-works/pi-coding-agent", "1.10.0"  # unpinned, Node 20's npm picks 0.74.2
    companions = (f"{NODE}@22.24.0",)
    pattern = "@earendil-works/pi-coding-agent/dist/bundle/cli.js"
    dialect = chat
    settings_file = ".pi/agent/settings.json"
    quit_command = "/quit"
    prompt_sign, busy_sign = "standin", "Working"

    def prepare(self):
        self.house = self.rig.home / ".pi/agent"
        self.program.unlink()
        self.program.write_text(
            f'#!/bin/sh\nexec "{self.prefix()}/node_modules/{NODE}/bin/node" "{self.executable()}" "$@"\n'
        )
        self.program.chmod(0o755)
        provider = {
            "baseUrl": f"{self.rig.model.url(self.name)}/v1",
            "api": "openai-completions",
            "apiKey": "dummy",
            "models": [{"id": "standin"}],
        }
        merge_json(self.house / "models.json", {"providers": {"standin": provider}})
        self.settings({"defaultProvider": "standin", "defaultModel": "standin"})
        (self.house / "extensions").mkdir()
        (self.house / "extensions/rig.js").write_text(_SAYS_WHO_ASKS)

    def environment(self, session_name):
        return {"PI_OFFLINE": "1", "RIG_SESSION": session_name or "-"}

    def asker(self, request, session_name):
        return super().asker(request, request.headers.get("x-rig-session"))

    def ready(self, session):
        return "RIG-READY" in session.screen() and self.idle(session)  # the prompt shows sooner

    def once_arguments(self, prompt, arguments):
        return [*arguments, "-p", prompt]

    def add_server(self, name, *command):
        program, *arguments = map(str, command)
        server = {"command": program, "args": arguments, "exposure": "direct"}
        merge_json(self.house / "mcp.json", {"mcpServers": {name: server}})

    def shell(self, command):
        return Call("bash", {"command": command})

    def mcp(self, server, tool, arguments):
        return Call(f"mcp__{server}__{tool}", arguments)


_SAYS_WHO_ASKS = """
export default function (pi) {
  pi.on("resources_discover", (_, ctx) => void ctx.ui.setStatus("rig", "RIG-READY")) // after each session_start
  pi.on("before_provider_headers", ({ headers }, ctx) => {
    headers["x-rig-session"] = process.env.RIG_SESSION
    headers["x-session-id"] = ctx.sessionManager.getSessionId()
  })
}
"""
