"""Several repositories in one office."""

import pytest

from tests.support import acts
from tests.support.acts import hook, post, unread
from valxos.model.errors import Refusal
from valxos.views.wire import mail as wire


@pytest.fixture
def town(repository, at_work):
    """shop's worktree `api` has that name. blog's, which came later, is `blog-api`."""
    (_, shop_api), (blog, blog_api) = repository("shop", "api"), repository("blog", "api")
    return [at_work(cwd=folder) for folder in (shop_api, blog_api, blog)]


def test_a_bare_name_of_another_repository_is_refused_with_both_addresses(office, town, call):
    shop_api, blog_api, blog = town
    theirs = shop_api.chair.short_id
    with pytest.raises(Refusal, match=f"write to blog-api for yours; write to {theirs} for the other"):
        call(blog, "send", to="op,api", body="REFUSED")
    assert unread(office, shop_api.caller) == unread(office, "op") == []

    call(blog, "send", to=theirs, body="MEANT")
    call(blog, "send", to="blog-api", body="NEXT DOOR")
    assert "Note: it comes from another repository, blog." in hook(office, shop_api, "PostToolBatch")
    assert "repository" not in hook(office, blog_api, "PostToolBatch")

    (warning,) = wire.posting(post(office, blog.caller, "api", "AS RELEASED"))["warnings"]
    assert "blog-api" in warning and unread(office, shop_api.caller) == ["MEANT", "AS RELEASED"]


def test_only_a_default_name_with_a_twin_at_home_is_in_doubt(office, repository, at_work, call):
    (shop, shop_api, shop_db), (blog, *_) = repository("shop", "api", "db"), repository("blog", "api", "db")
    for name, folder in ((None, shop), (None, shop_api), ("db", shop_db)):
        at_work(name, cwd=folder)
    blog = at_work(cwd=blog)
    assert call(blog, "send", to="shop,db", body="No twin; and a chosen name").startswith("Sent ")
    with pytest.raises(Refusal, match="no session has worked in yours yet"):
        call(blog, "send", to="API", body="Which?")


def test_ones_own_repository_comes_first_and_an_ordinary_broadcast_rings_only_there(office, town, call):
    shop_api, blog_api, blog = town
    assert "Also here: blog-api. In the repository shop: api." in blog.greeting
    _, near, rest = call(blog, "list_peers").splitlines()
    assert near.startswith("- blog-api: ") and rest.startswith("In the repository shop: api.")
    assert "In the repository shop:\n- api: " in call(blog, "list_peers", all=True)

    call(blog, "broadcast", body="Ordinary")
    call(blog, "broadcast", body="Urgent", priority="high")
    post(office, blog.caller, body="As released", broadcast=True)
    for reader, first in ((blog_api, "normal"), (shop_api, "low")):
        priorities = [item.letter.priority for item in acts.collect(office, reader.caller).letters]
        assert priorities == [first, "high", "normal"]


def test_a_letter_to_ones_own_name_goes_to_the_one_other_chair(office, at_work, call):
    one = at_work("api")
    call(one, "send", to="api", body="A NOTE TO MYSELF")
    assert unread(office, one.caller) == ["A NOTE TO MYSELF"]
    two = at_work("api")
    assert f"to {two.chair.short_id}." in call(one, "send", to="api", body="FOR THE OTHER")
    (warning,) = post(office, one.caller, "api", "HELD, AS RELEASED").warnings
    assert two.chair.short_id in warning and unread(office, two.caller) == ["FOR THE OTHER"]
    at_work("api")
    assert "3 live chairs" in call(one, "send", to="api", body="NOT GUESSED")


def test_a_task_a_resend_and_a_table_do_not_reach_the_wrong_repository_either(office, town, call):
    shop_api, _, blog = town
    call(blog, "send", to="blog-api", body="Ours", msg_id="ours")
    for tool, arguments in (
        ("task", {"to": "api", "tasks": [{"body": "Work"}]}),
        ("task", {"to": "blog-api", "tasks": [{"body": "Work", "to": "api"}]}),
        ("letter", {"action": "resend", "msg_id": "ours", "to": "api"}),
        ("table", {"action": "create", "name": "crew", "members": ["op, api"]}),
    ):
        with pytest.raises(Refusal, match="write to blog-api for yours"):
            call(blog, tool, **arguments)
    assert unread(office, shop_api.caller) == []
    assert "task-" in call(blog, "task", to=shop_api.chair.short_id, tasks=[{"body": "Meant"}])


def test_a_correction_or_a_reply_leaves_no_doubt_and_a_corrected_broadcast_rings_only_at_home(office, town, call):
    shop_api, blog_api, blog = town
    call(blog, "broadcast", body="WRONG", msg_id="news")
    call(blog, "send", replaces="news", body="RIGHT")
    for reader, priority in ((blog_api, "normal"), (shop_api, "low")):
        letter = acts.collect(office, reader.caller).letters[-1].letter
        assert (letter.body, letter.priority) == ("RIGHT", priority)

    asked = post(office, shop_api.caller, "blog", "Well?")
    assert "and acked" in call(blog, "send", to="api", reply_to=asked.id, body="Yes.")
