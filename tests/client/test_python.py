"""The public Python API, as a script uses it."""

import dataclasses
import inspect
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import valxos
from tests.docs.reference import DOCS
from tests.support import acts, run
from valxos.host import bell, files


@pytest.fixture
def client(cleanup):
    def start(*arguments, **options):
        started = valxos.Client(*arguments, **options)
        cleanup(started.close)
        return started

    return start


def code_of(act, *arguments, **options):
    with pytest.raises(valxos.Error) as raised:
        act(*arguments, **options)
    return raised.value.code


def test_the_manual_names_all_that_is_public():
    manual, public = (DOCS / "python.md").read_text(), [getattr(valxos, name) for name in valxos.__all__]
    fields = [field.name for each in public if dataclasses.is_dataclass(each) for field in dataclasses.fields(each)]
    verbs = [name for name in vars(valxos.Client) if not name.startswith("_")]
    methods = [method for name, method in inspect.getmembers(valxos.Client, inspect.isfunction) if name in verbs]
    parameters = [name for method in methods for name in inspect.signature(method).parameters if name != "self"]
    names = [*valxos.__all__, *fields, *verbs, *parameters]
    assert [name for name in names if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", manual)] == []


def test_using_it_changes_nothing_in_the_callers_process():
    script = """
import gc, logging, os, signal, sys, threading, warnings
def state():
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]
    return (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count(), handlers, signal.pthread_sigmask(0, []),
            dict(os.environ), os.getcwd(), threading.active_count(), sys.path[:], logging.root.handlers[:],
            warnings.filters[:], sorted(os.listdir("/dev/fd")))
before = state()
import valxos
with valxos.Client("ada") as office:
    office.send("ada", "hello")
    office.ack(*office.inbox(wait=1))
assert state() == before, (before, state())
"""
    done = run(sys.executable, "-c", script)
    assert done.out == done.err == ""


def test_with_no_name_it_is_who_a_command_would_be(client, session):
    assert client().name == run("valxos-messenger", "whoami").json["name"]
    script = "import valxos; print(valxos.Client().send('bo', 'hi').letters[0].sender)"
    api = session("api")
    api.seat()
    assert api.run(sys.executable, "-c", script).out == f"api#{api.session_id}\n"


def test_threads_share_one_client_and_one_may_wait_while_others_send(client):
    ada, bo = client("ada"), client("bo")
    with ThreadPoolExecutor(8) as threads:
        asking = threads.submit(ada.send, "bo", "ready?", wait=60)
        list(threads.map(lambda n: ada.send("cy", f"n{n}"), range(20)))
        (question,) = threads.submit(bo.inbox, wait=60).result()
        bo.reply(question, "yes")
    assert (asking.result().wait_reason, asking.result().reply.body) == ("answered", "yes")
    assert len(client("cy").inbox(limit=100)) == 20


def test_a_send_to_several_is_followed_and_withdrawn_as_one(client):
    ada, bo = client("ada"), client("bo")
    sent = ada.send(["bo", "cy"], "freeze", msg_id="f")
    assert [(each.to, each.reason) for each in sent.waiting] == [("bo", "unknown"), ("cy", "unknown")]
    bo.ack(*bo.inbox())
    status = ada.status(sent)
    assert [(each.letter.to, each.letter.stage) for each in (status, *status.others)] == [
        ("cy", "waiting"),
        ("bo", "acked"),
    ]
    assert [(each.to, each.withdrawn) for each in ada.withdraw(sent).letters] == [("cy", True)]
    again = ada.send(["bo", "cy"], "thaw", msg_id="f")
    assert (again.id, again.replayed, again.ignored) == (sent.id, True, ("body",))


def test_results_are_frozen(client):
    sent = client("ada").send("bo", "hello")
    with pytest.raises(AttributeError):
        sent.letters[0].body = "changed"
    assert len({sent, dataclasses.replace(sent)}) == 1


def test_bad_input_raises_the_error_with_its_code_and_stores_nothing(client, home):
    ada = client("ada")
    assert [code_of(client, name) for name in ("", "!!!", "facteur")] == ["bad-name"] * 3
    assert code_of(ada.send, "bo", " ") == "no-body"
    assert code_of(ada.send, [], "x") == "no-recipient"
    assert code_of(ada.send, "bo", "x", strict=True) == "unknown-recipient"
    assert code_of(ada.reply, "missing", "x") == "unknown-letter"
    assert code_of(ada.send, "bo", b"bytes") == code_of(ada.send, None, "x") == code_of(ada.ack, 5) == "bad-input"
    assert {code_of(ada.send, "bo", "x", wait=wait) for wait in (-1, float("nan"), "soon")} == {"bad-input"}
    assert code_of(ada.inbox, limit=0) == "bad-input"
    assert ada.history() == []
    (home / "file").touch()
    assert code_of(client, "ada", home=home / "file") == "office-failure"
    ada.close()
    assert code_of(ada.peers) == "closed"


def test_a_write_inside_a_write_is_refused_and_the_outer_one_keeps_its_lock(office):
    with office.write() as write:
        write.record("outer", None)
        with pytest.raises(RuntimeError, match="inside another"):
            acts.send(office, "ada", "bo")
        assert files.is_locked(office.paths.file("run", "write.lock"))
    assert office.db.column("SELECT kind FROM events") == ["outer"]


def test_an_acknowledgement_rings_the_bell(office):
    letter = acts.send(office, "ada", "bo")
    acts.announce(office, "bo")
    with bell.Listener(office.paths, bell.WATCHER, bell.EVERYTHING) as listener:
        acts.ack(office, "bo", letter)
        assert listener.drain()


def test_its_names_can_be_listed_and_its_errors_cross_a_process_pool(client):
    assert set(valxos.__all__) <= set(dir(valxos))
    for to in ("bo", "#"):
        with pytest.raises(valxos.Error) as raised:
            client("ada").send(to, "x", strict=True)
        copy = pickle.loads(pickle.dumps(raised.value))
        assert (type(copy), str(copy), copy.code) == (raised.type, str(raised.value), raised.value.code)


@pytest.mark.parametrize("folder", ["", " ", "a\0", b"/bytes"])
def test_a_home_that_is_no_folder_is_refused(client, folder):
    assert code_of(client, "ada", home=folder) == "bad-input"
