"""A link that runs by itself: the keeper, the hub's waits, and the commands as a user runs them."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.link.offices import copy_of, far_peers, state, sync
from tests.support import acts, run, wait_until
from tests.support.acts import ack, send, unread
from valxos.facteur import housekeeping
from valxos.host import bell, files
from valxos.link.access import admissions
from valxos.link.http import joining, keeper, transport
from valxos.link.http.hub import Hub
from valxos.link.http.messages import JoinAnswer
from valxos.office.routes import linked

BELLS_ONLY = {"VALXOS_FACTEUR_TOURNEE_CHAQUE_MS": "600000"}


def waits(hub):
    return sum(name.startswith(f"{bell.WATCHER}~") for name in files.names_in(hub.paths.file("run", "bells")))


@pytest.mark.slow
def test_a_kept_link_carries_letters_receipts_and_rosters_at_the_bell(net, hub, monkeypatch):
    hub.settings.rules = hub.rules.replace(look_every=600_000)
    monkeypatch.setattr("valxos.link.http.hub.WAIT_SECONDS", 600)
    monkeypatch.setattr("valxos.link.http.keeper.WAIT_SECONDS", 600)
    lab, yard = (net.joined(name, **BELLS_ONLY) for name in ("lab", "yard"))
    net.keep(lab), net.keep(yard)
    acts.announce(yard, "bo")
    wait_until(lambda: "yard/bo" in far_peers(lab), "the roster")

    letter = send(lab, "ada", "bo")
    wait_until(lambda: copy_of(lab, letter).stage == "carried", "the receipt")
    ack(yard, "bo", letter)
    wait_until(lambda: copy_of(lab, letter).stage == "acked", "the acknowledgement")


def test_an_idle_link_makes_no_call_but_its_one_wait_whatever_local_mail_there_is(net, hub, lab, monkeypatch):
    calls, call = [], transport.Http.call
    monkeypatch.setattr(transport.Http, "call", lambda *given: (calls.append(json.loads(given[3])), call(*given))[1])
    send(hub, "ada", "cy"), send(lab, "bo", "dee")
    net.keep(lab)
    wait_until(lambda: waits(hub), "the wait")
    before = len(calls)

    for _ in range(20):
        send(hub, "ada", "cy"), send(lab, "bo", "dee")
    send(lab, "bo", "hub/ada", "at last")
    wait_until(lambda: unread(hub, "ada"), "the letter")
    assert calls[before - 1]["wait"] == 25 and calls[before]["letters"][0]["body"] == "at last"


def test_a_keeper_follows_the_saved_request_no_oftener_than_the_hub_allows_and_files_none(net, hub, monkeypatch):
    calls, looks, look = [], [], keeper.Keeper._look
    patient = JoinAnswer(protocol=1, state="pending", retry_after=600)
    monkeypatch.setattr(Hub, "_join_answer", lambda _, request: (calls.append(request.id), patient)[1])
    monkeypatch.setattr(keeper.Keeper, "_look", lambda *given: (look(*given), looks.append(1))[0])
    request = net.ask(lab := net.far("lab"))
    net.keep(lab)
    wait_until(lambda: send(lab, "bo", "hub/ada") and len(looks) > 5, "several looks")
    assert calls == [request, request] and len(admissions.applicants(hub)) == 1


@pytest.mark.slow
def test_waits_leave_threads_for_other_calls_and_a_revocation_ends_one_at_once(net, hub):
    offices = [net.joined(name) for name in ("one", "two", "three")]
    sync(*offices)
    holds = [net.exchange(each)[1]["rosters"]["edition"] for each in offices]
    with ThreadPoolExecutor(8) as pool:

        def wait(number):
            return pool.submit(net.exchange, offices[number], holds=holds[number], wait=25)

        held = [wait(0), wait(1)]
        wait_until(lambda: waits(hub) == 2, "two waits, which is all that this hub holds")
        assert wait(2).result()[1]["retry_after"] == 25
        for _ in range(6):  # one office's new wait takes the place of its last
            old, held[0] = held[0], wait(0)
            assert old.result()[1]["retry_after"] == 25
        assert net.exchange(offices[2])[0] == 200 and not any(each.done() for each in held)

        admissions.revoke(hub, "op", "one")
        assert held[0].result()[1]["error"] == "revoked"
        assert {"office": "one", "standing": "revoked"} in held[1].result()[1]["rosters"]["offices"]


@pytest.mark.parametrize("ending", ["disconnected", "revoked"])
def test_the_errand_starts_one_keeper_which_ends_with_the_link(net, hub, lab, ending):
    for _ in range(3):
        housekeeping.run(lab)
    wait_until(lambda: waits(hub) == 1 and waits(lab) == 1, "one keeper")
    joining.disconnect(lab) if ending == "disconnected" else admissions.revoke(hub, "op", "lab")
    wait_until(lambda: not linked.is_kept(lab.roster()) and not waits(lab), "the keeper to end")
    assert state(lab) == ending


def test_an_office_with_no_link_loads_none_of_this_and_opens_no_port(spawn, office):
    script = """
