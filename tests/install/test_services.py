"""The launchd and systemd services. The managers are stand-ins; the command lines are really run."""

import os
import plistlib
import shlex
import sys
import time
from pathlib import Path

import pytest

from tests.support import run, wait_until
from valxos.host import singleton
from valxos.host.settings import Settings
from valxos.upkeep import doctor
from valxos.upkeep.services import keeper

DOMAIN = f"gui/{os.getuid()}"
AWKWARD = 'é & <b> 100%h $HOME "it\'s" \\n'


def plist(home, name):
    return plistlib.loads((home / f"Library/LaunchAgents/com.valxos.messenger.{name}.plist").read_bytes())


def launchd_job(home, name):
    job = plist(home, name)
    return job["ProgramArguments"], job["EnvironmentVariables"]


def systemd_job(home, name):
    lines = (home / f".config/systemd/user/valxos-{name}.service").read_text().replace("%%", "%").splitlines()
    (command,) = (shlex.split(line.partition("=")[2]) for line in lines if line.startswith("ExecStart="))
    variables = [shlex.split(line.partition("=")[2])[0] for line in lines if line.startswith("Environment=")]
    return command, dict(variable.split("=", 1) for variable in variables)


def exactly(command, variables):
    return ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *command]


def findings(*names):
    with doctor.Visit(Settings()) as visit:
        return [(check.status, check.detail) for check in doctor.examine(visit, names)]


@pytest.fixture
def awkward(home, write):
    os.environ.update(VALXOS_MESSENGER_HOME=f"{home}/office {AWKWARD}", CLAUDE_CONFIG_DIR=f"{home}/house {AWKWARD}")
    write(f"office {AWKWARD}/web.env", "VALXOS_WEB_PORT=0\n")


@pytest.mark.parametrize(("flag", "job"), [("--launchd", launchd_job), ("--systemd", systemd_job)])
@pytest.mark.slow
def test_the_exact_command_lines_run_in_their_own_environments(home, messenger, spawn, cleanup, awkward, flag, job):
    messenger("install", flag)
    assert [status for status, _ in findings("services")] == ["failed"] * 2
    running = []
    for name in ("facteur", "web"):
        command, variables = job(home, name)
        assert variables["VALXOS_MESSENGER_HOME"] == os.environ["VALXOS_MESSENGER_HOME"]
        assert variables["CLAUDE_CONFIG_DIR"] == os.environ["CLAUDE_CONFIG_DIR"]
        assert variables["VALXOS_HOUSES"] == f"{home}/.claude:{os.environ['CLAUDE_CONFIG_DIR']}"
        running.append(process := spawn(*exactly(command, variables)))
        cleanup(process.wait)
        cleanup(process.terminate)
    wait_until(lambda: {status for status, _ in findings("services", "facteur", "web")} == {"ok"}, "both services")
    assert "heartbeat" in findings("facteur")[0][1] and "answers" in findings("web")[0][1]
    assert "keep running" in messenger("uninstall").json["next_steps"][1]
    for process in running:
        process.terminate()
    assert [process.wait(30) for process in running] == [0, 0]
    assert all("not running" in detail for _, detail in findings("facteur", "web"))


@pytest.mark.real
def test_systemd_accepts_the_units(home, messenger, awkward):
    messenger("install", "--systemd")
    units = sorted((home / ".config/systemd/user").iterdir())
    done = run("systemd-analyze", "--user", "verify", "--man=no", *units)
    assert len(units) == 2 and "valxos" not in done.out + done.err


def test_a_bad_setting_ends_the_service_for_good_and_its_log_says_why(home, messenger, write):
    write(".valxos-messenger/web.env", "VALXOS_WEB_PORT=eighty\n")
    messenger("install", "--launchd")
    run(*exactly(*launchd_job(home, "web")), code=2)
    cause, remedy = Path(plist(home, "web")["StandardErrorPath"]).read_text().splitlines()
    assert "VALXOS_WEB_PORT" in cause and "--launchd-load" in remedy
    assert plist(home, "web")["KeepAlive"] == {"Crashed": True}
    messenger("install", "--systemd")
    assert "RestartPreventExitStatus=2 " in (home / ".config/systemd/user/valxos-web.service").read_text()


