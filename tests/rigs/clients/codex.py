"""Codex CLI. Its terminals share a daemon, which keeps the first one's environment, unless `--no-daemon`."""

import time

import tomlkit

from ..model import responses
from ..model.steps import Call
from .base import Client, merge, replace


class Codex(Client):
    name = command = "codex"
    package, version = "@openai/codex", "0.177.3"
    pattern = "@openai/codex-linux-*/vendor/*/bin/codex"
    dialect = responses
    settings_file = ".codex/config.toml"
    quit_command = "/quit"
    prompt_sign, busy_sign = "standin default", "esc to interrupt"

    def prepare(self):
        provider = {"name": "standin", "base_url": f"{self.rig.model.url(self.name)}/v1"}
        self.settings(
            {
                "model": "standin",  # under a real model's name, tools can only be called from JavaScript
                "model_provider": "standin",
                "check_for_update_on_startup": False,
                "analytics": {"enabled": False},
                "model_providers": {"standin": {**provider, "wire_api": "responses"}},
            }
        )

    def settings(self, changes):
        path = self.rig.home / self.settings_file
        replace(path, tomlkit.dumps(merge(tomlkit.parse(path.read_text() if path.exists() else ""), changes)))

    def trust(self, folder):
        trusted = {str(path): {"trust_level": "trusted"} for path in (folder, self.rig.project)}
        self.settings({"projects": trusted})

    def once_arguments(self, prompt, arguments):
        return ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", *arguments, prompt]

    def ready(self, session):
        if "Hooks need review" in session.screen():  # trust them, as the user must
            for key in ("Down", "Enter"):
                time.sleep(0.5)
                session.keys(key)
            time.sleep(0.5)
            return False
        return self.idle(session)

    def begin_afresh(self, session):
        super().begin_afresh(session)
        session.wait_screen("Use current Git worktree")
        time.sleep(0.5)
        session.keys("Enter")

    def add_server(self, name, *command):
        self.rig.run(self.program, "mcp", "add", name, "--", *command)
        self.await_server(name)

    def await_server(self, name):
        self.settings({"mcp_servers": {name: {"required": True}}})  # or a first request may go without it

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def mcp(self, server, tool, arguments):
        return Call(tool, arguments, namespace=f"mcp__{server}")