import sys
from valxos.facteur import housekeeping
from valxos.host.settings import Settings
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.client import Clerk, letters, names
from valxos.office import Office
office = Office(Settings())
housekeeping.run(office)
letters.post(Clerk(office, Caller(name="ada", origin="")), Draft(to=("bo", "lab/bo"), body="x"))
names.colleagues(Clerk(office))
print([name for name in sys.modules if name.startswith(("valxos.link", "pydantic", "http"))])
"""
    assert run(sys.executable, "-c", script).out == "[]\n"
    facteur = spawn("facteur")
    wait_until(lambda: bell.Bells(office.paths).is_listening(bell.COURIER, bell.EVERYTHING), "the Facteur")
    assert psutil.Process(facteur.pid).net_connections("inet") == []


@pytest.mark.slow
def test_a_user_links_two_offices_by_command_and_a_guichet_keeps_the_link(home, spawn, guichet):
    hub, lab = ({"VALXOS_MESSENGER_HOME": home / name} for name in ("hub", "lab"))
    server = spawn("valxos-messenger", "link", "serve", "--port", "0", env=hub)
    url = json.loads(server.stdout.readline())["url"]
    listening = [each.laddr for each in psutil.Process(server.pid).net_connections("inet")]
    assert [f"http://{ip}:{port}" for ip, port in listening] == [url] and url.startswith("http://127.0.0.1:")

    asked = run("valxos-messenger", "link", "connect", url, "--name", "lab", "--json", env=lab)
    assert (asked.json["state"], asked.err) == ("pending", "")
    listed = run("valxos-messenger", "link", "list", "--text", env=hub)
    assert asked.json["request_id"] in listed.out and "a new office" in listed.out
    run("valxos-messenger", "link", "approve", asked.json["request_id"], env=hub)

    bo = guichet(who="bo", env=lab)
    bo.call("register", description="Runs the tests")
    wait_until(lambda: "Runs the tests" in run("valxos-peers", "--text", env=hub).out, "the far peer")
    asking = spawn("valxos-send", "--to", "lab/bo", "--body", "Green?", "--wait", "60", who="ada", env=hub)
    (question,) = bo.call("inbox", wait_seconds=60)["messages"]
    bo.call("send", reply_to=question["msg_id"], body="Green.")
    assert json.loads(asking.communicate()[0])["reply"]["body"] == "Green."
    assert [peer["office"] for peer in bo.call("list_peers")["peers"] if peer["id"] == "hub/ada"] == ["hub"]

    server.terminate()
    assert server.wait() == 0
    status = run("valxos-messenger", "link", "status", env=lab)
    assert (status.json["state"], status.json["running"]) == ("connected", True)
    held = json.loads((home / "lab/link.json").read_text())["access"]["secret"]
    assert held not in asked.out + listed.out + status.out + "".join(server.communicate())


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("aprove x", 2, "unknown action"),
        ("approve", 2, "link approve ID"),
        ("status --port 1", 2, "does not go with"),
        ("serve --port 70000", 2, "not a port"),
        ("sync", 1, "has no link"),
    ],
)
def test_a_misused_command_says_why_in_one_line(words, code, said):
    done = run("valxos-messenger", "link", *words.split(), code=code)
    assert said in done.err and done.err.count("\n") == 1
