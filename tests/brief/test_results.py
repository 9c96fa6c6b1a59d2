"""What `mcp --brief` tells a model."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support import acts, run
from tests.support.acts import hook, send, status
from valxos.guichet import brief_catalogue, catalogue
from valxos.host import longletters

LOG = "".join(f"line {number}\r\n" for number in range(3000)) + "\ufeffFAILED é"


@pytest.mark.slow
def test_the_real_server_answers_every_tool_in_plain_text(office, guichet):
    bo = guichet(who="bo", brief=True)
    tools = bo.portal.call(bo.client.list_tools).tools
    assert {"send", "inbox", "ack", "list_peers"} == {tool.name for tool in tools if tool.meta}
    assert "your prose never does" in bo.client.instructions
    asked = send(office, "ada", "bo", "Ready?")
    short = asked.id[:12]

    assert bo.text("whoami") == "You are bo."
    assert bo.text("register", description="lints", project="unlisted, and accepted") == "Registered bo."
    assert bo.text("list_peers") == "You are bo.\n- ada: cannot be woken, reads its own inbox"
    assert re.search(f"--- letter {short}\nFrom: ada\n.*\n> Ready\\?\n--- end of letter\nAnswer it", bo.text("inbox"))
    sent = bo.text("send", reply_to=short, body="THE-BODY", msg_type="status", **{"from": "bo"})
    reply = re.match(rf"Sent (msg-\w{{8}}) to ada, and acked {short}\.", sent)[1]
    assert "THE-BODY" not in sent and "/" not in sent
    assert (bo.text("inbox"), bo.text("ack", msg_id=short)) == ("No mail.", f"Acked {short}.")
    assert bo.text("history", thread_id=reply).count("--- end of letter") == 2
    assert f"{reply} to ada: waiting." in bo.text("letter", msg_id=reply)
    assert bo.text("letter", msg_id=reply, action="withdraw") == f"Withdrew {reply}."
    assert bo.text("table", action="create", name="crew", members=["ada", "cy"]) == "table:crew: ada, cy"
    assert bo.text("table", action="delete", name="crew") == "Deleted crew."
    assert bo.text("table") == "There are no tables."
    assert bo.text("broadcast", body="News").startswith("Sent batch-")
    assert "Did you mean ada?" in bo.text("send", to="adda", body="Typo")
    assert bo.text("unregister", id="ada").startswith("ada is out of service")
    assert bo.text("send", body="To whom?", refused=True).startswith("Not sent: no recipient")
    assert bo.text("ack", msg_id="msg-0000", refused=True).startswith("Not acked: no letter has the id")


def test_every_advertised_parameter_is_described_and_no_released_one_is_refused():
    for name, tool in brief_catalogue.TOOLS.items():
        assert [key for key, rules in tool.parameters.items() if not rules.get("description")] == [], name
        assert catalogue.TOOLS[name].parameters.keys() <= {**(tool.unlisted or {}), **tool.parameters}.keys()
        assert not {"from", "self", "sender_model", "mark_delivered"} & tool.parameters.keys()


def test_a_letter_has_one_form_in_a_hook_and_in_every_result(office, at_work, call):
    api = at_work("api")
    letter = send(office, "ada", "api", "One\ntwo", subject="Both")
    texts = [call(api, "send", to="ada", body="Crossing"), call(api, "inbox"), call(api, "inbox", msg_id=letter.id)]
    texts.append(hook(office, api, "UserPromptSubmit", prompt="typed"))
    assert len({re.search("(?s)--- letter.*--- end of letter", text)[0] for text in texts}) == 1


@pytest.mark.parametrize("way", ["hook", "inbox", "wait"])
def test_a_long_letter_shows_both_ends_and_a_read_only_file_with_its_exact_body(office, at_work, call, way):
    api = at_work("api")
    if way == "wait":
        answer = lambda: send(office, "ada", reply_to="q", body=LOG)  # noqa: E731
        text = call(api, "send", to="ada", body="Log?", msg_id="q", wait_seconds=30, meanwhile=answer)
    else:
        send(office, "ada", "api", LOG)
        text = hook(office, api, "PostToolBatch") if way == "hook" else call(api, "inbox")
    assert "> line 0\n" in text and "FAILED é\n--- end of letter" in text and "line 1500" not in text
    assert all(re.fullmatch(r"|line \d+|.*FAILED é", line) for line in re.findall("^> (.*)", text, re.M))
    path = Path(json.loads(re.search('read-only file (".*")', text)[1]))
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (LOG.encode(), 0o400)
    assert path.parent == Path(office.paths.root, longletters.FOLDER)
    assert "Before you stop" in hook(office, api, "Stop"), "one that was cut stays open"


def test_paging_gives_all_of_a_long_letter_even_where_no_file_can_be_written(office, call):
    Path(office.paths.root, longletters.FOLDER).write_text("in the way")
    letter = send(office, "ada", "bo", "".join(f"<{number}>" for number in range(9000)))
    text, body = call("bo", "inbox"), ""
    assert "read-only file" not in text
    assert "crossed" not in call("bo", "send", to="ada", body="I have seen its ends")
    while more := re.search(r'inbox\(msg_id="(.*)", offset=(\d+)\)', text):
        body += re.search("^> (.*)", text, re.M)[1]
        text = call("bo", "inbox", msg_id=more[1], offset=int(more[2]))
    assert body + re.search("^> (.*)", text, re.M)[1] == letter.body
    assert status(office, letter).letter.stage == "delivered"


def test_the_files_are_a_bounded_cache_and_no_id_or_link_leads_out_of_it(office, home, monkeypatch):
    monkeypatch.setattr(longletters, "MOST_FILES", 3)
    letters = [send(office, "ada", "bo", f"body {number}", key=f"../../{number}") for number in range(6)]
    *_, last = [Path(longletters.file_of(office.paths, letter)) for letter in letters]
    assert len(os.listdir(last.parent)) == 3 and last.parent.name == longletters.FOLDER
    (home / "mine").write_text("mine")
    last.unlink()
    last.symlink_to(home / "mine")
    assert Path(longletters.file_of(office.paths, letters[-1])).read_text() == "body 5"
    assert (home / "mine").read_text() == "mine"


@pytest.mark.parametrize("body", ["x" * 3000, "😀" * 3000, '\0"\n' * 3000, "short"], ids=len)
def test_every_result_is_within_budget_and_paging_reaches_every_letter(office, call, body):
    ids = {send(office, "ada", "bo", body, subject="\x01" * 500).id[:12] for _ in range(25)}
    for tool, cursor in (("inbox", "after"), ("history", "before")):
        seen, arguments = [], {}
        while True:
            text = call("bo", tool, **arguments)
            assert len(json.dumps(text, ensure_ascii=False).encode()) <= 16_000
            seen += re.findall(r"^--- letter (\S+)", text, re.M)
            if not (more := re.search(rf"{tool}\({cursor}=(\d+)\)\.$", text)):
                break
            arguments = {cursor: int(more[1])}
        assert sorted(seen) == sorted(ids)


def test_script_names_idle_for_a_day_are_a_count(office, clock, at_work, call):
    for number in range(60):
        acts.announce(office, f"job-{number}")
    clock.advance(hours=24)
    acts.announce(office, "ci")
    api = at_work("api")
    for text in (api.greeting, call(api, "list_peers")):
        assert "60 script names idle" in text and "ci" in text and "job-" not in text
    assert call(api, "list_peers", all=True).count("job-") == 60


def test_idle_names_can_be_retired_and_keep_their_mail(office, clock, session):
    clock.advance(hours=-40 * 24)
    send(office, "old", "older", "KEPT")
    acts.announce(office, "older")
    session("api").seat(office)
    clock.advance(hours=40 * 24)
    acts.announce(office, "ci")
    assert "leave out --id" in run("valxos-unregister", "--idle", "30d", "--id", "ci", code=2).err
    assert "not a duration" in run("valxos-unregister", "--idle", "soon", code=2).err
    assert "needs a unit" in run("valxos-unregister", "--idle", "30", code=2).err
    assert [peer["id"] for peer in run("valxos-unregister", "--idle", "30d").json["peers"]] == ["old", "older"]
    assert [peer.lineage for peer in office.roster().everyone()] == ["api", "ci"]
    assert acts.unread(office, "older") == ["KEPT"]


def test_a_deleted_table_keeps_its_records_and_its_name_can_be_used_again(office):
    acts.change_table(office, "ada", "create", "crew", ["bo", "cy"])
    assert run("valxos-messenger", "table", "delete", "crew").json["deleted"]
    assert "nothing to delete" in run("valxos-messenger", "table", "delete", "crew", code=1).err
    assert "no table:crew" in run("valxos-send", "--to", "table:crew", "Hello", who="ada", code=1).err
    assert acts.change_table(office, "ada", "create", "crew", ["di"]).members == ("di",)
    assert office.db.column("SELECT address FROM members ORDER BY address") == ["bo", "cy", "di"]


def test_a_long_letters_file_is_named_by_its_real_path_where_the_office_is_behind_a_symlink(office, home):
    (home / "link").symlink_to(office.paths.root)
    path = longletters.file_of(office.paths.replace(root=str(home / "link")), send(office, "ada", "bo"))
    assert path.startswith(f"{office.paths.root}/{longletters.FOLDER}/")
