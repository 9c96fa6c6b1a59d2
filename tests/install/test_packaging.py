"""The package as users get it: built, and installed outside the checkout. These need the package index."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import run
from valxos import __version__

pytestmark = pytest.mark.real

ROOT = Path(__file__).parents[2]
COMMANDS = sorted(os.listdir(ROOT / "bin"))
# How this machine reaches its package index. It is read before any test empties the environment.
INDEX = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "UV_", "SSL_CERT_")) or name.lower() in ("http_proxy", "https_proxy", "no_proxy")
}
OLD_PYTHON = os.environ.get("TEST_OLD_PYTHON")
CONFIGS = {
    ".claude/settings.json": '\ufeff{\r\n\t"model": "é",\r\n\t"permissions": {"allow": ["Read"]}\r\n}',
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".gemini/settings.json": '{\n    // mine\n    "hooks": {"AfterTool": [{"hooks": [{"command": "beep"}]}]}\n}\n',
    ".config/opencode/opencode.json": '{"theme": "dark"}\n',
}


class Shelf:
    """A git repository of the work tree as it stands, the wheel built from it, and pipx and uv."""

    def __init__(self, folder):
        self.source, self.tools = folder / "source", folder / "tools/bin"
        self.env = {**INDEX, "PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(folder)}
        self.env.update(PIP_CACHE_DIR=str(folder / "pip"), UV_CACHE_DIR=str(folder / "uv"), UV_NATIVE_TLS="1")
        listed = self._run("git", "-c", "safe.directory=*", "ls-files", "-coz", "--exclude-standard", cwd=ROOT)
        for name in filter(lambda name: name and os.path.lexists(ROOT / name), listed.split("\0")):
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, self.source / name, follow_symlinks=False)
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-m", "all"],
        ):
            self._run("git", *step, cwd=self.source)
        self.url = f"git+{self.source.as_uri()}"
        self._run(sys.executable, "-m", "venv", self.tools.parent)
        self._run(self.tools / "pip", "install", "--upgrade", "pip", "pipx", "uv")
        self._run(self.tools / "pip", "wheel", "--no-deps", "--wheel-dir", folder, self.url)
        (self.wheel,) = folder.glob("*.whl")

    def use(self, tool, *arguments, **options):
        env = {name: value for name, value in self.env.items() if name != "HOME"}
        return run(self.tools / tool, *arguments, env=env, timeout=900, **options)

    def _run(self, *command, cwd=None):
        done = subprocess.run(command, env=self.env, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("shelf"))


@pytest.fixture
def account(home, write):
    """A home with a space and an accent, and a PATH from which the checkout cannot be reached."""
    folder = home / "Zoë Dupré"
    for name, text in CONFIGS.items():
        write(folder / name, text)
    standins = os.environ["PATH"].partition(":")[0]
    os.environ.update(HOME=str(folder), PATH=f"{standins}:{folder}/.local/bin:/usr/bin:/bin")
    return folder


def with_pip(shelf, account):
    run(sys.executable, "-m", "venv", "--without-pip", account / "my venv")
    shelf.use("pip", "--python", account / "my venv/bin/python", "install", shelf.wheel)
    return account / "my venv/bin/valxos-messenger"


def with_pipx_from_git(shelf, account):
    shelf.use("pipx", "install", shelf.url)
    return "valxos-messenger"


def with_uv_from_git(shelf, account):
    shelf.use("uv", "tool", "install", "--python", shelf.tools / "python", shelf.url)
    return "valxos-messenger"


def wiring(account):
    folders = (".claude", ".codex", ".gemini", ".config/opencode", ".local/bin", ".local/share/valxos-messenger")
    paths = [path for folder in folders for path in (account / folder).rglob("*")]
    return {path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("get", [with_pip, with_pipx_from_git, with_uv_from_git])
def test_an_install_is_healthy_carries_a_letter_and_is_undone(shelf, account, get):
    messenger = get(shelf, account)
    before = wiring(account)
    installed = run(messenger, "install").json
    assert installed["harnesses"] == ["claude", "codex", "gemini", "opencode"]
    assert Path(installed["repo"]).is_relative_to(account)
    for name in COMMANDS:
        assert __version__ in run(name, "--version").out and "Usage:" in run(name, "--help").out
    report = run("valxos-doctor").json
    assert [each["name"] for each in report["findings"] if each["status"] != "ok"] == [
        "codex"
    ]  # only its user may trust

    sent = run("valxos-send", "--to", "bo", "ça va ?", who="cy").json
    assert run("cc2cc-inbox", who="bo").json["messages"][0]["body"] == "ça va ?"
    run("valxos-send", "--reply-to", sent["msg_id"], "oui", who="bo")
    assert run("valxos-messenger", "status", sent["msg_id"], who="cy").json["etat"] == "accusée"

    run("valxos-messenger", "uninstall")
    assert wiring(account) == before
    assert run(messenger, "inbox", who="cy").json["messages"][0]["body"] == "oui"


@pytest.mark.parametrize("runner", ["uvx --python {python} --from", "pipx run --spec"])
def test_a_throw_away_run_wires_nothing_and_names_the_lasting_install(shelf, account, runner):
    before, words = wiring(account), [word.format(python=shelf.tools / "python") for word in runner.split()]
    done = shelf.use(*words, shelf.wheel, "valxos-messenger", "install", code=1)
    assert f"uv tool install {shelf.wheel.as_uri()}" in done.err
    assert wiring(account) == before and not (account / ".valxos-messenger").exists()


def test_the_wheel_claims_one_name_and_holds_every_file_that_ships(shelf):
    packed = {name for name in zipfile.ZipFile(shelf.wheel).namelist() if ".dist-info/" not in name}
    shipped = {
        str(Path(folder, name).relative_to(shelf.source))
        for folder, _, names in os.walk(shelf.source / "valxos", followlinks=True)
        for name in names
    }
    assert packed == shipped
    assert {
        "valxos/plists/launchd.plist",
        "valxos/hooks/idle.sh",
        "valxos/store/migrations/0001.sql",
    } < packed


@pytest.mark.parametrize("mac", ["x86_64-apple-darwin", "aarch64-apple-darwin"])
def test_each_kind_of_mac_gets_wheels_of_all_that_we_need(shelf, mac):
    wanted = f"valxos-messenger @ {shelf.wheel.as_uri()}"
    options = ("--python", sys.executable, "--python-platform", mac, "--only-binary", ":all:", "--no-annotate")
    resolved = shelf.use("uv", "pip", "compile", *options, "-", stdin=wanted).out
    version = int(re.search(r"^cryptography==(\d+)", resolved, re.MULTILINE)[1])
    assert (version < 49) == mac.startswith("x86_64")


def test_a_checkouts_first_command_finds_a_newer_python_beside_an_old_python3(shelf, home, write):
    """`python3` is a real 3.9 if TEST_OLD_PYTHON names one. Otherwise it is this one, with 3.9's version number."""
    checkout = shutil.copytree(shelf.source, home / "my clone", symlinks=True)
    (folder := home / "bin").mkdir()
    if OLD_PYTHON:
        (folder / "python3").symlink_to(OLD_PYTHON)
    else:
        run(sys.executable, "-m", "venv", "--without-pip", home / "old")
        (packages,) = (home / "old").glob("lib/*/site-packages")
        write(packages / "old.pth", "import sys; sys.version_info = (3, 9, 6)\n")
        write(folder / "python3", f'#!/bin/sh\nexec "{home}/old/bin/python" "$@"\n').chmod(0o755)
    write(folder / "python3.99", "#!/bin/sh\nexit 127\n").chmod(0o755)  # as a version manager's idle shim does
    (folder / "python3.98").symlink_to(os.path.realpath(sys.executable))
    env = {**shelf.env, "HOME": home, "PATH": f"{folder}:/usr/bin:/bin"}
    assert run(checkout / "bin/valxos-send", "--to", "bo", "hello", who="ada", env=env, timeout=900).json["sent"]
    assert "python3.98" in (checkout / ".venv/pyvenv.cfg").read_text()
