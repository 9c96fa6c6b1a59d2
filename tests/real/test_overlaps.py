"""Edits that collide, made with each client's own tools."""

import pytest

from tests.overlaps.agents import Agent
from tests.rigs import call, shell
from tests.support.repository import NUMBERED, Tree

from . import plugin, wired
from .plugin import RING, turn

CONFLICT, REFUSED = "will conflict at the merge", "This edit is refused once"
ARGUMENTS = {"claude": ("--permission-mode", "acceptEdits"), "gemini": ("--approval-mode", "auto_edit")}


@pytest.fixture
def trees(rig):
    main = Tree(rig.project)
    main.write("app.py", NUMBERED)
    main.write("notes.txt", NUMBERED)
    main.commit()
    return main, Tree(rig.worktree("side"))


def start(rig, name, tree):
    if not rig.sessions:
        plugin.install(rig) if name == "claude" else wired.install(rig, name)
    return rig.client(name).terminal(*ARGUMENTS.get(name, ()), cwd=tree.root)


def edit(name, file, old, new):
    """The steps that change one line."""
    path = str(file)
    patch = f"*** Begin Patch\n*** Update File: {file.name}\n@@\n-{old}\n+{new}\n*** End Patch"
    return {
        "claude": [call("Read", file_path=path), call("Edit", file_path=path, old_string=old, new_string=new)],
        "codex": [shell(f"apply_patch <<'EOF'\n{patch}\nEOF")],
        "copilot": [call("edit", path=path, old_str=old, new_str=new)],
        "gemini": [call("replace", file_path=path, old_string=old, new_string=new, instruction="Change it")],
        "opencode": [call("read", filePath=path), call("edit", filePath=path, oldString=old, newString=new)],
        "opencode2": [call("read", path=path), call("edit", path=path, oldString=old, newString=new)],
        "pi": [call("edit", path=f"@{file.name}", edits=[{"oldText": old, "newText": new}])],
    }[name]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_two_worktrees_hear_of_their_conflict_and_one_checkout_refuses_an_edit_once(rig, trees, name):
    main, side = trees
    mine, theirs = main.root / "app.py", side.root / "app.py"
    ada = start(rig, name, main)
    turn(ada, *edit(name, mine, "line 10", "by ada"))  # alone, so no hook hears of it
    bob = start(rig, name, side)
    assert "VALXOS" not in turn(bob, *edit(name, theirs, "line 30", "merges"))[-1].new_text

    told = turn(bob, *edit(name, theirs, "line 10", "by bob"))[-1].new_text
    assert '"app.py" (line 10)' in told and "project#" in told and "by ada" not in told
    assert "side#" in next(line for line in turn(ada)[0].new_text.splitlines() if CONFLICT in line)
    assert (ada.count(CONFLICT), bob.count(CONFLICT), ada.count(RING)) == (1, 1, 0)

    side.change("notes.txt", "line 20", "by bob")
    ada.on("SHELL-EDIT", shell("sed -i 's/line 20/by ada/' notes.txt"))
    ada.prompt("SHELL-EDIT")
    ada.wait_for('"notes.txt" (line 20)')
    wired.settle(rig, ada)

    cyd = start(rig, name, main)
    refusal = turn(cyd, *edit(name, mine, "line 35", "by cyd"))[-1].new_text
    assert REFUSED in refusal and "project#" in refusal and "by cyd" not in mine.read_text()
    assert "refused" not in turn(cyd, *edit(name, mine, "line 35", "by cyd"))[-1].new_text
    assert "by ada" in mine.read_text() and "by cyd" in mine.read_text()


@pytest.mark.parametrize("name", ["copilot", "gemini", "opencode", "opencode2", "pi"])
def test_the_other_harnesses_hear_of_a_conflict_and_of_a_reservation(rig, trees, session, name):
    main, side = trees
    ada, file = start(rig, name, main), main.root / "app.py"
    bob = Agent(session("bob", cwd=side.root), side)
    bob.edit("app.py", "line 10\n", "by bob\n")
    bob.session.run("valxos-messenger", "reserve", "*.py", "--note", "MY-NOTE")

    refusal = turn(ada, *edit(name, file, "line 10", "by ada"))[-1].new_text
    assert REFUSED in refusal and "MY-NOTE" in refusal and "by ada" not in file.read_text()
    told = turn(ada, *edit(name, file, "line 10", "by ada"))[-1].new_text
    assert '"app.py" (line 10)' in told and bob.address in told
    assert ada.count(CONFLICT) == 1
    assert CONFLICT in bob.prompt()
