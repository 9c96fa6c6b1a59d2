"""A stand-in session that edits files, with the hooks that its client would run."""

import os
import time

from tests.support import acts
from valxos import harnesses
from valxos.hooks import edits
from valxos.host.settings import Settings
from valxos.office import Office


class Agent:
    def __init__(self, session, tree):
        self.session, self.tree = session, tree
        self.hook("SessionStart")
        self.caller = session.seat()
        self.address = self.caller.chair.short_id

    def hook(self, event, **fields):
        time.sleep(0.02)  # a file's time comes from a coarser clock than ours
        with Office(Settings()) as office:
            text = acts.hook(office, self.session, event, **fields)
        time.sleep(0.02)
        return text

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="go on")

    def stop(self):
        return self.hook("Stop")

    def edit_hook(self, event, **fields):
        given, settings = {}, Settings({**os.environ, **self.session.hook_env()})
        edits.answer(settings, harnesses.of("claude"), self.session.payload(event, **fields), given.update)
        return given.get("hookSpecificOutput", {})

    def edit(self, path, old, new, tree=None, **fields):
        """Gives what it is told: "refused: …" if the edit was not made."""
        tree = tree or self.tree
        fields["tool_input"] = {"file_path": str(tree.root / path)}
        if before := self.edit_hook("PreToolUse", **fields):
            assert before["permissionDecision"] == "deny"
            return f"refused: {before['permissionDecisionReason']}"
        time.sleep(0.02)
        tree.change(path, old, new)
        return self.edit_hook("PostToolUse", **fields).get("additionalContext", "")
