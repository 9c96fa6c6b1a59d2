"""The parsers that we wrote give a result or a refusal for any input, within a cap on time and memory."""

import json
import os
import resource
import signal
import sys
from contextlib import suppress

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valxos import harnesses
from valxos.commands import send as send_command
from valxos.facteur.postmaster import entry
from valxos.guichet import catalogue
from valxos.harnesses.claude import frames, incoming
from valxos.host import envfile, files
from valxos.model import address, letter
from valxos.model.errors import BadInput
from valxos.views import text as wording

fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=60)
WORDS = [*"#@:/,=\"'\\ \t\r\n\0\ud800é", "table:", "session:", "export ", "--to", "<cross-session-message", "ab" * 16]
texts = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8).map("".join)
values = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | texts, st.lists, max_leaves=3)


@pytest.fixture(autouse=True)
def caps():
    """Half a minute of CPU and a further GiB of memory: a parser that runs away fails, and does not hang."""

    def out_of_time(*_):
        raise TimeoutError("a parser ran away")

    memory, handler = resource.getrlimit(resource.RLIMIT_AS), signal.signal(signal.SIGPROF, out_of_time)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**30, memory[1]))
    signal.setitimer(signal.ITIMER_PROF, 30)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, handler)
    resource.setrlimit(resource.RLIMIT_AS, memory)


def damaged(sound):
    """A sound object with one or two of its values replaced."""
    changes = st.dictionaries(
        st.sampled_from(list(sound)), values | st.dictionaries(st.just("content"), values), max_size=2
    )
    return changes.map(lambda changed: {**sound, **changed})


def test_addresses(office):
    @fuzz
    @given(texts)
    def check(text):
        with suppress(BadInput):
            route = office.roster().route(address.checked_address(text))
            assert route.holder is None and text.strip().isprintable()
        assert address.to_name(text) == "" or address.is_name(address.to_name(text))

    check()


@fuzz
@given(st.lists(texts, max_size=4))
def test_command_lines_and_durations(argv):
    with suppress(BadInput):
        assert set(send_command.COMMAND.parse(argv).words) <= set(argv)
    with suppress(BadInput):
        assert 0 <= letter.seconds("".join(argv)) <= letter.LONGEST_SECONDS


def test_env_files(home):
    @fuzz
    @given(st.binary(max_size=20) | texts.map(lambda text: text.encode(errors="replace")))
    def check(junk):
        (home / "env").write_bytes(b"# notes\n" + junk + b"\nKEY=value\n")
        with suppress(BadInput):
            assert envfile.read(str(home / "env"))["KEY"] == "value"

    check()


@pytest.mark.parametrize("harness", harnesses.ALL, ids=lambda harness: harness.name)
def test_hook_input(harness):
    keys = ("session_id", "cwd", "prompt", "model", "permission_mode", "source", "reason")

    @fuzz
    @given(
        st.sampled_from(["SessionStart", "UserPromptSubmit", "BeforeAgent", "Stop"]).flatmap(
            lambda event: damaged({"hook_event_name": event, **dict.fromkeys(keys, "x")})
        )
    )
    def check(payload):
        if found := harness.read_signal(payload):
            assert found.session_id.isprintable() and not found.ring
            assert os.fsencode(found.folder or "x").count(0) == 0 and (found.model or "x").encode()

    check()


@fuzz
@given(
    damaged({"type": "user", "message": {"content": "x"}})
    | damaged(
        {
            "type": "control",
            "action": "peer_message_status",
            "status": "held",
            "orig_msg_id": "x",
            "dropped_msg_ids": [],
        }
    )
)
def test_frames(frame):
    with suppress(BadInput):
        if found := incoming.parse(json.dumps(frame).encode()):
            assert json.dumps(vars(found), ensure_ascii=False).encode()  # it can be stored


@fuzz
@given(
    damaged(
        {
            "id": "1",
            "session_id": "s",
            "socket": "",
            "text": "t",
            "sha256": "0" * 64,
            "deadline_ms": 1,
            "sender": "s",
            "reply_to_session_id": "",
        }
    )
)
def test_outbox_entries(found):
    with suppress(BadInput):
        parsed = entry.parse(json.dumps(found).encode())
        assert parsed.text.encode().decode() == found["text"] and parsed.deadline_ms == int(found["deadline_ms"])


@fuzz
@given(damaged({"to": "a", "body": "b", "wait_seconds": 1, "priority": "low", "strict": True}))
def test_tool_arguments(arguments):
    with suppress(BadInput):
        checked = catalogue.checked("send", arguments)
        assert isinstance(checked["body"], str) and 0 <= checked.get("wait_seconds", 0) <= 600


@pytest.mark.parametrize("piece", ["<", "< ", "<event>", "<cross-session-message ", '"', "[", "#", " ", "=\t#"])
def test_a_megabyte_of_one_piece_stays_within_the_caps(piece):
    text = piece * (2**20 // len(piece))
    assert not any(frames.is_our_ring(start + text) for start in ("", "<task-notification>", "<cross-session-message "))
    assert json.loads(wording.as_json("<" + text)) == "<" + text
    assert envfile.parse_line(f"KEY=x{text}")[0] == "KEY" and files.decode(text.encode(), "it") == text
    for parse in (
        lambda: incoming.parse(text.encode()),
        lambda: entry.parse(text.encode()),
        lambda: address.checked_address(text),
    ):
        with pytest.raises(BadInput):
            parse()