def test_a_daemon_that_keeps_crashing_is_restarted_a_few_times_only(home):
    assert keeper.keep(str(home / "log"), ["sh", "-c", "echo start; kill -9 $$"], pause=0) == 1
    assert (home / "log").read_text().count("start\n") == keeper.STARTS


def test_the_log_stays_bounded(home):
    chatter = "for n in range(3500): print('x' * 999)\nprint('last')"
    assert keeper.keep(str(home / "log"), [sys.executable, "-IS", "-c", chatter]) == 0
    assert sum(path.stat().st_size for path in home.glob("log*")) < 2 * keeper.LOG_BYTES
    assert (home / "log").read_text().endswith("last\n")


def test_writing_the_files_and_a_dry_run_start_nothing(messenger, managers):
    assert "<key>ProgramArguments</key>" in messenger("install", "--launchd", "--dry-run", "--text").out
    messenger("install", "--systemd-load", "--dry-run")
    assert messenger("install", "--launchd").json["launchd"]["loaded"] is False
    messenger("uninstall")
    assert [manager.calls for manager in managers.values()] == [[], [], []]


def test_launchd_restarts_a_service_only_when_its_file_has_changed(home, messenger, managers):
    launchctl, label = managers["launchctl"], "com.valxos.messenger.facteur"
    assert messenger("install", "--launchd-load").json["launchd"]["loaded"]
    assert f"launchctl bootstrap {DOMAIN} {home}/Library/LaunchAgents/{label}.plist" in launchctl.calls
    launchctl.says("list", f"PID\tStatus\tLabel\n7\t0\t{label}\n")
    messenger("install", "--launchd-load")
    assert f"launchctl bootout {DOMAIN}/{label}" not in launchctl.calls
    carried = {"VALXOS_HOUSES": "/srv/houses/*", "XDG_STATE_HOME": f"{home}/state"}
    os.environ.update(carried)
    messenger("install", "--launchd-load")
    assert carried.items() < launchd_job(home, "facteur")[1].items()
    assert messenger("uninstall", "--launchd-unload").json["unloaded"]
    assert launchctl.calls.count(f"launchctl bootout {DOMAIN}/{label}") == 2


@pytest.mark.parametrize("state", ["loaded", "present"])
def test_an_old_service_blocks_ours_until_it_is_disabled_by_force(home, messenger, managers, write, state):
    launchctl, old = managers["launchctl"], "com.ada.cc2cc-facteur"
    launchctl.says("list", f"7\t0\t{old}\n") if state == "loaded" else write(f"Library/LaunchAgents/{old}.plist", "")
    assert old in messenger("install", "--launchd-load", code=1).err
    assert not list(home.glob("Library/LaunchAgents/com.valxos.*"))
    messenger("install", "--launchd-load", "--force")
    assert f"launchctl disable {DOMAIN}/{old}" in launchctl.calls and plist(home, "facteur")["RunAtLoad"]


def test_no_plist_is_written_where_launchd_cannot_be_asked(home, messenger):
    os.environ["VALXOS_MESSENGER_LAUNCHCTL"] = str(home / "none")
    assert "cannot run" in messenger("install", "--launchd-load", code=1).err
    assert not (home / "Library").exists()


@pytest.mark.parametrize("linger", ["yes", "no"])
def test_systemd_starts_the_units_and_says_what_is_still_missing(home, messenger, managers, linger):
    managers["loginctl"].says("show-user", f"Linger={linger}\n")
    steps = "\n".join(messenger("install", "--systemd-load").json["next_steps"])
    assert {"systemctl --user enable valxos-web.service", "systemctl --user restart valxos-web.service"} < set(
        managers["systemctl"].calls
    )
    assert ("enable-linger" in steps) == (linger == "no")
    assert "valxos-web is not running yet: read `journalctl --user -u valxos-web.service`" in steps


