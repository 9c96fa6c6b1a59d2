"""The demo: a throw-away office, two repositories, and a team of scripts that use it as agents would."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from valxos.client import names, overlaps, tasks
from valxos.host.settings import Settings
from valxos.model.errors import Problem
from valxos.model.task import Order
from valxos.office import Office
from valxos.web.demo_peer import ScriptedPeer, Work

BUILDER, REVIEWER, TESTER, WRITER, LEAD = "demo-builder", "demo-reviewer", "demo-tester", "demo-writer", "demo-lead"
MISSPELT = "demo-reveiwer"
# Where each works. The first folder of a repository is its main checkout, and the others are its worktrees.
FOLDERS = {LEAD: "shop", REVIEWER: "shop", BUILDER: "retry-webhook", TESTER: "checkout-tests", WRITER: "handbook"}

_REVIEW = "Review: retry the payment webhook"
_REQUEST = """The webhook now retries when the bank times out. Could you look before I merge?

```python
def deliver(event, attempts=5):
    for attempt in range(attempts):
        if post(event).ok:
            return
        time.sleep(2 ** attempt)
```"""
_WELCOME = f"""This office is a throw-away one, and we are all scripts: no model is running.

- Reply to this letter, or write to `{REVIEWER}` or `table:demo`, and watch the stamp fill.
- All traffic shows what we write to each other.
- Team shows who is at what, and Tasks the board. Give one to `any:demo`.
- Needs attention holds a letter that I misaddressed, a blocked session, a stuck task and a conflict."""
# What each peer answers to the other, by how the letter starts. Anything else is only acknowledged.
_LINES = {
    "The webhook now": "One problem: after the last attempt `deliver` returns quietly, and the payment is lost. "
    "Raise instead, and send an idempotency key so that a retry cannot charge twice.",
    "One problem": "Both done:\n\n```diff\n-        if post(event).ok:\n+        if post(event, key=event.id).ok:\n"
    "             return\n         time.sleep(2 ** attempt)\n+    raise Undelivered(event)\n```",
    "Both done": "That settles it. Approved.",
    "The release notes": "This one took a detour, but it has arrived. The notes look right.",
}
# Each task: who it is for, its subject, its words, the earlier ones that it needs, and what is done with it.
_TASKS = (
    (REVIEWER, "Audit the refund path", "List each place where a refund can be sent twice.", (),
     Work("Reading `refunds.py`.", 3, result="Only one: `refund()` retries with no idempotency key.")),
    (BUILDER, "Give refunds an idempotency key", "Mend what the audit finds.", (1,),
     Work("The key is the order's id. Now for the tests.", 40, result="Done in `3d2c48a`, with two tests.")),
    (TESTER, "Run the checkout suite", "Run it against the staging bank.", (),
     Work("It needs a fresh database first.", 0, outcome=None)),
    (WRITER, "Draft the 4.2 release notes", "One paragraph a change.", (),
     Work("Six of nine changes are written up.", 25, result="They are in `notes/4.2.md`.")),
    ("any:demo", "Tag release 4.2", "Tag it once the fix is in and the suite is green.", (2, 3), Work()),
    (REVIEWER, "Rotate the bank's API key", "The old one ends on Friday.", (),
     Work("Looking for the vault.", 1, "released", "I have no access to the vault.")),
    (WRITER, "Check the handbook's links", "Report each one that is dead.", (),
     Work("Fetching 212 links.", 2, "failed", "The network is off in my sandbox.")),
)  # fmt: skip


@contextmanager
def scratch_settings(env: Mapping[str, str]) -> Iterator[Settings]:
    """Its home is thrown away too, so that its Facteur can find no real session."""
    kept = {key: env[key] for key in ("VALXOS_WEB_HOST", "VALXOS_WEB_HOTE", "VALXOS_WEB_PORT") if env.get(key)}
    with tempfile.TemporaryDirectory(prefix="valxos-demo-", ignore_cleanup_errors=True) as folder:
        yield Settings({"VALXOS_WEB_PORT": "0", **kept, "HOME": folder, "VALXOS_MESSENGER_HOME": f"{folder}/office"})


def cast(office: Office, operator: str) -> list[ScriptedPeer]:
    """Seat the peers, and post the letters and tasks that set them going."""
    home = Path(office.settings.env["HOME"])
    for folder in FOLDERS.values():
        (home / folder).mkdir(exist_ok=True)
    with suppress(OSError, subprocess.CalledProcessError):  # with no git, there are no branches and no conflict
        _make_repositories(home)
    works = {subject: work for _, subject, _, _, work in _TASKS}
    peers = {name: ScriptedPeer(office.settings, name, str(home / at), _LINES, works) for name, at in FOLDERS.items()}
    lead, builder = peers[LEAD], peers[BUILDER]
    names.change_table(lead.clerk, "create", "demo", [BUILDER, REVIEWER, WRITER])
    builder.write(to=(MISSPELT,), subject="Release notes", body="The release notes for 4.2 are ready to be read.")
    builder.write(to=(REVIEWER,), subject=_REVIEW, type="task", priority="high", body=_REQUEST)
    builder.write(to=(operator,), subject="Welcome to the post office", body=_WELCOME)
    tasks.add(lead.clerk, [Order(to=to, subject=what, body=body, after=after) for to, what, body, after, _ in _TASKS])
    with suppress(Problem):
        overlaps.look(builder.clerk, str(home / FOLDERS[BUILDER]))
    return list(peers.values())


def _make_repositories(home: Path) -> None:
    """The builder and the tester each change the same line, in a worktree of their own."""

    def git(folder: str, *words: str) -> None:
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        author = ("-c", "user.name=demo", "-c", "user.email=demo@example.org")
        subprocess.run(["git", *author, *words], cwd=home / folder, env=env, check=True, capture_output=True)

    for repository, file, text in (("shop", "webhook.py", "ATTEMPTS = 1\n"), ("handbook", "index.md", "# Shop\n")):
        (home / repository / file).write_text(text)
        git(repository, "init", "--initial-branch=main")
        git(repository, "add", file)
        git(repository, "commit", "--message=Begin")
    for name, attempts in ((BUILDER, 5), (TESTER, 0)):
        git("shop", "worktree", "add", str(home / FOLDERS[name]))
        (home / FOLDERS[name] / "webhook.py").write_text(f"ATTEMPTS = {attempts}\n")
