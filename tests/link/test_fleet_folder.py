"""The `fleet` command's files, and its bad input. What needs a running node is in tests/real/."""

import json
import stat
import subprocess
import sys

import pytest

from tests.support import run
from valxos.link.access import membership
from valxos.link.fleet import config, joining, plan
from valxos.model.errors import Refusal

THREE = ["127.0.0.1:4222", "localhost:4223", "[::1]:4224"]


def made(home, *offices, version="2.10.27"):
    config.init(folder := str(home / "my fleet"), THREE, None, None, version)
    config.add(folder, offices)
    return home / "my fleet"


@pytest.mark.slow
def test_the_commands_write_private_files_say_what_to_reload_and_print_no_secret(home):
    folder = home / "fleet"
    init = run("valxos-messenger", "fleet", "init", folder, "--node", ",".join(THREE), "--server-version", "2.9.10")
    added = run("valxos-messenger", "fleet", "add", folder, "Lab", "fleet", "a.b")
    removed = run("valxos-messenger", "fleet", "remove", folder, "a.b", "--text")

    configs = [str(folder / f"node-{number}.conf") for number in (1, 2, 3)]
    assert init.json["configs"] == added.json["reload"] == configs and all(each in removed.out for each in configs)
    assert "known security hole" in init.err and not init.json["syncs"]
    assert sorted(path.name for path in folder.glob("*.json")) == ["_fleet.json", "fleet.json", "lab.json"]
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    fleet, printed = plan.read(str(folder)), "".join(each.out + each.err for each in (init, added, removed))
    assert not any(secret in printed + repr(fleet) for secret in (fleet.admin, fleet.route, *fleet.offices.values()))
    assert fleet.admin not in (folder / "lab.json").read_text()


def test_init_and_add_can_be_run_again_and_the_sync_setting_follows_the_version(home):
    folder = made(home, "lab", version="nats-server: v2.9.10")
    before = (folder / "lab.json").read_text()
    assert "sync_interval" not in (folder / "node-1.conf").read_text()

    made(home, "lab", "yard", version="2.10")

    assert '"sync_interval": "always"' in (folder / "node-3.conf").read_text()
    assert (folder / "lab.json").read_text() == before

    config.init(str(folder), THREE[:1], None, None, "2.10")
    assert [path.name for path in folder.glob("*.conf")] == ["node-1.conf"]


@pytest.mark.parametrize(
    ("nodes", "version", "words"),
    [
        ([], "2.11", "three or more"),
        (THREE[:2], "2.11", "three or more"),
        (["10.0.0.1:4222"], "2.11", "need TLS"),
        (["0.0.0.0:4222"], "2.11", "need TLS"),
        (["localhost"], "2.11", "HOST:PORT"),
        (["localhost:64000"], "2.11", "HOST:PORT"),
        (["[1:2]:4222"], "2.11", "HOST:PORT"),
        (['localhost:4222"\ninclude x'], "2.11", "HOST:PORT"),
        (["localhost:4222", "localhost:4223", "localhost:6222"], "2.11", "share a port"),
        (THREE, "2.8.4", "2.9 or later"),
        (THREE, "new", "2.9 or later"),
    ],
)
def test_a_fleet_that_could_not_work_is_refused_and_nothing_is_written(home, nodes, version, words):
    with pytest.raises(Refusal, match=words):
        config.init(str(home / "fleet"), nodes, None, None, version)
    assert not (home / "fleet").exists()


def test_a_credential_is_read_as_people_save_it_and_a_bad_one_saves_nothing(home, office):
    folder = made(home, "lab")
    given, path = json.loads((folder / "lab.json").read_text()), home / "given.json"

    def refusal(data):
        path.write_bytes(data)
        with pytest.raises(Refusal) as refused:
            joining.connect(office, str(path))
        assert given["secret"] not in str(refused.value) and membership.status(office).state == "none"
        return refused.value.code

    def changed(**fields):
        return json.dumps({**given, **fields}, indent=1).replace("\n", "\r\n").encode("utf-16")

    assert refusal((folder / "_fleet.json").read_bytes()) == refusal(b"") == "bad-fleet-file"
    assert refusal(changed(url="https://hub.example.org")) == refusal(changed(name="hub")) == "bad-fleet-file"
    with pytest.raises(Refusal, match="cannot read"):
        joining.connect(office, str(home / "missing.json"))
    assert refusal(changed(url="nats://[")) == "bad-fleet-file"
    assert refusal(changed(url="nats://node.invalid:4222")) == "insecure-url"
    assert refusal(changed(url="tls://node.invalid:4222", ca="not one")) == "bad-ca-file"


@pytest.mark.slow
def test_nats_is_loaded_only_to_connect_and_its_absence_is_explained(home):
    script = (
        "import sys; sys.modules['nats'] = None\n"
        "from valxos.commands import messenger; from valxos.link import transports\n"
        "messenger.subcommands(); messenger.main()"
    )
    command, folder = [sys.executable, "-c", script], made(home, "lab")
    shown = subprocess.run([*command, "fleet", "status", folder, "--text"], capture_output=True, text=True).stdout
    assert shown.count("no-fleet-extra") == len(THREE) and "down" not in shown
    done = subprocess.run([*command, "link", "connect", "--fleet", folder / "lab.json"], capture_output=True, text=True)
    assert done.returncode == 1 and "valxos-messenger[fleet]" in done.stderr and "Traceback" not in done.stderr
