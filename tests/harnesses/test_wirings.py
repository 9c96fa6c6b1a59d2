"""Installing into, checking and leaving each harness's own config."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.support import run
from valxos.host.settings import Settings
from valxos.upkeep import jsontext, programs
from valxos.upkeep.wirings import WIRINGS, pasted

THEIR_HOOKS = '"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}'
THEIRS = {
    "codex": {
        ".codex/config.toml": '# mine\nmodel = "big"  # keep\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\nx = 1\n',
        ".codex/hooks.json": f"{{{THEIR_HOOKS}}}\n",
    },
    "copilot": {".copilot/mcp-config.json": '{\n  "mcpServers": {"docs": {"command": "mine"}}\n}\n'},
    "gemini": {".gemini/settings.json": f'{{\n  // mine\n  "mcpServers": {{"docs": {{}}}},\n  {THEIR_HOOKS}\n}}\n'},
    "opencode": {".config/opencode/opencode.jsonc": '{\n  // mine\n  "mcp": {"docs": {"type": "local"}},\n}\n'},
}
SAVED = {"plain": str.encode, "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")}


def make(plan):
    for change in plan:
        if change.make:
            change.make()
    return [change.status for change in plan]


def install(name, force=False):
    return make(WIRINGS[name].install(Settings(), force=force))


def uninstall(name):
    return make(WIRINGS[name].uninstall(Settings()))


def statuses(name):
    return {check.status for check in WIRINGS[name].checks(Settings())}


def write(home, files, saved=str.encode):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(saved(text))


def configs(home):
    files = (path for folder in (".codex", ".copilot", ".gemini", ".config") for path in (home / folder).rglob("*"))
    return {str(path.relative_to(home)): path.read_bytes() for path in files if path.is_file()}


def parsed(home):
    texts = {name: data.decode("utf-8-sig") for name, data in configs(home).items()}
    return {name: (tomllib if name.endswith(".toml") else jsontext).loads(text) for name, text in texts.items()}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", THEIRS)
def test_theirs_survives_ours_appears_once_and_an_uninstall_gives_the_same_bytes(home, name, saved):
    write(home, THEIRS[name], SAVED[saved])
    before = configs(home)
    assert statuses(name) == set()
    assert set(install(name)) <= {"changed", "created"}
    assert set(install(name)) == {"unchanged"}
    after = b"".join(configs(home)[file] for file in before)
    assert (after.count(b"valxos_messenger"), after.count(b"mine"), b"docs" in after) == (1, 1, True)
    cannot_read_it = saved == "windows" and name in ("codex", "gemini")  # for its byte-order mark, which we keep
    assert statuses(name) == {"failed" if cannot_read_it else "warning" if name == "codex" else "ok"}
    uninstall(name)
    assert (configs(home), statuses(name)) == (before, set())


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("codex", "CODEX_HOME"),
        ("copilot", "COPILOT_HOME"),
        ("gemini", "GEMINI_CLI_HOME"),
        ("opencode", "XDG_CONFIG_HOME"),
    ],
)
def test_an_uninstall_finds_each_folder_that_was_wired_whatever_its_own_shell_says(home, monkeypatch, name, variable):
    install(name)
    with monkeypatch.context() as shell:
        shell.setenv(variable, str(home / ".config/other"))
        install(name)
    assert any(path.startswith(".config/other/") for path in configs(home))
    uninstall(name)
    assert configs(home) == {}


@pytest.mark.parametrize("name", THEIRS)
def test_an_uninstall_after_the_users_own_edits_takes_out_only_ours(home, name):
    write(home, THEIRS[name])
    before = parsed(home)
    install(name)
    for file in before:
        (home / file).write_text("\n" + (home / file).read_text())
    uninstall(name)
    assert parsed(home) == before


@pytest.mark.parametrize("name", THEIRS)
def test_a_file_that_does_not_parse_is_left_alone_with_the_block_to_paste(home, name):
    write(home, dict.fromkeys(THEIRS[name], "= { not valid"))
    plan = [change for change in WIRINGS[name].install(Settings(), force=True) if Path(change.path).is_file()]
    assert set(make(plan)) == {"manual"}
    assert all(programs.python()[0] in change.detail for change in plan)
    assert set(configs(home).values()) == {b"= { not valid"}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { docs = { command = "docs" } }\nmodel = "big"\n',
        'mcp_servers.docs.command = "docs"\nmodel = "big"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\nx = 1\n[mcp_servers.b]\ncommand = "b"',
        '[mcp_servers]\ndocs = { command = "docs" }\n',
    ],
)
def test_each_way_to_write_a_toml_table_keeps_its_meaning(home, text):
    write(home, {".codex/config.toml": text})
    status = install("codex")[0]
    after = parsed(home)[".codex/config.toml"]
    assert (status, after["mcp_servers"].pop("valxos_messenger", None) is None) in {
        ("changed", False),
        ("manual", True),
    }
    assert after == tomllib.loads(text)


@pytest.mark.parametrize("name", THEIRS)
def test_another_program_under_our_name_is_replaced_only_by_force(home, name):
    write(home, {file: text.replace("docs", "valxos_messenger", 1) for file, text in THEIRS[name].items()})
    assert install(name)[0] == "conflict"
    assert install(name, force=True)[0] == "changed"
    assert "failed" not in statuses(name)


@pytest.mark.parametrize("name", THEIRS)
def test_the_doctor_sees_another_installations_entries_and_an_install_mends_them_in_place(home, name):
    write(home, THEIRS[name])
    install(name)
    right = configs(home)
    write(home, {file: data.decode().replace(programs.python()[0], "/gone/python") for file, data in right.items()})
    assert statuses(name) == {"failed"}
    install(name)
    assert configs(home) == right


def test_the_doctor_reads_codexs_trust_by_the_place_of_each_hook_and_an_install_grants_none(home):
    write(home, THEIRS["codex"])
    install("codex")
    config = home / ".codex/config.toml"
    assert "trust" not in config.read_text()
    assert "Hooks need review" in WIRINGS["codex"].next_steps(Settings())[0]

    def trust(*places):
        states = (f'[hooks.state."{home}/.codex/hooks.json:{place}:0"]\ntrusted_hash = "x"\n' for place in places)
        config.write_text(config.read_text() + "".join(states))

    trust("session_start:0", "user_prompt_submit:0", "post_tool_use:0", "interrupt:0", "session_end:0", "stop:0")
    trust("permission_request:0", "pre_tool_use:0")
    assert "PostToolUse" in WIRINGS["codex"].checks(Settings())[0].detail
    trust("pre_tool_use:1", "post_tool_use:1")
    assert "hooks for Stop," in WIRINGS["codex"].checks(Settings())[0].detail
    trust("stop:1")
    assert (statuses("codex"), WIRINGS["codex"].next_steps(Settings())) == ({"ok"}, [])
    config.write_text(config.read_text() + "[features]\nhooks = false\n")
    assert statuses("codex") == {"failed"}


@pytest.mark.slow
def test_a_bare_install_wires_those_that_it_finds_and_says_which(home):
    write(home, {**THEIRS["gemini"], "bin/codex": ""})
    (home / "bin/codex").chmod(0o755)
    report = run(*programs.messenger("install"), env={"PATH": home / "bin"}).json
    assert report["harnesses"] == ["claude", "codex", "gemini"]
    run(*programs.messenger("uninstall"), env={"PATH": home / "bin"})
    assert configs(home) == {file: text.encode() for file, text in THEIRS["gemini"].items()}


@pytest.mark.parametrize("client", pasted.CLIENTS, ids=lambda client: client.name)
@pytest.mark.slow
def test_a_client_that_we_never_ran_gets_a_block_to_paste_and_no_edit(home, client):
    steps = run("valxos-messenger", "install", "--harness", client.name).json["next_steps"]
    [block] = [step for step in steps if "untested" in step]
    command, arguments = (
        json.loads(re.search(rf'{key}"?: ("[^"]*"|\[[^]]*\])', block)[1]) for key in ("command", "args")
    )
    assert [command, *arguments] == programs.messenger("mcp", "--brief")
    assert not (home / re.search(r"~/([^/]+)", block)[1]).exists()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("copilot", ".copilot/hooks/valxos-messenger.json"),
        ("copilot", ".copilot/extensions/valxos-messenger/extension.mjs"),
        ("pi", ".pi/agent/extensions/valxos-messenger.js"),
    ],
)
@pytest.mark.slow
def test_a_file_of_ours_that_is_cut_short_is_a_fault_that_an_install_mends(home, name, file):
    run("valxos-messenger", "install", "--harness", name)
    (home / file).write_text((home / file).read_text()[:-100])
    assert [finding.status for finding in WIRINGS[name].checks(Settings())] == ["failed"]
    run("valxos-messenger", "install", "--harness", name)
    assert [finding.status for finding in WIRINGS[name].checks(Settings())] == ["ok"]
