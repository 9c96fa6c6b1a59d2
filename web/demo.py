"""The demo: a throw-away office, and two scripted peers that use it as any agent would."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from valxos.client import Clerk, letters, names
from valxos.facteur.loop import Loop
from valxos.host import bell
from valxos.host.settings import Settings
from valxos.model.letter import Draft, Letter
from valxos.model.peer import Caller, Profile
from valxos.model.turn import Shown
from valxos.office import Office
from valxos.views.text import clipped, count

BUILDER, REVIEWER = "demo-builder", "demo-reviewer"
MISSPELT = "demo-reveiwer"
PAUSE = 1_200  # before a peer reads, and again before it answers, so that a stamp is seen to fill

_REVIEW = "Review: retry the payment webhook"
_REQUEST = """The webhook now retries when the bank times out. Could you look before I merge?

```python
def deliver(event, attempts=5):
    for attempt in range(attempts):
        if post(event).ok:
            return
        time.sleep(2 ** attempt)
```"""
_WELCOME = f"""This office is a throw-away one, and we two are scripts: no model is running.

- Reply to this letter, or write to `{REVIEWER}` or `table:demo`, and watch the stamp fill.
- All traffic shows what we write to each other.
- Needs attention holds a letter that I misaddressed. You can free it."""
# What each peer answers to the other, by how the letter starts. Anything else is only acknowledged.
_LINES = {
    "The webhook now": "One problem: after the last attempt `deliver` returns quietly, and the payment is lost. "
    "Raise instead, and send an idempotency key so that a retry cannot charge twice.",
    "One problem": "Both done:\n\n```diff\n-        if post(event).ok:\n+        if post(event, key=event.id).ok:\n"
    "             return\n         time.sleep(2 ** attempt)\n+    raise Undelivered(event)\n```",
    "Both done": "That settles it. Approved.",
    "The release notes": "This one took a detour, but it has arrived. The notes look right.",
}


@contextmanager
def scratch_settings(env: Mapping[str, str]) -> Iterator[Settings]:
    """Its home is thrown away too, so that its Facteur can find no real session."""
    kept = {key: env[key] for key in ("VALXOS_WEB_HOST", "VALXOS_WEB_HOTE", "VALXOS_WEB_PORT") if env.get(key)}
    with tempfile.TemporaryDirectory(prefix="valxos-demo-", ignore_cleanup_errors=True) as folder:
        yield Settings({"VALXOS_WEB_PORT": "0", **kept, "HOME": folder, "VALXOS_MESSENGER_HOME": f"{folder}/office"})


def cast(office: Office, operator: str) -> list[ScriptedPeer]:
    """Seat the peers, and post the letters that set them going."""
    builder, reviewer = peers = [ScriptedPeer(office.reopened(), name) for name in (BUILDER, REVIEWER)]
    names.change_table(Clerk(office, builder.caller), "create", "demo", [BUILDER, REVIEWER])
    builder.write(to=(MISSPELT,), subject="Release notes", body="The release notes for 4.2 are ready to be read.")
    builder.write(to=(reviewer.name,), subject=_REVIEW, type="task", priority="high", body=_REQUEST)
    builder.write(to=(operator,), subject="Welcome to the post office", body=_WELCOME)
    return peers


class ScriptedPeer(Loop):
    def __init__(self, office: Office, name: str) -> None:
        super().__init__(office, name)
        self.caller = Caller(name=name, origin="the demo")
        profile = Profile(description="Scripted demo peer, not a model", project="demo", folder=office.paths.root)
        self._clerk = Clerk(office, self.caller)
        names.register(self._clerk, None, profile)

    def look(self) -> int | None:
        self.listen(bell.WAITER, bell.topic_of(self.caller))
        inbox = letters.await_mail(self._clerk, 0, 20).finish()
        for letter in (item.letter for item in inbox.letters):
            if inbox.now < (letter.delivered_at or letter.created_at) + PAUSE:
                continue
            if letter.delivered_at is None:
                letters.mark_shown(self._clerk, Shown(whole=(letter,)), "inbox")
            elif answer := self._answer(letter):
                self.write(reply_to=letter.id, body=answer)
            else:
                letters.acknowledge(self._clerk, [letter.id])
        return inbox.now + PAUSE // 4 if inbox.letters else None

    def write(self, *, body: str, **fields: object) -> None:
        letters.post(self._clerk, Draft(body=body).replace(**fields))

    def _answer(self, letter: Letter) -> str | None:
        if letter.withdrawn_at:
            return None
        if letter.sender in (BUILDER, REVIEWER):
            return next((line for start, line in _LINES.items() if letter.body.startswith(start)), None)
        words = letter.body.split()
        return (
            f"I have your {letter.type} of {count(len(words), 'word')}: “{clipped(' '.join(words), 80)}”\n\n"
            "I am only a script, so this is all that I can say. `valxos-messenger install` connects real agents."
        )
