"""Names in any script, and names that a folder or a machine gives."""

import os
import subprocess
import unicodedata

import pytest
from hypothesis import given, settings, strategies

import valxos
from tests.release import release
from tests.support import acts, run
from valxos.host import machine, processes, worktree
from valxos.model.address import is_ascii_name, is_name, read_from_ascii, spelled_in_ascii, to_name
from valxos.model.errors import BadInput
from valxos.office.names import identity, registry


def bodies(who, **options):
    return [letter["body"] for letter in run("valxos-inbox", who=who, **options).json["messages"]]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(strategies.text(max_size=80))
@pytest.mark.slow
def test_any_text_gives_a_name_that_survives_ascii_or_none(text):
    if name := to_name(text):
        assert is_name(name) and to_name(name) == name
        assert is_ascii_name(spelled_in_ascii(name)) and read_from_ascii(spelled_in_ascii(name)) == name


@pytest.mark.parametrize("text", ["a\u3164b", "a\ufe0f", "a\u200db", "a\u202eb", "\u0301a", "a b", "审" * 64])
def test_what_cannot_be_seen_or_does_not_fit_is_in_no_name(text):
    assert not is_name(text)


def test_names_in_any_script_stay_distinct_and_are_reached_as_typed():
    names = ["审查1", "测试1", "1", "José", "Борис", "हिन्दी", "مراجع", "山田x"]
    with valxos.Client("ada") as ada:
        for name in names:
            ada.send(unicodedata.normalize("NFD", name.upper()), f"for {name}")
    for name in names:
        with valxos.Client(name) as client:
            assert (client.name, [letter.body for letter in client.inbox()]) == (name, [f"for {name}"])
    assert "审查1" in run("valxos-peers", "--text").out
    assert bodies("测试1", env={"LANG": "C"}) == ["for 测试1"]


@pytest.mark.parametrize("typed", ["نامه\u200cرسان", "\u200fשרה\u200f"])
def test_a_name_with_a_joiner_or_a_mark_of_direction_is_reached_with_or_without_it(typed):
    with valxos.Client("ada") as ada:
        ada.send(typed, "as typed")
        ada.send("".join(filter(str.isprintable, typed)), "as it looks")
    assert bodies(typed) == ["as typed", "as it looks"]


def test_a_title_is_reached_however_its_accents_were_typed(session):
    title = unicodedata.normalize("NFD", "équipe de nuit")
    session("api").seat()
    night = session("api", title=title)
    night.seat()
    run("valxos-send", "--to", f"api@{title}", "for the night", who="ada")
    assert [letter["body"] for letter in night.run("valxos-inbox").json["messages"]] == ["for the night"]


@pytest.mark.parametrize("name", ["!!!", "facteur", "a\0"])
def test_a_client_with_a_bad_name_is_not_told_of_a_variable(name):
    with pytest.raises(BadInput) as refused:
        valxos.Client(name)
    assert "VALXOS_SELF" not in str(refused.value)


def test_a_forward_in_another_script_is_ended_in_any_case():
    run("valxos-chaise", "forward", "Émile", "bo")
    run("valxos-chaise", "end", "émile")
    run("valxos-chaise", "end", "Émile", code=1)


@pytest.mark.slow
def test_every_command_takes_a_name_in_another_case_and_with_separate_accents(session):
    zoe, emile = (unicodedata.normalize("NFD", name) for name in ("ZOÉ", "ÉMILE"))
    (seated := session("Zoé")).seat()
    for chair in (seated.session_id[:8], f"{zoe}#{seated.session_id[:8]}"):
        run("valxos-chaise", "designate", zoe, chair)
        assert "no longer" in run("valxos-chaise", "release", zoe, "--text").out
    run("valxos-chaise", "alias", "émile", zoe)
    run("valxos-chaise", "end", emile)
    run("valxos-chaise", "end", "émile", code=1)

    assert run("valxos-messenger", "table", "create", "all", "Zoé", zoe, "--text").out.split() == ["table:all", "Zoé"]
    run("valxos-messenger", "table", "remove", "all", zoe)

    run("valxos-send", "--from", emile, "--to", zoe, "bonjour", who="Émile")
    run("valxos-inbox", "--self", emile, who="Émile")
    assert "bonjour" in run("valxos-messenger", "history", "--peer", zoe, who="Émile").out
    run("valxos-unregister", "--id", emile)


