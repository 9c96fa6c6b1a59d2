"""The wiring that the release installed works after an upgrade, before `install` is run again."""

import json
import os
import plistlib
import re
import shlex
import subprocess
import tomllib

import pytest

from tests import support
from tests.release import stored, wiring
from tests.release.scenario import FIRST
from tests.release.shapes import recorded
from tests.support.session import STANDIN, disguised

pytestmark = pytest.mark.slow

PLUGIN = ".claude/skills/valxos-messenger"
OPENCODE_PLUGIN = ".config/opencode/plugins/valxos-messenger.js"
HOOKS = {"claude": f"{PLUGIN}/hooks/hooks.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
# A session's start, a prompt, a tool call, the turn's end, the session's end.
EVENTS = {
    "claude": ("SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "SessionEnd"),
    "codex": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"),
    "opencode": ("start", "prompt", "tool", "stop", "end"),
}


@pytest.fixture(autouse=True)
def installed(user):
    stored.lay_out(user)
    wiring.lay_out(user)


def config(path):
    return json.loads(path.read_text())


def wired_hook(home, harness, event):
    if harness == "opencode":
        return json.loads(re.search(r"^const HOOK = (.*)", (home / OPENCODE_PLUGIN).read_text(), re.M)[1])
    hook = config(home / HOOKS[harness])["hooks"][event][0]["hooks"][0]
    if "args" not in hook:
        return ["/bin/sh", "-c", hook["command"]]
    return [hook["command"], *(word.replace("${CLAUDE_PLUGIN_ROOT}", str(home / PLUGIN)) for word in hook["args"])]


def client(user, session, harness):
    """A process that passes for this harness. Gives the prefix that runs a child of it, and its environment."""
    if harness == "claude":
        claude = session("eve", session_id=FIRST)
        return claude.child(), claude.hook_env()
    folder, env = user.home / "tmp", {"VALXOS_SELF": "eve", "VALXOS_WAKE": "always"}  # it has no terminal
    user.start(*disguised(harness, folder), env=env, stdin=subprocess.PIPE).stdout.readline()
    return [*STANDIN, "child", folder], env


@pytest.mark.parametrize("harness", wiring.HARNESSES)
def test_the_wired_hooks_show_mail_at_a_prompt_after_a_tool_and_at_a_stop(user, session, harness):
    child, env = client(user, session, harness)

    def hook(event):
        payload = {"hook_event_name": event, "session_id": FIRST, "cwd": str(user.home), "prompt": "Go on."}
        return support.run(*child, *wired_hook(user.home, harness, event), env=env, stdin=json.dumps(payload)).json

    start, prompt, tool, stop, end = EVENTS[harness]
    hook(start)
    for event in (prompt, tool, stop):
        user.run(f"send --to eve 'Sent before {event}.'")
        answer = hook(event)
        # The OpenCode plugin that the release wrote reads this one key.
        assert f"Sent before {event}." in (answer["context"] if harness == "opencode" else json.dumps(answer))
    hook(end)


def test_the_wired_mcp_servers_answer(user, home):
    entries = [
        config(home / PLUGIN / ".mcp.json")["mcpServers"]["valxos-messenger"],
        config(home / ".gemini/settings.json")["mcpServers"]["valxos_messenger"],
        tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["valxos_messenger"],
    ]
    commands = {(each["command"], *each["args"]) for each in entries}
    commands.add(tuple(config(home / ".config/opencode/opencode.json")["mcp"]["valxos_messenger"]["command"]))
    for command in commands:
        assert "odd" in [letter["msg_id"] for letter in user.guichet(command, "bo").call("inbox")["messages"]]


def test_the_wired_monitor_starts_and_ends_with_its_session(session, home):
    (monitor,), ended = config(home / PLUGIN / "monitors/monitors.json"), session("eve")
    ended.kill()
    support.run("/bin/sh", "-c", monitor["command"], env=ended.shell_env())


def test_the_linked_commands_lead_to_programs(home):
    links = [home / ".local/bin" / name for name in recorded("surface")["programs"]]
    assert [link.name for link in links if not os.access(link, os.X_OK)] == []
    assert support.run(home / ".local/bin/valxos-inbox", who="bo").json["self"] == "bo"


def launchd(home, name):
    service = plistlib.loads((home / f"Library/LaunchAgents/com.valxos.messenger.{name}.plist").read_bytes())
    return service["ProgramArguments"], service["EnvironmentVariables"]


def systemd(home, name):
    unit = (home / f".config/systemd/user/valxos-{name}.service").read_text()
    env = dict(each.split("=", 1) for each in re.findall(r'^Environment="(.*)"', unit, re.M))
    return shlex.split(re.search(r"^ExecStart=(.*)", unit, re.M)[1]), env


def test_the_services_run_as_their_files_name_them(user, home):
    (home / stored.OFFICE / "logs").mkdir(mode=0o700)
    started = {}
    for name in ("facteur", "web", "link"):
        command, env = launchd(home, name)
        assert systemd(home, name) == (command[5:], env)  # the keeper runs just what systemd would
        log = home / stored.OFFICE / f"logs/{name}.log"
        with log.open("a") as output:
            started[log] = user.start(*command, env={**env, "VALXOS_LINK_PORT": 0}, stdout=output, stderr=output)
    for log in started:
        support.wait_until(log.read_text, f"a line in {log.name}")
    for command in ("facteur --rounds 1", "web", "link serve --port 0"):
        user.run(command, None, code=3, timeout=10)  # it is already running


def test_the_doctor_finds_no_fault_in_it(user):
    """Wiring that is older than today's, and works, deserves a warning at most."""
    user.run("inbox")  # the doctor changes nothing, so another command must bring the format up to date
    findings = user.run("doctor", None, code=None).json["findings"]
    assert {"commands", *wiring.HARNESSES} <= {each["name"] for each in findings}
    # No manager has started the services here, and the stored letters are long overdue.
    assert [each for each in findings if each["status"] == "failed" and each["name"] not in ("services", "mail")] == []
    assert {each["name"] for each in findings if "something new" in each["detail"]} >= {"codex", "opencode"}


@pytest.mark.parametrize("reinstalled", [False, True])
def test_install_takes_it_over_and_uninstall_leaves_only_what_the_user_had(user, home, reinstalled):
    if reinstalled:
        assert user.run(f"install --harness {','.join(wiring.HARNESSES)}", None).json["ok"]
        for harness, name in HOOKS.items():
            assert len(config(home / name)["hooks"]["SessionStart"]) == 1, f"{harness} is wired twice"
    assert user.run("uninstall", None).json["ok"]
    links, files = wiring.present(home)
    assert (links, {name: text for name, text in files.items() if "/backups/" not in name}) == ({}, wiring.OWN)
