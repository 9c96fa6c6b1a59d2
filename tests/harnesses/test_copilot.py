"""Copilot CLI's permission mode, its sessions and its wiring. The real one is driven in tests/real."""

import json

import pytest

from tests.support import run
from tests.support.acts import send
from valxos import harnesses
from valxos.host import company
from valxos.host.settings import Settings
from valxos.upkeep import programs
from valxos.upkeep.wirings import WIRINGS

from .test_dialects import RING


@pytest.mark.parametrize(
    ("mode", "flags", "env", "is_woken"),
    [
        ("manual", [], {"COPILOT_ALLOW_ALL": " No "}, True),
        ("manual", ["--allow-all-tools"], {}, False),
        ("manual", [], {"COPILOT_ALLOW_ALL": "1"}, False),
        ("allow-all", [], {}, False),
        ("unknown", [], {}, False),
        (None, [], {}, False),
        ("allow-all", [], {"VALXOS_WAKE": "always"}, True),
    ],
)
def test_a_ring_starts_a_turn_only_if_it_is_known_to_ask_permission(home, office, program, mode, flags, env, is_woken):
    session = program("copilot", *flags, env=env)
    if mode:
        session.hook("mode", "s1", permission_mode=mode, env={"VALXOS_PLUGIN_SOCKET": home})
    send(office, "op", "project", "THE-LETTER")
    answer = session.hook("UserPromptSubmit", "s1", prompt=RING)
    assert ("THE-LETTER" in answer.get("additionalContext", ""), "decision" in answer) == (is_woken, not is_woken)


@pytest.mark.parametrize("is_heard", [True, False])
@pytest.mark.slow
def test_a_letter_is_shown_again_only_if_another_prompt_hook_was_heard_in_place_of_ours(office, program, is_heard):
    session = program("copilot")
    send(office, "op", "project", "THE-LETTER")
    ours = session.hook("UserPromptSubmit", "s1", prompt="Work.")["additionalContext"]
    wording = f"Work.\n\n<system_reminder>\n{ours if is_heard else 'Be brief.'}\n</system_reminder>"
    assert session.hook(None, "s1", prompt="Work.", transformedPrompt=wording) == {}
    assert ("> THE-LETTER" in str(session.hook("PostToolUse", "s1"))) != is_heard


def test_claudes_hooks_mark_nothing_under_it_but_do_in_a_claude_that_its_shell_started(office, session):
    claude = session("ada")

    def hook(**variables):
        env, payload = {**claude.hook_env(), **variables}, json.dumps(claude.payload("PostToolUse"))
        return claude.run(*programs.hook("claude"), env=env, stdin=payload).out

    claude.hook("SessionStart")
    send(office, "op", "ada", "THE-LETTER")
    assert hook(COPILOT_CLI="1", COPILOT_PROJECT_DIR="/") == "{}\n"
    assert "> THE-LETTER" in hook(COPILOT_CLI="1")


@pytest.mark.slow
def test_its_shell_is_a_plain_one_until_it_is_wired_and_a_late_report_ends_no_turn(office, program):
    session, named = program("copilot"), {"COPILOT_AGENT_SESSION_ID": "s1"}
    assert (
        session.run("valxos-messenger", "whoami", env=named).json["id"] == run("valxos-messenger", "whoami").json["id"]
    )
    session.hook("UserPromptSubmit", "s1", prompt="Work.")
    session.hook("mode", "s1", permission_mode="manual")
    (chair,) = office.roster().chairs()
    assert (chair.turn.busy, session.run("valxos-messenger", "whoami", env=named).json["id"]) == (True, chair.id)


def test_only_a_prompt_or_a_question_among_its_notifications_is_a_dialog():
    def dialog(kind):
        payload = {"hook_event_name": "Notification", "sessionId": "s1", "notification_type": kind}
        return (signal := harnesses.of("copilot").read_signal(payload)) and signal.dialog.kind

    kinds = ("permission_prompt", "elicitation_dialog", "shell_completed", ["odd"])
    assert list(map(dialog, kinds)) == ["permission", "question", None, None]


@pytest.mark.slow
def test_a_pasted_block_is_no_fault_and_an_uninstall_leaves_no_file_of_ours(home):
    command, *arguments = programs.messenger("mcp", "--brief")
    entry = {"command": command, "args": arguments, "env": {"VALXOS_SELF": "copilot"}, "type": "local", "tools": ["*"]}
    (home / ".copilot").mkdir()
    (home / ".copilot/mcp-config.json").write_text(json.dumps({"mcpServers": {"valxos_messenger": entry}}))
    assert [finding.status for finding in WIRINGS["copilot"].checks(Settings())] == ["warning"]
    assert "is named copilot" in str(run("valxos-messenger", "install").json["next_steps"])
    assert [finding.status for finding in WIRINGS["copilot"].checks(Settings())] == ["ok"]
    run("valxos-messenger", "uninstall")
    assert [path.name for path in (home / ".copilot").iterdir()] == ["mcp-config.json"]


def test_a_hook_that_crashes_refuses_no_edit(home):
    run("valxos-messenger", "install", "--harness", "copilot")
    (hook,) = json.loads((home / ".copilot/hooks/valxos-messenger.json").read_text())["hooks"]["PreToolUse"]
    company.post(Settings().paths, "repository", before=[str(home.resolve())], after=[])
    arguments = [word.replace(programs.python()[0], "/gone/python") for word in hook["args"]]
    assert "/gone/python" in run(hook["exec"], *arguments, cwd=home, stdin="{}", code=0).err