def test_folders_in_any_script_give_their_own_names(home, session):
    nfd = unicodedata.normalize("NFD", "データ")
    folders = {
        "后端": "后端",
        "前端": "前端",
        "x/后端": "x-后端",
        "café": "cafe",
        nfd: "データ",
        "Код": "Код",
        "y/код": "y-код",
    }
    assert {folder: session(cwd=home / folder).seat().name for folder in folders} == folders


@pytest.mark.slow
def test_mail_under_a_name_that_the_release_derived_follows_its_owner():
    for who, derived in (("josé", "jos_"), ("审查1", "1"), ("api", "api")):
        release().run("valxos-inbox", who=who)
        release().run("valxos-send", "--to", derived, f"for {who}", who="ada")
    assert (bodies("josé"), bodies("审查1"), bodies("测试1"), bodies("前端api")) == (
        ["for josé"],
        ["for 审查1"],
        [],
        [],
    )
    run("valxos-send", "--to", "jos_", "later", who="ada")
    assert (sorted(bodies("josé")), bodies("api")) == (["for josé", "later"], ["for api"])


def test_a_chair_that_the_release_named_stays_that_chair(session):
    (jose := session("jos_")).seat()
    assert jose.run("valxos-inbox", who="josé").json["self"].startswith("jos_#")


@pytest.mark.slow
def test_whoever_writes_to_a_folder_that_has_moved_is_told_its_new_name(home, session):
    (before := session(cwd=home / "Desktop/api")).seat()
    before.kill()
    (home / "code").mkdir()
    assert "code-api" not in run("valxos-send", "--to", "api", "first", who="ada").out
    before.cwd.rename(home / "code/api")
    (after := session(cwd=home / "code/api")).seat()
    told = run("valxos-send", "--to", "api", "second", who="ada").json["attente"]["message"]
    assert "write to code-api" in told
    run(*told.split("`")[1].split())
    assert len(after.run("valxos-inbox").json["messages"]) == 2


def test_a_home_that_is_a_repository_does_not_name_every_session(home, session):
    subprocess.run(["git", "init", "-q", "-b", "dots", home], check=True)
    assert [session(cwd=home / name).seat().name for name in ("api", "web")] == ["api", "web"]
    assert [worktree.around(str(folder)).branch for folder in (home, home / "api")] == ["dots", None]


def test_a_reftable_repository_has_no_branch_that_we_can_read(home):
    (home / "api/.git/reftable").mkdir(parents=True)
    (home / "api/.git/HEAD").write_text("ref: refs/heads/.invalid\n")
    assert worktree.around(str(home / "api")).branch is None


@pytest.fixture
def become(monkeypatch):
    def on(hostname, which):
        monkeypatch.setattr(machine, "hostname", lambda: hostname)
        monkeypatch.setattr(machine, "identity", lambda: which)

    return on


def test_mail_to_an_earlier_hostname_is_still_read_and_another_machine_gets_none(office, become):
    hostnames = ("Adas-Mac.local", "dhcp-17.campus.example", "Adas-Mac.lan", "hotel", "dhcp-17.campus.example")
    for sent, hostname in enumerate(hostnames, 1):
        become(hostname, "laptop")
        caller = identity.identify(office)
        acts.announce(office, caller.name)
        acts.send(office, "bo", caller.name)
        assert (caller.name, len(acts.collect(office, caller).letters)) == (hostname.partition(".")[0], sent)
    become("desk", "desktop")
    assert not acts.collect(office, identity.identify(office)).letters


@pytest.mark.parametrize(
    ("hostname", "which", "verdict"),
    [
        ("node2", "second", "unknown"),
        ("node2", "", "unknown"),
        ("renamed", "first", "gone"),
        ("node1", "first", "gone"),
    ],
)
def test_another_host_cannot_tell_whether_a_chair_lives(office, session, become, monkeypatch, hostname, which, verdict):
    monkeypatch.setattr(processes, "here", lambda: ("one boot", ""))
    become("node1", "first")
    chair = session("api").seat(office).chair
    monkeypatch.setattr(processes, "here", lambda: ("another boot", ""))
    become(hostname, which)
    assert office.roster().liveness(chair) == verdict
    assert bool(registry.find_dead(office.roster()).reaped) == (verdict == "gone")


def test_this_machine_has_one_identity():
    script = "from valxos.host import machine; print(machine.identity())"
    assert run("python", "-c", script).out.strip() == machine.identity()
    assert machine.identity() or not os.path.exists("/etc/machine-id") or not os.path.getsize("/etc/machine-id")