def test_with_no_user_bus_the_remedy_is_printed(messenger, managers):
    managers["systemctl"].fails("--user", "Failed to connect to bus: No medium found")
    done = messenger("install", "--systemd-load", code=1)
    assert all(words in done.err for words in ("connect to bus", "enable-linger", "cron"))
    assert done.json["systemd"]["loaded"] is False


def test_unloading_stops_the_units_and_leaves_no_link_behind(home, messenger, managers):
    messenger("install", "--systemd-load")
    (wants := home / ".config/systemd/user/default.target.wants").mkdir()
    (wants / "valxos-web.service").symlink_to("../valxos-web.service")
    messenger("uninstall", "--systemd-unload")
    assert "systemctl --user stop valxos-web.service" in managers["systemctl"].calls
    assert list((home / ".config").rglob("valxos*")) == []


def test_loading_restarts_a_service_that_is_older_than_its_file(home, messenger, managers):
    messenger("install", "--systemd")
    unit, paths = home / ".config/systemd/user/valxos-facteur.service", Settings().paths
    with singleton.sole(paths, "facteur"):
        singleton.leave_note(paths, "facteur")
        for written_at, verb in ((0, "start"), (time.time() + 60, "restart")):
            os.utime(unit, (written_at, written_at))
            messenger("install", "--systemd-load")
            assert [call.split()[2] for call in managers["systemctl"].calls if "facteur" in call][-1] == verb


def test_the_installer_reports_the_offices_policy_and_not_its_shells(messenger):
    os.environ["VALXOS_WAKE"] = "never"
    assert "The wake policy is auto" in messenger("install", "--systemd").json["next_steps"][-1]


SLOW_LAUNCHD = """#!/bin/sh
# A job that is booted out takes two more calls to go, and cannot be bootstrapped until it has.
job=$HOME/jobs/$(basename "${3:-${2:-none}}" .plist)
case $1 in
list) ls "$HOME/jobs" ;;
bootout) echo 2 >"$job" ;;
bootstrap)
    case $(cat "$job" 2>/dev/null) in
    2) echo 1 >"$job" ;;
    1) : >"$job" ;;
    '') echo up >"$job" && exit 0 ;;
    esac
    echo "Bootstrap failed: 5: Input/output error" >&2 && exit 5 ;;
esac
"""


@pytest.mark.slow
def test_a_reload_leaves_both_services_up_though_launchd_is_slow_to_let_them_go(home, messenger, managers):
    managers["launchctl"].path.write_text(SLOW_LAUNCHD)
    (home / "jobs").mkdir()
    messenger("install", "--launchd-load")
    os.environ["VALXOS_MAISONS"] = "/srv/houses/*"
    assert messenger("install", "--launchd-load").json["launchd"]["loaded"]
    assert [job.read_text() for job in (home / "jobs").iterdir()] == ["up\n"] * 2
    assert plist(home, "web")["ProcessType"] == "Interactive"


def test_a_folder_that_macos_keeps_from_services_is_warned_of(home, messenger):
    for folder, warned in (("Documents/office", True), ("office", False)):
        os.environ["VALXOS_MESSENGER_HOME"] = str(home / folder)
        assert ("Documents, which" in str(messenger("install", "--launchd").json["next_steps"])) == warned
        assert ("warning" in dict(findings("services"))) == warned


def test_a_daemon_that_starts_with_few_descriptors_gets_more():
    script = "import resource; from valxos.host import daemon; daemon.run((int, int))"
    script += "; print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])"
    assert run("sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", sys.executable, "-c", script).out == "1024\n"
