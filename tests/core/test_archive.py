"""History, search and export."""

import json
import mailbox

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import acts, run
from tests.support.acts import caller, send, status
from valxos.model.reports import Selection
from valxos.office.mail import history

BODIES = [
    "drop users.email tomorrow",
    "users want an email",
    "port it to C++",
    "plain C is fine",
    'a lone " quote',
    "Le café est prêt",
    "数据库迁移失败了",
    "NEAR AND tests NOT failing",
    "The deployment retries, while running src/api/user_id",
    "Ελληνικά ΟΔΌΣ Ёлка مَرحَبا Straße Łódź",
    "がっこう 한국어로",
]


def bodies(office, who, **selection):
    return [letter.body for letter in history.page(office, caller(who), Selection(**selection)).letters]


def test_history_covers_a_readers_chairs_and_old_names_and_marks_nothing(office, session):
    first = session("api")
    chair = first.seat()
    acts.forward(office, "op", "backend", "api", always=False)
    oldest = send(office, "ada", "backend", "1")
    send(office, chair, "ada", "2", thread="t")
    send(office, "bo", chair.id, "3", thread="t")
    send(office, "ada", "bo", "not ours", thread="t")
    first.kill()
    reader = session("api").seat()
    assert (bodies(office, reader), bodies(office, reader, peer="ada")) == (["3", "2", "1"], ["2", "1"])
    assert bodies(office, reader, thread="t", peer="ada") == ["3", "2"]
    assert bodies(office, "ada", peer="api") == ["2", "1"]
    assert status(office, oldest).letter.stage == "waiting"


@pytest.mark.slow
def test_history_is_paged_and_only_the_operator_sees_everything(office):
    for number in range(5):
        send(office, "ada", "bo", str(number))
    page = run("valxos-messenger", "history", "--limit", "3", who="bo").json
    rest = run("valxos-messenger", "history", "--before", page["before"], who="bo").json
    assert ([each["body"] for each in page["messages"] + rest["messages"]], rest["before"]) == (list("43210"), None)
    run("valxos-messenger", "history", "--all", who="pat", code=1)
    assert (
        run("valxos-messenger", "search", "3", "--all", who="pat", env={"VALXOS_WEB_OPERATEUR": "pat"}).json["count"]
        == 1
    )


def test_search_takes_text_as_it_is_typed(office):
    for body in BODIES:
        send(office, "ada", "bo", body)
        send(office, "cy", "di", body)
    for query, expected in {
        "users.email": [0],
        "email users": [1, 0],
        '"an email"': [1],
        "c++": [2],
        '"': [4],
        "CAFE pret": [5],
        "迁移": [6],
        "据迁": [],
        "NOT test": [7],
        "tomo*": [0],
        "failed": [7],
        "retry": [8],
        '"test not"': [],
        **{f"{word[:cut]}*": [8] for word in ("deployment", "running") for cut in range(3, len(word) + 1)},
        "users.em*": [0],
        "src/api/*": [8],
        "user_*": [8],
        "ελληνικα οδος елка مرحبا strasse lodz": [9],
        "がっ 국어": [10],
        "かっ": [],
        "words:drop": [],
    }.items():
        assert bodies(office, "bo", query=query) == [BODIES[at] for at in expected], query


@pytest.mark.slow
def test_any_text_is_a_valid_query_and_finds_a_letter_that_is_that_text(office):
    @settings(derandomize=True, max_examples=100, deadline=None, database=None)
    @given(
        st.text(st.sampled_from("\"'*^:(){}-+\\\0 .aé世́_") | st.characters(codec="utf-8"), max_size=12).filter(
            str.strip
        )
    )
    def check(text):
        letter = send(office, "ada", "bo", text)
        assert history.page(office, caller("bo"), Selection(query=text), 1).letters[0].id == letter.id

    check()


@pytest.fixture
def awkward(office):
    body = "From me\n```\n# not a heading <b>\n```\né\0"
    first = send(office, "ada", "bo", body, subject="Résumé\nBcc: x")
    return [first, send(office, "bo", reply_to=first.id, body="two")]


def test_an_export_as_json_lines_or_mbox_is_exact(awkward, home):
    lines = run("valxos-messenger", "export", who="bo").out.splitlines()
    assert [json.loads(line)["body"] for line in lines] == [letter.body for letter in awkward]
    assert run("valxos-messenger", "export", "--output", "mail.mbox", who="bo").json["exported"] == 2
    box = mailbox.mbox(home / "mail.mbox")
    first, second = box
    box.close()
    assert [each.get_payload(decode=True).decode() for each in (first, second)] == [letter.body for letter in awkward]
    assert (second["In-Reply-To"], first["Bcc"]) == (first["Message-ID"], None)
    assert "exists" in run("valxos-messenger", "export", "--output", "mail.mbox", who="bo", code=1).err


def test_in_a_markdown_export_a_body_stays_inside_its_fence(awkward):
    text = run("valxos-messenger", "export", "--format", "markdown", who="bo").out
    assert "````text\nFrom me\n```\n# not a heading <b>\n```\né\\x00\n````" in text


@pytest.mark.parametrize(
    "family",
    ["commit commits committed committing", "use uses used using", "PR PRs", "fix fixes fixed", "café cafés"],
)
def test_each_form_of_a_word_finds_the_others_and_no_stranger(office, family):
    for body in (*family.split(), "us", "not"):
        send(office, "ada", "bo", body)
    for query in family.split():
        assert bodies(office, "bo", query=query)[::-1] == family.split()
    assert bodies(office, "bo", query="notes") == []
