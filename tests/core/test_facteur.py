"""The Facteur as a process, and the same round inside a Guichet."""

import json
import signal
import socket

import pytest

from tests.support import run, wait_until
from tests.support.acts import send
from valxos.facteur import daemon

NO_LOOKS = {"VALXOS_FACTEUR_TOURNEE_CHAQUE_MS": 3_600_000}  # so that only the bell can start a round


def running(office):
    wait_until(lambda: daemon.health(office.paths).beat_at, "the Facteur")


def test_one_round_reports_what_it_carried_and_journals_no_body(office, session):
    session("api").seat()
    letter = send(office, "ada", "api", "SECRET", subject="SECRET")
    send(office, "ada", "nobody")
    run("facteur", "--une-tournee", "--seulement-la-lettre", "no-such-id", code=4)
    done = run("facteur", "--once")
    motifs = {"remis-au-guichet": 1, "destinataire-inconnu": 1}
    assert done.json == {"prises": 2, "remises": 1, "ajournees": 1, "motifs": motifs}
    assert letter.id in done.err and "SECRET" not in done.err


@pytest.mark.slow
def test_the_daemon_rings_for_earlier_mail_then_at_each_bell_and_stops_on_sigterm(office, session, spawn):
    early, late = session("early"), session("late")
    early.seat(), late.seat()
    send(office, "ada", "early")
    facteur = spawn("facteur", env=NO_LOOKS)
    early.rings(1)
    assert run("valxos-send", "--to", "late", "hi").json["wake"]["ok"] is True
    late.rings(1)
    assert run("facteur", code=3).json == {"parti": False, "tours": 0}
    facteur.send_signal(signal.SIGTERM)
    assert (json.loads(facteur.stdout.read())["parti"], facteur.wait()) == (True, 0)
    assert not daemon.health(office.paths).running


@pytest.mark.slow
def test_a_killed_daemon_leaves_no_lock_and_one_that_waits_for_the_office_still_stops(office, session, spawn):
    first = spawn("facteur")
    running(office)
    first.kill(), first.wait()
    api = session("api")
    send(office, "ada", api.seat().name)
    with office.write():
        second = spawn("facteur")
        assert "started" in second.stderr.readline()
        wait_until(lambda: office.roster().bells.is_listening("courier", "all"), "its first round")
        second.send_signal(signal.SIGTERM)
        assert second.wait(10) == 0
    assert api.rings() == []


def test_only_the_scanned_houses_are_rung(office, session, home):
    api = session("api", house=home / "houses/work")
    api.seat()
    assert run("valxos-send", "--to", "api", "hi").json["attente"]["motif"] == "maison-inconnue"
    assert run("facteur", "--once").json["motifs"] == {"maison-inconnue": 1}
    assert run("facteur", "--once", f"--maisons=/none:{home}/houses/*").json["remises"] == 1


def test_a_mailbox_that_hangs_delays_no_other(office, session, home, spawn):
    stuck, api = session("a-stuck"), session("api")
    with socket.socket(socket.AF_UNIX) as deaf, socket.socket(socket.AF_UNIX) as filler:
        deaf.bind(str(home / "deaf"))
        deaf.listen(0)
        filler.connect(str(home / "deaf"))
        stuck.register(messagingSocketPath=str(home / "deaf"))
        for each in (stuck, api):
            send(office, "ada", each.seat().name, priority="high" if each is stuck else "normal")
        spawn("facteur", env={"VALXOS_FACTEUR_DELAI_REMISE_MS": 600_000})
        assert len(api.rings(1)) == 1


@pytest.mark.slow
def test_a_guichet_rings_its_own_hooked_session_and_a_facteur_beside_it_adds_no_ring(office, session, guichet, spawn):
    api, other = session("api", env=NO_LOOKS), session("other")
    api.hook("SessionStart"), other.seat()
    send(office, "ada", "other")
    guichet(api)
    send(office, "ada", "api")
    api.rings(1)
    assert other.rings() == []
    spawn("facteur")
    other.rings(1)
    assert office.db.value("SELECT count(*) FROM rings") == 2
