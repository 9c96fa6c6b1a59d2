"""Reservations, the tool, and where else overlaps show."""

import json

import pytest

from tests.support import acts, run
from valxos.client import overlaps, tasks
from valxos.model.errors import BadInput, Refusal
from valxos.model.overlap import covers
from valxos.model.task import Order


def reserve(office, agent, *paths, **options):
    return overlaps.reserve(acts.clerk(office, agent.caller), str(agent.tree.root), paths, **options)


def reserved(office, tree):
    return [each.pattern for each in overlaps.look(acts.clerk(office), str(tree.root)).reservations]


@pytest.mark.parametrize(
    ("pattern", "covered", "free"),
    [
        ("lib", "lib/a/b.py", "library.py"),
        ("*.py", "lib/a.py", "a.pyc"),
        ("src/**/*.ts", "src/a.ts", "a.ts"),
        ("pages/[id].tsx", "pages/[id].tsx", "pages/x.tsx"),
        ("apps/*/db", "apps/web/db/a.sql", "apps/web/a.sql"),
    ],
)
def test_a_pattern_covers_what_it_would_in_git_add(pattern, covered, free):
    assert covers(pattern, covered) and not covers(pattern, free)


@pytest.mark.slow
def test_a_colleagues_first_edit_in_any_worktree_is_refused_with_the_note(seated, main, side):
    api, web = seated("api", main), seated("web", side)
    made = api.session.run("valxos-messenger", "reserve", "lib/", "*.md", "--note", "New API", "--for", "30m").json
    assert [(each["path"], each["who"]) for each in made["reserved"]] == [("lib", api.address), ("*.md", api.address)]
    assert api.edit("lib/util.py", "one", "its own") == web.edit("app.py", "line 10\n", "free\n") == ""
    main.git("checkout", "lib")
    refusal = web.edit("lib/util.py", "two", "theirs")
    assert refusal.startswith("refused: ") and all(part in refusal for part in ("New API", api.address, "29 min"))
    assert web.edit("lib/util.py", "two", "theirs") == ""

    web.prompt()
    side.write("README.md", "through the shell")
    assert '"README.md" is reserved' in web.stop()
    assert api.session.run("valxos-messenger", "unreserve").json == {"unreserved": ["*.md", "lib"]}


def test_two_reservations_that_read_the_same_are_told_as_one(office, seated, main, side):
    api, web = seated("api", main), seated("web", side)
    reserve(office, api, "lib", "*.py", note="New API")
    assert web.edit("lib/util.py", "two", "theirs").count("New API") == 1
    assert web.edit("lib/util.py", "two", "theirs") == ""


def test_a_person_can_reserve_against_a_session_that_is_alone(seated, main):
    api = seated("api", main)
    run("valxos-messenger", "reserve", "util.py", "--note", "Mine", who="ada", cwd=main.root / "lib")
    assert 'by ada, with the note "Mine"' in api.edit("lib/util.py", "one", "x")


def test_it_ends_with_its_time_its_task_or_its_chair(office, clock, seated, main):
    api, web = seated("api", main), seated("web", main)
    reserve(office, api, "brief", seconds=60)
    reserve(office, web, "lasting")
    (added,) = tasks.add(acts.clerk(office), [Order(to="api", body="Do it")])
    made, met = reserve(office, api, "for-the-task", "last*")
    assert (made[0].task, [each.pattern for each in met]) == (added.task.id, ["lasting"])
    clock.advance(seconds=61)
    assert reserved(office, main) == ["for-the-task", "last*", "lasting"]
    tasks.cancel(acts.clerk(office), added.task.id)
    assert reserved(office, main) == ["lasting"]
    web.session.kill()
    assert reserved(office, main) == []
    seated("web", main, session_id=web.session.session_id)
    assert reserved(office, main) == []


def test_bad_input_reserves_nothing_and_nobody_ends_anothers(office, seated, main):
    api, web = seated("api", main), seated("web", main)
    for path in ("", "../elsewhere", "/etc/passwd", "a\0b", "x" * 400, "\udce9"):
        with pytest.raises(BadInput):
            reserve(office, api, "lib", path)
    for options in ({"note": "x" * 301}, {"seconds": 0}):
        with pytest.raises(BadInput):
            reserve(office, api, "lib", **options)
    assert reserved(office, main) == []
    reserve(office, api, "lib")
    reserve(office, api, str(main.root / "lib"))
    with pytest.raises(Refusal, match="no reservation"):
        overlaps.unreserve(acts.clerk(office, web.caller), str(main.root), ["lib"])
    assert reserved(office, main) == ["lib"]


@pytest.mark.slow
def test_the_tool_in_both_modes_peers_and_watch_show_a_conflict(guichet, spawn, seated, main, side):
    api, web = seated("api", main), seated("web", side)
    web.edit("app.py", "line 10\n", "SECRET\n")
    api.edit("app.py", "line 10\n", "mine\n")
    expected = [{"path": "app.py", "kind": "conflict", "who": [web.address], "lines": "10"}]
    assert run("valxos-peers").json["peers"][0]["overlaps"] == expected
    assert f'{api.address} conflicts with {web.address} in "app.py"' in run("valxos-peers", "--text").out
    watch = spawn("valxos-messenger", "watch", "--json")
    events = map(json.loads, watch.stdout)
    assert next(each for each in events if each.get("address") == api.address)["overlaps"] == expected

    full = guichet(api.session)
    assert full.call("overlaps", action="reserve", paths=["lib"], note="Why")["reserved"][0]["who"] == api.address
    found = full.call("overlaps")
    assert (found["overlaps"][0]["kind"], found["reservations"][0]["note"]) == ("conflict", "Why")
    assert "does not go with list" in json.dumps(full.refusal("overlaps", paths=["lib"]))

    brief = guichet(web.session, command=web.session.child("valxos-messenger", "mcp", "--brief"))
    text = brief.raw("overlaps").content[0].text
    assert f'"app.py" will conflict at line 10: {web.address}, {api.address}' in text and '"lib" is reserved' in text
    assert "SECRET" not in text and "conflicts with" in brief.raw("list_peers").content[0].text
    assert brief.raw("overlaps", action="unreserve").content[0].text == "Ended 0 reservations."
    web.edit("app.py", "SECRET\n", "mine\n")
    assert "overlaps" not in run("valxos-peers").json["peers"][0]
