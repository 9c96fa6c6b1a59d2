"""The installer and the doctor, for a user who is not root and beside a real Claude Code."""

import json

from tests.real import plugin
from tests.support import run


def test_the_doctor_sees_a_real_session_and_leaves_its_mail_alone(rig):
    plugin.install(rig)
    session = plugin.terminal(rig)
    sent = plugin.send(rig, plugin.chair_of(rig, session)["id"], "later", "--priority", "low")
    findings = {finding["name"]: finding for finding in run("valxos-doctor").json["findings"]}
    assert findings["sessions"]["detail"].endswith("can be woken (socket)")
    assert {findings[name]["status"] for name in ("claude", "guichet", "hook", "failures")} == {"ok"}
    assert plugin.status(rig, sent)["etat"] == "en attente"


def test_a_read_only_config_is_left_alone_until_its_owner_pastes_the_block(home):
    (settings := home / ".claude/settings.json").parent.mkdir()
    settings.write_text("{}")
    settings.chmod(0o444)
    (manual,) = (c for c in run("valxos-messenger", "install", code=1).json["changes"] if c["status"] == "manual")
    why, _, block = manual["detail"].partition("\n")
    assert "read-only" in why and settings.read_text() == "{}"
    settings.chmod(0o644)
    settings.write_text(json.dumps(json.loads(block)))
    settings.chmod(0o444)
    run("valxos-messenger", "install")


def test_a_read_only_office_gets_a_whole_report_and_a_remedy_that_works(home):
    run("valxos-messenger", "install")
    run("facteur", "--rounds", "1")
    run("chmod", "-R", "a-w", home / ".valxos-messenger")
    findings = run("valxos-doctor", code=1).json["findings"]
    (remedy,) = (finding["remedy"] for finding in findings if finding["name"] == "permissions")
    run("sh", "-c", remedy.split("`")[1])
    assert {finding["status"] for finding in run("valxos-doctor").json["findings"]} == {"ok"}


def test_an_uninstall_names_a_read_only_folder_and_ends_once_that_is_writable(home):
    run("valxos-messenger", "install")
    (skills := home / ".claude/skills").chmod(0o555)
    (manual,) = (c for c in run("valxos-messenger", "uninstall", code=1).json["changes"] if c["status"] == "manual")
    assert manual["detail"].startswith(f"{skills} is read-only: make it writable and run this again")
    skills.chmod(0o755)
    run("valxos-messenger", "uninstall")
    assert not (skills / "valxos-messenger").is_symlink()


def test_a_read_only_skills_folder_is_named_and_a_link_made_by_hand_is_accepted(home):
    (skills := home / ".claude/skills").mkdir(parents=True)
    skills.chmod(0o555)
    (manual,) = (c for c in run("valxos-messenger", "install", code=1).json["changes"] if c["status"] == "manual")
    assert manual["detail"].startswith(f"{skills} is read-only")
    link, target = manual["detail"].partition(" link ")[2].split(" to ")
    skills.chmod(0o755)
    run("ln", "-s", target, link)
    skills.chmod(0o555)
    run("valxos-messenger", "install")
    run("valxos-doctor")
