"""Editing a user's file, and undoing the edit."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valxos.host.settings import Settings
from valxos.upkeep import installer, jsontext
from valxos.upkeep.configs import Config, json_edit, prune

SAVED_AS = {
    "tabs": b'{\n\t"hooks": {\n\t\t"Stop": ["theirs"]\n\t}\n}\n',
    "one line": b'{"z":1.50,"a":"\\u00e9","hooks":{"Stop":["theirs"]}}',
    "BOM and CRLF": b'\xef\xbb\xbf{\r\n   "hooks": {\r\n      "Stop": [\r\n         "theirs"\r\n      ]\r\n   }\r\n}',
    "comments": b'// mine\n{\n  "url": "http://x", /* why */\n  "hooks": {"Start": ["theirs"]} // last\n}\n',
    "trailing commas": b'{\n  "hooks": {\n    "Stop": [\n      "theirs",\n    ],\n  },\n}\n',
    "Latin-1 comment": b'{\n  // caf\xe9\n  "a": "theirs"\n}\n',
}
UNSAFE = {
    "cut short": b'{"hooks": {',
    "a list": b"[]",
    "wrong shape": b'{"hooks": "none"}',
    "a key twice": b'{"hooks": {}, "hooks": {}}',
    "UTF-16": "{}".encode("utf-16"),
    "too deep": b"[" * 5000,
}


def add(config):
    if "ours" not in (hooks := config.setdefault("hooks", {}).setdefault("Stop", [])):
        hooks.append("ours")


def remove(config):
    if "ours" in (hooks := config.get("hooks", {}).get("Stop", [])):
        hooks.remove("ours")
        prune(config, "hooks", "Stop")


@pytest.fixture
def config(home):
    return Config(what="hooks", path=home / "app/config.json", add=json_edit(add), remove=json_edit(remove))


def carry_out(plan):
    (done,) = installer.carry_out(Settings(), [plan(Settings())])
    return done


def is_kept_in(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_an_edit_only_adds_and_is_undone_to_the_byte(config, write, saved):
    write(config.path, saved).chmod(0o664)
    assert [carry_out(config.install).status for _ in range(2)] == ["changed", "unchanged"]
    edited = config.path.read_bytes()
    assert config.is_installed() and edited.count(b"ours") == 1 and is_kept_in(saved, edited)
    assert edited.count(b"\r\n") == (edited.count(b"\n") if b"\r" in saved else 0)
    carry_out(config.uninstall)
    assert (config.path.read_bytes(), config.path.stat().st_mode & 0o777) == (saved, 0o664)


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("installs_again", [False, True])
def test_what_the_user_changed_since_survives_the_uninstall(config, write, saved, installs_again):
    write(config.path, saved)
    carry_out(config.install)
    write(config.path, config.path.read_bytes().replace(b"theirs", b"later"))
    if installs_again:
        carry_out(config.replace(add=lambda text: text + " ").install)
    carry_out(config.uninstall)
    assert config.path.read_bytes().rstrip(b" ") == saved.replace(b"theirs", b"later")


@pytest.mark.parametrize("saved", UNSAFE.values(), ids=UNSAFE)
def test_a_file_that_cannot_be_edited_safely_is_left_with_the_block_to_paste(config, write, saved):
    write(config.path, saved)
    done = carry_out(config.install)
    assert (done.status, config.path.read_bytes()) == ("manual", saved)
    assert json.loads(done.detail.partition("\n")[2]) == {"hooks": {"Stop": ["ours"]}}
    assert carry_out(config.uninstall).status == "unchanged"


@pytest.mark.parametrize("saved", [None, b"", b"\n", b"{}"])
def test_a_missing_or_empty_file_comes_back_as_it_was(config, write, saved):
    if saved is not None:
        write(config.path, saved)
    carry_out(config.install)
    assert json.loads(config.path.read_text()) == {"hooks": {"Stop": ["ours"]}}
    carry_out(config.uninstall)
    assert (config.path.read_bytes() if config.path.exists() else None) == saved


def test_a_symlink_stays_one_and_the_backup_is_private(config, write, home):
    real = write("dotfiles/config.json", "{}")
    config.path.parent.mkdir()
    config.path.symlink_to(real)
    carry_out(config.install)
    (backup,) = (home / ".local/share/valxos-messenger/backups").iterdir()
    assert (backup.read_text(), backup.stat().st_mode & 0o777) == ("{}", 0o600)
    assert config.path.is_symlink() and "ours" in real.read_text()


def test_a_file_that_changes_between_plan_and_edit_is_not_overwritten(config, write):
    write(config.path, "{}")
    planned = config.install(Settings())
    write(config.path, '{"new": 1}')
    assert carry_out(lambda _: planned).status == "failed"
    carry_out(config.uninstall)
    assert config.path.read_text() == '{"new": 1}'


@pytest.mark.parametrize("lost", ["receipt.json", "backups/*"])
def test_ours_is_taken_out_even_when_the_records_are_lost(config, write, home, lost):
    write(config.path, '{"a": 1}')
    carry_out(config.install)
    next(home.glob(f".local/share/valxos-messenger/{lost}")).unlink()
    carry_out(config.uninstall)
    assert json.loads(config.path.read_text()) == {"a": 1}


WORDS = st.sampled_from(["a", "b", "é", "//", '"', "}"])
VALUES = st.recursive(
    st.none() | st.integers(2, 4) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=120, derandomize=True, database=None, deadline=None)
@given(old=VALUES, new=VALUES, indent=st.sampled_from([None, 2, "\t"]), comment=st.sampled_from(["", " // note"]))
def test_any_json_is_rewritten_to_mean_any_other(old, new, indent, comment):
    text = json.dumps({"k": old, "end": 0}, indent=indent).replace("\n", f"{comment}\n")
    rewritten = jsontext.rewrite(text, {"k": new, "end": 0})
    assert (jsontext.loads if comment else json.loads)(rewritten) == {"k": new, "end": 0}
