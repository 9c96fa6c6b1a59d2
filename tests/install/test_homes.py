"""Homes as people really keep them: in a repository of dotfiles, on a network, under sudo, with sessions running."""

import json
import os
import shutil
import sys
from types import SimpleNamespace

import psutil
import pytest

from tests.support import run
from valxos.host.settings import Settings
from valxos.upkeep import doctor, programs

NOBODY = 65534
LINK = ".claude/skills/valxos-messenger"


def statuses(check):
    with doctor.Visit(Settings()) as visit:
        return {each.status for each in doctor.examine(visit, [check])}


@pytest.mark.parametrize("verb", ["install", "uninstall"])
def test_root_is_refused_in_another_users_home(home, snapshot, verb):
    if os.geteuid() == 0:
        os.chown(home, NOBODY, NOBODY)
    as_root = "import os; os.geteuid = lambda: 0; from valxos.commands.messenger import main; main()"
    assert "without sudo" in run(sys.executable, "-c", as_root, verb, code=1).err
    assert snapshot(office=True) == {}


def test_a_replaced_file_keeps_its_owner_and_group(messenger, write):
    settings = write(".claude/settings.json", {})
    owner = (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))
    os.chown(settings, *owner)
    for verb in ("install", "uninstall"):
        messenger(verb, "--harness", "claude")
        assert ("allow" in settings.read_text()) == (verb == "install")
        assert (settings.stat().st_uid, settings.stat().st_gid) == owner


def move_in(home, name, dotfiles):
    """Become the user of another home, whose config folders are in this repository."""
    (folder := home / name).mkdir(exist_ok=True)
    for config in (".claude", ".codex"):
        (dotfiles / config).mkdir(parents=True, exist_ok=True)
        (folder / config).symlink_to(dotfiles / config)
    (dotfiles / ".git").mkdir(exist_ok=True)
    os.environ["HOME"] = str(folder)


@pytest.mark.parametrize("cloned", [False, True])
def test_two_homes_use_one_repository_of_dotfiles_and_the_second_changes_nothing_in_it(home, messenger, cloned):
    first = second = home / "ada/dotfiles"
    (home / "ada").mkdir()
    move_in(home, "ada", first)
    messenger("install", "--harness", "claude,codex")
    if cloned:
        second = shutil.copytree(first, home / "elsewhere/dotfiles", symlinks=True)
        shutil.rmtree(home / "ada")
    move_in(home, "elsewhere", second)
    link = os.readlink(second / LINK)
    changes = messenger("install", "--harness", "claude,codex").json["changes"]
    assert {each["status"] for each in changes if "/.c" in each["path"]} == {"unchanged"}
    assert os.readlink(second / LINK) == link and "failed" not in statuses("harnesses")


def test_a_link_that_another_machine_left_is_replaced_without_force(home, messenger):
    (home / LINK).parent.mkdir(parents=True)
    (home / LINK).symlink_to("/Users/ada/.local/share/valxos-messenger/plugin")
    messenger("install", "--harness", "claude")
    assert statuses("harnesses") == {"ok"}


@pytest.mark.parametrize(
    ("written", "kept"),
    [('"$HOME/my venv/bin/python"', True), ('"${HOME}/my venv/bin/python"', True), ('"$HOME/gone/bin/python"', False)],
)
def test_a_hook_line_that_starts_from_home_is_kept_if_it_works(home, messenger, monkeypatch, written, kept):
    monkeypatch.setattr(programs, "python", lambda: [f"{home}/my venv/bin/python", "-I"])
    messenger("install", "--harness", "codex")
    hooks = home / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace(f"'{home}/my venv/bin/python'", json.dumps(written)[1:-1]))
    assert ("failed" not in statuses("harnesses")) == kept
    messenger("install", "--harness", "codex")
    assert ("HOME" in hooks.read_text()) == kept


def test_uninstall_names_the_sessions_to_restart(messenger, session):
    messenger("install", "--harness", "claude,codex")
    api, ended = session("api"), session("web")
    name = api.seat().chair.short_id
    ended.seat()
    ended.kill()
    assert "Restart" not in messenger("uninstall", "--harness", "codex").out
    assert messenger("uninstall").json["next_steps"][-1].endswith(f"gone: {name}.")


@pytest.mark.parametrize("kind", ["nfs4", "smbfs", "fuse.sshfs"])
def test_an_office_on_a_network_file_system_fails_until_it_is_restored_on_a_local_one(home, monkeypatch, kind):
    mounts = {"/": "ext4", str(home): kind, str(home / "tmp"): "apfs"}
    listed = [SimpleNamespace(mountpoint=folder, fstype=fstype) for folder, fstype in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)
    run("valxos-send", "--to", "bo", "hello", who="ada")
    assert "failed" in statuses("disk")
    run("valxos-messenger", "backup", home / "copy.db")
    os.environ["VALXOS_MESSENGER_HOME"] = str(home / "tmp/office")
    run("valxos-messenger", "restore", home / "copy.db")
    assert statuses("disk") == {"ok"} and run("valxos-inbox", who="bo").json["count"] == 1
