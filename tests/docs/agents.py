"""The steps of an `agents` block. Each session is a stand-in, with the real hooks and a real Guichet."""

import ast
import re
import time
from contextlib import ExitStack
from pathlib import Path

from tests import support
from valxos import harnesses
from valxos.hooks import edits
from valxos.host.settings import Settings

SESSION_IDS = ("7c1e09aa", "52b0c1de", "90aa41f3", "e4d27b60", "3b8f15c9")


class Agent:
    def __init__(self, session, guichet):
        self.session, self.guichet = session, guichet
        self.rings_heard, self.call = 0, None

    def is_told(self, words):
        self.session.register(status="busy")
        return self.session.hook("UserPromptSubmit", prompt=words)

    def wakes(self):
        rings = self.session.rings(at_least=self.rings_heard + 1)
        self.rings_heard = len(rings)
        return self.is_told(rings[-1])

    def calls(self, source):
        call = ast.parse(source, mode="eval").body
        self.call = self.guichet.begin(call.func.id, **{k.arg: ast.literal_eval(k.value) for k in call.keywords})
        self.guichet.text("whoami")  # calls take effect in order, so the first one now has

    def gets_result(self):
        return self.call.result(60).content[0].text

    def edits(self, file, old, new):
        path = self.session.cwd / file
        if refusal := self._edit_hook("PreToolUse", path):
            return refusal["permissionDecisionReason"]
        assert old in path.read_text()
        time.sleep(0.02)  # a file's time comes from a coarser clock than ours
        path.write_text(path.read_text().replace(old, new))
        return self._edit_hook("PostToolUse", path).get("additionalContext", "")

    def writes(self, file, text):
        (self.session.cwd / file).write_text(text)
        return self._edit_hook("PostToolUse", self.session.cwd / file).get("additionalContext", "")

    def _edit_hook(self, event, path):
        given, settings = {}, Settings(support.commands.environment(env=self.session.hook_env()))
        payload = self.session.payload(event, tool_input={"file_path": str(path)})
        edits.answer(settings, harnesses.of("claude"), payload, given.update)
        return given.get("hookSpecificOutput", {})

    def finishes_a_tool(self):
        return self.session.hook("PostToolUse")

    def ends_its_turn(self):
        held = self.session.hook("Stop")
        if not held:
            self.session.register(status="idle")
        return held

    def dies(self):
        self.guichet.close()
        self.session.kill()


STEPS = {
    r"You tell (\S+): (.*)": Agent.is_told,
    r"(\S+) wakes(?:, and reads:)?": Agent.wakes,
    r"(\S+) calls (.*)": Agent.calls,  # with no output below it, the call is left waiting
    r"(\S+) gets the result of its call:": Agent.gets_result,
    r"(\S+) edits (\S+), from `(.*)` to `(.*)`": Agent.edits,
    r"(\S+) writes (\S+): `(.*)`": Agent.writes,
    r"(\S+) finishes a tool call, and reads:": Agent.finishes_a_tool,
    r"(\S+) ends its turn": Agent.ends_its_turn,
    r"(\S+) dies": Agent.dies,
}


class Agents(ExitStack):
    def __init__(self, with_tools):
        super().__init__()
        self._with_tools = with_tools  # a Guichet is slow to start, and scenery needs none
        self._named, self._ids = {}, iter(SESSION_IDS)

    def start(self, environment):
        """`environment` is what `printenv` gave where the user typed the client's name."""
        env = dict(re.findall(r"^(PWD|VALXOS_\w+)=(.*)", environment, re.M))
        folder, session_id = Path(env.pop("PWD")), f"{next(self._ids)}-0000-4000-8000-000000000000"
        session = support.Session(cwd=folder, session_id=session_id, env={"VALXOS_LOOK_EVERY_MS": "500", **env})
        self.callback(session.kill)
        session.hook("SessionStart", source="startup")
        if not self._with_tools:
            return
        command = session.child("valxos-messenger", "mcp", "--brief")
        guichet = support.Guichet(command, env=session.server_env(), cwd=folder)
        self.callback(guichet.close)
        guichet.text("whoami")
        agent = Agent(session, guichet)
        for name in (folder.name, env.get("VALXOS_SELF")):  # a page may call it by either
            self._named.setdefault(name, agent)

    def do(self, line, expects_output):
        for pattern, step in STEPS.items():
            if found := re.fullmatch(pattern, line, re.S):
                agent = self._named[found[1]]
                printed = step(agent, *found.groups()[1:])
                return agent.gets_result() if step is Agent.calls and expects_output else printed or ""
        raise AssertionError(f"no such step: {line}")
