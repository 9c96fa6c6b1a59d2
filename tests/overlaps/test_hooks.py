"""Who is told what, and when."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import acts, run
from tests.support.repository import Tree
from valxos import harnesses
from valxos.host import failures, idle
from valxos.model.peer import Profile
from valxos.office.wake import turns
from valxos.upkeep import programs


@pytest.mark.slow
def test_a_conflict_between_worktrees_is_told_once_to_each_until_it_has_gone(office, seated, main, side):
    api, web = seated("api", main), seated("web", side)
    acts.register(office, web.caller, None, Profile(description="the login page"))
    assert web.edit("app.py", "line 10\n", "SECRET\n") == ""
    assert api.edit("app.py", "line 30\n", "merges\n") == ""
    turns.keep_marker(office, web.caller.chair)
    assert idle.is_marked(office.paths, web.caller.chair)

    told = api.edit("app.py", "line 10\n", "mine\n")
    assert all(part in told for part in ('"app.py" (line 10)', web.address, "the login page", "branch side"))
    assert "SECRET" not in told
    turns.keep_marker(office, web.caller.chair)
    assert not idle.is_marked(office.paths, web.caller.chair)
    acts.carry(office)
    assert web.session.rings() == [] and web.stop() == ""
    line = web.prompt()
    assert api.address in line and "app.py" in line and "\n" not in line
    assert [api.edit("app.py", "mine\n", "again\n"), api.stop(), web.hook("PostToolBatch"), web.stop()] == [""] * 4

    assert api.edit("app.py", "again\n", "line 10\n") == ""
    assert "will conflict" in api.edit("app.py", "line 10\n", "back\n")
    assert "will conflict" in web.hook("PostToolBatch")


@pytest.mark.slow
def test_in_one_checkout_an_edit_over_a_colleagues_is_refused_once(seated, main):
    api, web = seated("api", main), seated("web", main)
    assert api.edit("app.py", "line 10\n", "first\n") == ""
    assert api.edit("app.py", "line 11\n", "second\n") == ""
    assert web.edit("lib/util.py", "one", "elsewhere") == ""
    refusal = web.edit("app.py", "line 30\n", "mine\n")
    assert refusal.startswith("refused: ") and api.address in refusal and " s ago" in refusal
    assert web.edit("app.py", "line 30\n", "mine\n") == web.edit("app.py", "line 31\n", "more\n") == ""
    (found,) = run("valxos-messenger", "overlaps", "--check", cwd=main.root).json["overlaps"]
    assert (found["path"], found["kind"], found["who"]) == ("app.py", "same-file", [api.address, web.address])

    main.commit()
    assert api.edit("app.py", "line 12\n", "after the commit\n") == ""
    assert web.edit("app.py", "line 32\n", "mine\n").startswith("refused: ")
    assert web.edit("lib/util.py", "two", "undone") == ""
    main.git("checkout", "lib/util.py")
    assert api.edit("lib/util.py", "two", "free") == ""
    api.session.kill()
    assert web.edit("lib/util.py", "free", "its editor is dead") == ""


@pytest.mark.slow
def test_an_edit_that_was_reverted_and_made_anew_is_guarded_anew(seated, main):
    api, web = seated("api", main), seated("web", main)
    for _ in range(2):
        api.prompt()
        assert api.edit("app.py", "line 10\n", "a try\n") == ""
        assert web.edit("app.py", "line 30\n", "mine\n").startswith("refused: ")
        main.git("checkout", "app.py")
        api.stop()


@pytest.mark.slow
def test_edits_made_while_alone_are_known_to_a_newcomer_but_a_persons_are_nobodys(seated, main):
    main.change("lib/util.py", "one", "by the person, before any session")
    api = seated("api", main)
    api.prompt()
    main.change("app.py", "line 10\n", "with no hook\n")
    api.stop()
    web = seated("web", main)
    main.change(".gitignore", ".env", "by the person, while both are idle")
    web.prompt()
    assert api.address in web.edit("app.py", "line 30\n", "mine\n")
    assert web.edit("lib/util.py", "two", "mine") == web.edit(".gitignore", "idle", "mine") == ""


@pytest.mark.slow
def test_a_conflict_made_through_the_shell_holds_the_stop_once(seated, main, side):
    api, web = seated("api", main), seated("web", side)
    web.prompt()
    side.change("app.py", "line 10\n", "theirs\n")
    side.commit()
    api.prompt()
    main.change("app.py", "line 10\n", "mine\n")
    main.commit()
    assert web.address in api.stop()
    assert api.stop() == web.stop() == ""
    assert api.address in web.prompt()


def test_a_one_shot_run_keeps_its_result_and_its_colleague_is_still_told(seated, main, side):
    api, web = seated("api", main, attended=False), seated("web", side)
    side.change("app.py", "line 10\n", "theirs\n")
    api.prompt()
    (main.root / "app.py").unlink()
    assert api.stop() == ""
    assert api.address in web.prompt()


@pytest.mark.slow
def test_a_shell_edit_in_a_shared_checkout_is_found_unless_either_could_have_made_it(seated, main):
    api, web = seated("api", main), seated("web", main)
    api.prompt()
    main.change("app.py", "line 10\n", "first\n")
    assert api.stop() == ""
    web.prompt()
    main.change("app.py", "line 30\n", "second\n")
    assert api.address in web.stop()

    api.prompt(), web.prompt()
    main.change("lib/util.py", "one", "whose?")
    assert api.stop() == web.stop() == ""
    assert api.edit("lib/util.py", "two", "mine") == ""
    main.change("lib/util.py", "mine", "by a command that the client reports")
    response = {"bashEditDiff": {"changedFiles": [str(main.root / "lib/util.py")]}}
    assert api.address in web.edit_hook("PostToolUse", tool_response=response)["additionalContext"]


def test_a_sub_agents_edit_in_a_worktree_of_its_own_counts_as_its_sessions(office, seated, main, side):
    api, web, own = seated("api", main), seated("web", side), main.worktree("own")
    assert api.edit("app.py", "line 10\n", "mine\n", tree=own, agent_id="a1") == ""
    assert api.address in web.edit("app.py", "line 10\n", "theirs\n")
    main.git("worktree", "remove", "--force", own.root)
    assert web.edit("app.py", "theirs\n", "more\n") == web.stop() == ""
    assert [each.conflicts for each in acts.colleagues(office)] == [(), ()]


def test_a_session_that_has_it_off_is_told_nothing(office, seated, main, side):
    api, web = seated("api", main), seated("web", side, env={"VALXOS_OVERLAPS": "off"})
    api.edit("app.py", "line 20\n", "mine\n")
    assert web.edit("app.py", "line 20\n", "theirs\n") == ""
    assert web.address in api.edit("app.py", "line 21\n", "mine\n")
    assert web.prompt() == web.stop() == ""
    turns.keep_marker(office, web.caller.chair)
    assert idle.is_marked(office.paths, web.caller.chair)


def test_no_git_and_odd_input_fail_no_hook_and_keep_no_mail_back(home, office, seated, main, side):
    api = seated("api", main, env={"PATH": str(home)})
    seated("web", side).edit("app.py", "line 10\n", "theirs\n")
    assert api.edit("app.py", "line 10\n", "mine\n") == ""
    acts.send(office, "op", "api", "STILL-SHOWN")
    assert "STILL-SHOWN" in api.stop()
    for given in (None, [], {"file_path": 7}, {"file_path": "a\0b"}, {"file_path": "/"}, {"file_path": "x/" * 2000}):
        assert api.edit_hook("PostToolUse", tool_input=given, tool_response={"bashEditDiff": {"changedFiles": 1}}) == {}
    assert failures.since(office.paths, 0) == []


def test_python_is_started_only_where_it_has_work_to_do(home, seated, main, side):
    def started(tree):
        hooks = programs.edit_hooks(harnesses.of("claude")).values()
        gates = [command[:5] for _, command in hooks]
        done = [run(*gate, "echo", gate[-1], cwd=tree.root) for gate in gates]
        assert [each.err for each in done] == ["", ""]
        return "".join(each.out for each in done).split()

    elsewhere = Tree.create(home / "shop [2]", {"a": "a"})
    api, _ = seated("api", main), seated("other", elsewhere)
    assert started(main) == []
    web = seated("web", side)
    assert (started(main), started(Tree(side.root / "lib")), started(elsewhere)) == (["after"], ["after"], [])
    seated("another", elsewhere)
    assert started(elsewhere) == ["before", "after"]
    web.session.kill()
    api.prompt()
    assert started(main) == []


@pytest.mark.slow
def test_the_wired_commands_refuse_and_warn(seated, main):
    api, web = seated("api", main), seated("web", main)
    api.edit("app.py", "line 10\n", "first\n")
    _, command = programs.edit_hooks(harnesses.of("claude"))["PreToolUse"]
    assert os.path.abspath(sys.executable) in command
    payload = json.dumps(web.session.payload("PreToolUse", tool_input={"file_path": "app.py"}))
    first, second = (run(*web.session.child(*command), env=web.session.hook_env(), stdin=payload).json for _ in "12")
    assert (first["hookSpecificOutput"]["permissionDecision"], second) == ("deny", {})


def test_a_hook_with_nothing_to_do_reads_its_input_and_one_whose_script_has_gone_refuses_nothing(home, spawn):
    claude = harnesses.of("claude")
    idle_hook = spawn(*programs.edit_hooks(claude)["PreToolUse"][1], stdin=subprocess.PIPE)
    idle_hook.stdin.write("x" * 1_000_000)
    idle_hook.stdin.close()
    assert idle_hook.wait() == 0
    assert run(*programs.edit_hooks(claude, str(home / "uninstalled"))["PreToolUse"][1]).err == ""
