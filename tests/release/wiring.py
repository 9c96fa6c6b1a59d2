"""The files and links that the release's `install` wrote, with placeholders for where things were."""

import hashlib
import os

from .shapes import recorded
from .stored import OFFICE

HARNESSES = ("claude", "codex", "gemini", "opencode")
# What the user had before, and must have again after an uninstall.
OWN = {
    ".claude/settings.json": '{"theme": "dark"}\n',
    ".codex/config.toml": '# mine\nmodel = "big"\n',
    ".gemini/settings.json": '{\n  "theme": "dark"\n}\n',
    ".config/opencode/opencode.json": '{\n  "theme": "dark"\n}\n',
}


def record(user):
    for name, text in OWN.items():
        user.write(name, text)
    for manager in ("--launchd", "--systemd"):
        user.run(f"install --harness {','.join(HARNESSES)} {manager}", None, env={"VALXOS_LINK_PORT": 8791})
    links, files = present(user.home)
    # The receipt knows an unchanged file by its digest, which depends on the paths in it.
    places = {**_places(user, user.product.bin), **{f"@SHA256 {name}@": _digest(text) for name, text in files.items()}}

    def general(text):
        for placeholder, place in places.items():
            text = text.replace(place, placeholder)
        return text

    return {
        "links": {name: general(target) for name, target in links.items()},
        "files": {name: general(text).split("\n") for name, text in files.items()},
    }


def lay_out(user):
    """As after an upgrade in place: the release's wiring, which now leads to today's checkout."""
    wiring, places = recorded("wiring"), _places(user, user.product.source / "bin")

    def local(text):
        for placeholder, place in places.items():
            text = text.replace(placeholder, place)
        return text

    files = {name: local("\n".join(lines)) for name, lines in wiring["files"].items()}
    places.update({f"@SHA256 {name}@": _digest(text) for name, text in files.items()})
    for name, text in files.items():
        user.write(name, local(text))
    for name, target in wiring["links"].items():
        (user.home / name).parent.mkdir(parents=True, exist_ok=True)
        (user.home / name).symlink_to(local(target))


def present(home):
    """The links and the files in a home, by their paths there."""
    found = {str(path.relative_to(home)): path for path in sorted(home.rglob("*"))}
    found = {name: path for name, path in found.items() if name.split("/")[0] not in (OFFICE, "tmp", "run")}
    links = {name: os.readlink(path) for name, path in found.items() if path.is_symlink()}
    return links, {name: path.read_text() for name, path in found.items() if name not in links and path.is_file()}


def _places(user, commands):
    return {
        "@PATH@": os.environ["PATH"],
        "@PYTHON@": str(user.product.python),
        "@COMMANDS@": str(commands),
        "@SOURCE@": str(user.product.source),
        "@HOME@": str(user.home),
    }


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()
