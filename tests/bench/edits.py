"""What the hooks around an edit cost, in a large repository."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.support.repository import NUMBERED, Tree
from valxos import harnesses
from valxos.upkeep import programs

from . import timing
from .acts import Agent
from .rows import Figure, prove, row

WORKTREES = 8


@row
def edit(bench):
    """The hooks before and after an edit: alone in a repository, and among eight worktrees."""
    size, rounds, site = bench.pick(50_000, 300), bench.pick(40, 3), bench.site()
    # In memory, where git would find them anyway: on a disk, making and removing the worktrees takes minutes.
    main, *others = _worktrees(Path(bench.enter_context(tempfile.TemporaryDirectory())), size)
    with chdir(main.root):
        agent = Agent(bench, site, resident=False)

    def edited(path, line=1):
        """The time of both hooks, and what each printed."""
        lines = (main.root / path).read_text().splitlines(keepends=True)
        lines[line - 1] = f"{bench.letter()[0]}\n"
        before = _hook(site, agent.session, "PreToolUse", main.root / path)
        main.write(path, "".join(lines))
        after = _hook(site, agent.session, "PostToolUse", main.root / path)
        return before.ms + after.ms, (before.out, after.out)

    def sampler(path, printed, claim):
        def sample():
            ms, outputs = edited(path)
            prove(outputs == printed, claim, outputs)
            return ms

        return sample

    alone = sampler("own.py", ("", ""), "no Python starts, which always prints JSON")
    yield Figure(f"An edit, alone among {size:,} files: no Python", *timing.interleave(rounds, alone))

    for number, tree in enumerate(others, 1):
        tree.write(f"new{number}.py", "its own commit\n")
        tree.commit()
        tree.change("shared.py", f"line {number * 5}\n", "theirs\n")
        with chdir(tree.root):
            site.session(f"colleague{number}")
    own, shared = (sampler(path, ("", "{}\n"), "it is checked, and merges") for path in ("own.py", "shared.py"))
    own, shared, with_mail = timing.interleave(rounds, own, shared, agent.hook_with_mail)
    prove("colleague7" in edited("shared.py", line=35)[1][1], "a conflict is told")
    yield Figure(f"An edit, among {WORKTREES} worktrees", own, with_mail, "a hook with mail", at_most=2)
    yield Figure("The same, of a file that all of them have changed", shared, with_mail, "a hook with mail", at_most=2)

    def stop():
        site.hook(agent.session, "UserPromptSubmit", prompt="Go on")
        return site.hook(agent.session, "Stop", stop_hook_active=False).ms

    stops = timing.interleave(bench.pick(10, 2), stop)
    timing.settle()
    site.hook(agent.session, "UserPromptSubmit", prompt="Go on")
    timing.settle()
    main.change("shared.py", "line 5\n", "through the shell\n")
    prove("colleague1" in site.hook(agent.session, "Stop", stop_hook_active=False).out, "a stop finds a conflict")
    yield Figure("The end of a turn there, which looks at every file", *stops)


def _worktrees(folder, size):
    """Only the first is checked out. The others get hard links to the files that nobody edits, and its index."""
    main = Tree.create(folder / "main")
    files = {f"src/{number // 100}/{number}.py": f"value = {number}\n" for number in range(size - 2)}
    files |= {"shared.py": NUMBERED, "own.py": NUMBERED}
    stream = "commit refs/heads/main\ncommitter t <t@example.org> 0 +0000\ndata 0\n"
    stream += "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items())
    subprocess.run(["git", "-C", main.root, "fast-import", "--quiet"], input=stream, text=True, check=True)
    main.git("reset", "--hard")
    others = [Tree(folder / f"tree{number}") for number in range(1, WORKTREES)]
    for tree in others:
        main.git("worktree", "add", "--no-checkout", tree.root)
        subprocess.run(["cp", "-al", main.root / "src", tree.root], check=True)
    main.git("update-index", "--refresh")  # a link changes a file's ctime, so every `git status` would read them all
    for tree in others:
        shutil.copy(main.root / ".git/index", main.root / ".git/worktrees" / tree.root.name)
        tree.git("checkout", "--", "shared.py", "own.py")
    return [main, *others]


def _hook(site, session, event, file):
    _, command = programs.edit_hooks(harnesses.of("claude"))[event]
    payload = json.dumps(session.payload(event, tool_name="Edit", tool_input={"file_path": os.fspath(file)}))
    return timing.run(session.child(*command), {**site.env, **session.hook_env()}, payload)
