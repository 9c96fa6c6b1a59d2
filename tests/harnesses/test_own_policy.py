"""A wake policy for one harness alone."""

from pathlib import Path

import pytest

from tests.support import run
from tests.support.acts import carry, send, turn


def install(policy, code=0):
    return run("valxos-messenger", "install", "--harness", "gemini", "--wake", policy, code=code)


def findings():
    return [each for each in run("valxos-doctor", code=None).json["findings"] if each["name"] == "settings"]


@pytest.mark.parametrize(
    ("lines", "env", "expected"),
    [
        ("VALXOS_WAKE_CLAUDE=Always", {}, "rung"),
        ("VALXOS_WAKE_CODEX=always", {}, "bypass"),
        ("VALXOS_WAKE_CLAUDE=\nVALXOS_WAKE=always", {}, "rung"),
        ("VALXOS_WAKE_CLAUDE=always\nVALXOS_WAKE=never", {}, "wake-never"),
        ("VALXOS_WAKE_CLAUDE=nevre\nVALXOS_WAKE=always", {}, "wake-never"),
        ("VALXOS_WAKE_CLAUDE=always", {"VALXOS_WAKE": "auto"}, "bypass"),
    ],
)
def test_it_replaces_the_offices_but_yields_to_never_and_to_a_sessions_own(office, session, lines, env, expected):
    Path(office.paths.file("office.env")).write_text(lines)
    api = session("api", env=env)
    api.seat()
    turn(office, api, permission_mode="bypassPermissions")
    send(office, "ada", "api")
    assert list(carry(office)) == [expected]


@pytest.mark.slow
def test_the_installer_and_the_doctor_name_it_and_refuse_a_misspelt_one(home):
    told = install("Codex=Always").json["next_steps"][-1]
    assert told.startswith("The wake policy is auto") and told.endswith("For Codex alone it is always.")
    assert [each["detail"].partition(",")[0] for each in findings()] == ["wake policy auto (Codex: always)"]
    assert "alone" not in install("codex=").json["next_steps"][-1]
    assert "no harness 'kodex'" in install("kodex=always", code=2).err
    assert "not 'alway'" in install("codex=alway", code=2).err
    (home / ".valxos-messenger/office.env").write_text("VALXOS_WAKE_CODEX=alway\nVALXOS_WAKE_KODEX=always\n")
    misspelt, unknown = (each["detail"] for each in findings())
    assert "counts as never" in misspelt and unknown.startswith("line 2 ")
