"""Each French setting has an English twin, and both work."""

import os

import pytest

from tests.support import run
from valxos.facteur.postmaster import worker
from valxos.host import envfile
from valxos.host.settings import FRENCH, TIMINGS, Settings


def settings(**variables):
    return Settings({**os.environ, **variables})


@pytest.mark.parametrize(("english", "french"), FRENCH.items())
def test_either_name_works_and_the_english_one_wins(english, french):
    for variable in (f"{prefix}_{name}" for prefix in ("VALXOS", "CC2CC") for name in (english, french)):
        assert settings(**{variable: "7"}).get(english) == "7"
    assert settings(**{f"VALXOS_{english}": "7", f"VALXOS_{french}": "8"}).get(english) == "7"
    assert settings(**{f"VALXOS_{english}": " ", f"VALXOS_{french}": "8"}).get(english) == "8"


def test_a_french_timing_reaches_the_rules_and_a_bad_one_is_named_as_it_was_written():
    for field, (name, unit, _) in TIMINGS.items():
        variable = f"VALXOS_{FRENCH.get(name, name)}"
        assert getattr(settings(**{variable: "7"}).rules, field) == 7 * unit
        assert settings(**{variable: "soon"}).ignored[0].startswith(f"{variable}=soon is ignored")


def test_the_environment_outranks_a_file_in_either_language(office):
    envfile.put(office.paths.file("web.env"), "VALXOS_WEB_OPERATOR", "filed")
    assert settings(VALXOS_WEB_OPERATEUR="pat").operator == "pat"


@pytest.mark.parametrize("key", ["VALXOS_WEB_OPERATOR", "VALXOS_WEB_OPERATEUR"])
@pytest.mark.slow
def test_install_changes_the_operator_under_the_name_that_the_file_has(office, key):
    envfile.put(office.paths.file("web.env"), key, "ada")
    run("valxos-messenger", "install", "--harness", "claude", "--operator", "grace")
    assert envfile.read(office.paths.file("web.env")) == {key: "grace"}


@pytest.mark.slow
def test_the_doctor_names_a_french_line_that_is_outranked_and_not_its_value(office):
    for key, value in (("VALXOS_WEB_TOKEN", "new-secret"), ("VALXOS_WEB_JETON", "old-secret")):
        envfile.put(office.paths.file("web.env"), key, value)
    findings = run("valxos-doctor", code=None).json["findings"]
    assert [each["detail"] for each in findings if each["name"] == "settings"] == [
        "VALXOS_WEB_JETON is ignored, because VALXOS_WEB_TOKEN is set too"
    ]


@pytest.mark.parametrize(
    ("word", "bodies", "overlaps", "postmaster"),
    [
        *((word, True, True, True) for word in ("1", "true", "Yes", "ON")),
        *((word, False, False, False) for word in ("0", "False", "no", "OFF")),
        ("", False, True, False),
        ("maybe", False, True, True),
    ],
)
def test_every_switch_takes_the_same_words_and_no_other_sends_a_body(office, word, bodies, overlaps, postmaster):
    for name in ("NOTIFY_BODY", "OVERLAPS", "POSTMASTER"):
        envfile.put(office.paths.file("office.env"), f"VALXOS_{name}", word)
    settings = Settings()
    assert (settings.notifies_bodies, settings.overlaps, worker.is_wanted(settings)) == (bodies, overlaps, postmaster)
