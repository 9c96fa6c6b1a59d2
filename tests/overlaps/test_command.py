"""`overlaps`, on repositories in every state."""

import os
import shutil

import pytest

from tests.support import acts, run
from tests.support.repository import NUMBERED, Tree
from valxos.client import overlaps
from valxos.host.git import GitFailure
from valxos.office.overlaps import team


@pytest.fixture
def look(office, seated, main, side):
    seated("web", side)
    return lambda: {each.path: each.kind for each in overlaps.look(acts.clerk(office), str(main.root)).overlaps}


def collide(main, side, path="app.py"):
    main.change(path, "line 10\n", "mine\n")
    side.change(path, "line 10\n", "theirs\n")


@pytest.mark.slow
def test_it_lists_conflicts_and_files_that_merge_and_check_fails_on_a_conflict(seated, main, side):
    api, web = seated("api", main), seated("web", side)
    main.change("app.py", "line 10\n", "mine\n")
    side.change("app.py", "line 30\n", "theirs\n")
    (found,) = run("valxos-messenger", "overlaps", "--check", cwd=main.root / "lib").json["overlaps"]
    assert (found["path"], found["kind"]) == ("app.py", "same-file")
    assert found["who"] == [api.address, web.address]

    side.change("app.py", "line 10\n", "theirs\n")
    side.change("app.py", "line 2\n", "three\nmore\nlines\n")
    side.commit()
    (found,) = run("valxos-messenger", "overlaps", "--check", cwd=main.root, code=1).json["overlaps"]
    assert (found["kind"], found["lines"]) == ("conflict", "10")
    assert "conflict  app.py  12 " in run("valxos-messenger", "overlaps", "--text", cwd=side.root).out

    web.session.kill()
    assert run("valxos-messenger", "overlaps", "--check", cwd=main.root).json["overlaps"] == []


def test_outside_a_repository_and_without_git_it_names_the_cause(home, seated, main, side):
    seated("web", side)
    assert "in no git repository" in run("valxos-messenger", "overlaps", code=2).err
    program = shutil.which("valxos-messenger")
    assert "cannot run git" in run(program, "overlaps", cwd=main.root, env={"PATH": home}, code=1).err


def test_git_is_only_read_and_runs_nothing_from_the_config(home, look, main, side):
    trap = f"sh -c 'touch {home}/ran; cat'"
    for key in ("filter.x.y.clean", "filter.p.process", "diff.d.textconv", "diff.external", "core.fsmonitor"):
        main.git("config", key, trap)
    main.git("config", "filter.p.required", "true")
    for tree in (main, side):
        tree.write(".gitattributes", "lib/* filter=x.y\n.gitignore filter=p\n*.py diff=d\n")
        for path in ("lib/util.py", ".gitignore"):
            os.utime(tree.root / path, (1, 1))  # so that git must look inside
    collide(main, side)

    def files():
        return {path: path.stat().st_mtime_ns for tree in (main, side) for path in tree.root.rglob("*")}

    before = files()
    assert look() == {"app.py": "conflict", ".gitattributes": "same-file"}
    assert files() == before and not (home / "ran").exists()
    main.git("status", check=False)
    assert (home / "ran").exists()


def test_a_git_that_hangs_is_given_up(home, look, office, monkeypatch):
    (home / "git").write_text("#!/bin/sh\nexec /bin/sleep 600\n")
    (home / "git").chmod(0o700)
    office.settings.env["PATH"] = str(home)
    monkeypatch.setattr(team, "COMMAND_SECONDS", 0.2)
    with pytest.raises(GitFailure, match="too long"):
        look()


def test_a_rename_is_followed_and_a_deletion_conflicts_with_a_change(look, main, side):
    main.change("app.py", "line 10\n", "mine\n")
    (side.root / "app.py").rename(side.root / "main.py")
    assert look() == {"app.py": "same-file"}
    side.change("main.py", "line 10\n", "theirs\n")
    assert look() == {"app.py": "conflict"}
    (side.root / "main.py").unlink()
    assert look() == {"app.py": "conflict"}
    (main.root / "app.py").unlink()
    assert look() == {"app.py": "same-file"}


def test_odd_files_get_a_right_answer_or_none(look, main, side):
    for tree, word in ((main, "mine"), (side, "theirs")):
        tree.write("logo.bin", f"\0{word}")
        tree.write("huge.txt", word * 300_000)
        tree.write(".env", word)
        tree.write("new\nline", word)
        tree.write(os.fsdecode(b"latin-\xe9") if os.uname().sysname == "Linux" else ".env", word)
        tree.write("-x :(odd) [name]", word)
        tree.write("CHANGES", word)
        tree.write(".gitattributes", "CHANGES merge=union\n")
        (tree.root / "link").symlink_to(word)
        Tree.create(tree.root / "vendor", {"x": word})
    main.change("app.py", "line 10\n", "mine\n")
    side.write("app.py", NUMBERED.replace("line 30", "theirs").replace("\n", "\r\n"))
    conflicts = dict.fromkeys(("logo.bin", "link", "-x :(odd) [name]"), "conflict")
    assert look() == conflicts | {"app.py": "same-file", ".gitattributes": "same-file"}


@pytest.mark.parametrize("mark", ["binary", "-merge", "merge=binary"])
def test_text_that_is_marked_as_binary_conflicts_wherever_both_change_it(look, main, side, mark):
    main.write(".gitattributes", f"app.py {mark}\n")
    main.change("app.py", "line 10\n", "mine\n")
    side.change("app.py", "line 30\n", "theirs\n")
    assert look() == {"app.py": "conflict"}
    main.commit()
    side.commit()
    assert "CONFLICT" in main.git("merge", "side", check=False)


@pytest.mark.slow
def test_worktrees_that_cannot_be_compared_are_named(office, look, main, side):
    def unchecked():
        return overlaps.look(acts.clerk(office), str(main.root)).unchecked

    collide(main, side)
    main.commit()
    side.commit()
    side.git("rebase", "main", check=False)
    assert (look(), unchecked()) == ({}, ((str(main.root), str(side.root)),))
    checked = run("valxos-messenger", "overlaps", "--check", cwd=main.root)
    assert f"Not compared: {main.root} and {side.root}" in checked.err
    side.git("rebase", "--abort")
    assert (look(), unchecked()) == ({"app.py": "conflict"}, ())
    side.git("checkout", "--orphan", "unborn")
    assert look() == {} and unchecked()
    side.commit()
    assert look() == {} and unchecked()


def test_files_can_be_ignored_and_all_of_it_turned_off(office, look, main, side):
    for tree in (main, side):
        for path in ("web/yarn.lock", "dist/a/b.js", "src/dist.js"):
            tree.write(path, tree.root.name)
    office.settings.env["VALXOS_OVERLAPS_IGNORE"] = "yarn.lock, dist/"
    assert look() == {"src/dist.js": "conflict"}
    found = run("valxos-messenger", "overlaps", "--check", cwd=main.root, env={"VALXOS_OVERLAPS": "off"}).json
    assert found == {"overlaps": [], "reservations": [], "off": True}
