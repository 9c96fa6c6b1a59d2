"""Team, Tasks and Needs attention, in real Chromium."""

import re

import pytest

from tests.support import acts, run, tasks, wait_until
from tests.support.repository import NUMBERED, Tree
from tests.web.doors import post
from tests.web.pages import agree, asked, button, mate, visit
from valxos.facteur import daemon
from valxos.host import singleton

pytestmark = pytest.mark.real


def column(page, title):
    return page.get_by_role("region", name=title, exact=True)


def tab_to(page, control):
    """By the keyboard alone."""
    control.wait_for()
    for _ in range(60):
        if control.evaluate("node => node === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control}")


def test_team_groups_by_repository_follows_each_state_and_puts_needs_first(page, expect, office, session, home):
    shop = Tree.create(home / "shop", {"a.py": NUMBERED})
    trees = {"api": shop, "web": shop.worktree("cart"), "blog": Tree.create(home / "blog", {"b": "b"})}
    sessions = {name: session(name, cwd=tree.root) for name, tree in trees.items()}
    for each in sessions.values():
        acts.hook(office, each, "SessionStart")
    visit(page, "Team")
    expect(page.locator(".crew h2")).to_have_text(["shop", "blog"])
    expect(mate(page, "web")).to_contain_text(re.compile(r"idle \d+\ss.*cart"))

    web = sessions["web"]
    tasks.add(office, to="web", subject="Mend the cart")
    web.register(status="busy")
    acts.hook(office, web, "UserPromptSubmit", prompt="Go on")
    expect(mate(page, "web")).to_contain_text(re.compile("working.*Mend the cart.*1 unread"))
    for name in ("api", "web"):
        trees[name].change("a.py", "line 3\n", f"by {name}\n")
    web.run("valxos-messenger", "overlaps", code=None)
    web.register(status="waiting", waitingFor="permission prompt")
    acts.hook(office, web, "PermissionRequest", tool_name="Bash")
    expect(page.locator(".mate").first).to_contain_text(re.compile("^web.*permission prompt.*1 conflict"))
    assert run("valxos-doctor", code=None).out.count("a conflict of api#") == 1

    page.keyboard.press("3")
    expect(page.get_by_role("region", name="Session web")).to_contain_text("Mend the cart")
    expect(page.get_by_role("region", name="Conflict of api")).to_contain_text("a.py")
    page.keyboard.press("4")
    tab_to(page, page.get_by_label("Filter the team"))
    page.keyboard.type("CART")
    page.reload()
    expect(page.locator(".mate")).to_have_count(1)
    web.kill()
    expect(page.get_by_text("Nobody matches")).to_be_visible()


def test_a_facteur_that_stops_shows_with_no_event_and_no_timer(page, expect, office, monkeypatch):
    for name in ("LOOK_SECONDS", "SLOWEST_LOOK_SECONDS"):
        monkeypatch.setattr(f"valxos.web.routes.live.{name}", 3600)
    with singleton.kept(office.paths, daemon.LOCK):
        expect(page.get_by_role("complementary")).to_contain_text("is on its round")
    expect(page.get_by_role("complementary")).to_contain_text("is not running")


def test_a_slow_answer_does_not_undo_what_the_stream_has_told_since(page, expect, office):
    held = []
    page.route("**/api/desk", lambda route: held.append((route, route.fetch())), times=1)
    visit(page, "Team")
    page.evaluate("void (window.slow = import('/js/live.js').then(live => live.refresh()))")
    wait_until(lambda: page.wait_for_timeout(20) or held, "the page to ask")
    acts.announce(office, "late")
    post(office, "bo", "late")
    expect(mate(page, "late")).to_contain_text("1 unread")
    route, answer = held[0]
    route.fulfill(response=answer)
    assert page.evaluate("slow") and "1 unread" in "".join(mate(page, "late").all_inner_texts())


def test_rows_keep_their_order_under_the_pointer(page, expect, office, session):
    first, second = session("a"), session("b")
    for each in (first, second):
        acts.hook(office, each, "SessionStart")
    visit(page, "Team")
    mate(page, "a").hover()
    second.register(status="busy")
    acts.hook(office, second, "UserPromptSubmit", prompt="Go on")
    expect(page.locator(".mate")).to_have_text([re.compile("^aidle"), re.compile("^bworking")])
    page.mouse.move(0, 0)
    expect(page.locator(".mate")).to_have_text([re.compile("^bworking"), re.compile("^aidle")])


def test_two_chairs_in_one_folder_are_told_apart_and_a_designation_is_undone(page, expect, office, session):
    one, other = (session("api").seat() for _ in range(2))
    acts.announce(office, "bo")
    post(office, one, "bo", subject="The schema is migrated")
    post(office, "bo", "api")
    visit(page, "Needs attention")
    choices = page.locator(".choice")
    expect(choices.filter(has_text=one.chair.short_id)).to_contain_text(re.compile("idle.*Started.*schema is migrated"))
    expect(choices.filter(has_text=other.chair.short_id)).to_contain_text("no letter or edit yet")
    button(page, f"Designate {one.chair.short_id}").click()
    expect(choices).to_have_count(0)
    button(page, "Undo").click()
    expect(choices).to_have_count(2)
    visit(page, "Team")
    button(page, f"Designate {other.chair.short_id}").click()
    button(page, f"Release {other.chair.short_id}").click()
    expect(page.get_by_role("button", name="Designate")).to_have_count(2)


def test_a_double_click_forwards_nothing_and_a_forward_says_how_long_it_lasts_and_is_undone(page, expect, office):
    acts.announce(office, "reviewer")
    for typo in ("reveiwer", "reviewr"):
        post(office, "bo", typo)
    visit(page, "Needs attention")
    button(page, "Forward").first.dblclick()
    expect(asked(page)).to_contain_text(re.compile("mail of reveiwer to reviewer.*until you end it"))
    assert not office.roster().forwards
    button(asked(page), "Forward").dblclick()
    expect(page.get_by_role("region", name="Mail for")).to_have_count(1)
    assert list(office.roster().forwards) == ["reveiwer"] and not asked(page).count()
    visit(page, "Team")
    button(page, "End the forward of reveiwer").click()
    expect(page.get_by_text("is no longer forwarded")).to_be_visible()
    assert not office.roster().forwards
    page.keyboard.press("u")
    expect(page.get_by_text("It applies while nobody has the name reveiwer")).to_be_visible()


def test_sixty_stuck_letters_are_all_seen_and_freed_at_once_on_a_phone(page, expect, office):
    acts.announce(office, "reviewer")
    for number in range(60):
        post(office, "bo", "reveiwer", f"letter {number}")
    page.set_viewport_size({"width": 320, "height": 640})
    visit(page, "Needs attention")
    expect(page.get_by_text("60 letters for reveiwer")).to_be_visible()
    button(page, "See the others").click()
    expect(page.get_by_role("link", name=re.compile(r"^letter \d+"))).to_have_count(60)
    button(page, "Resend all").click()
    page.keyboard.press("Enter")
    expect(asked(page)).to_contain_text("Resend all 60 letters for reveiwer to reviewer?")
    post(office, "bo", "reveiwer", "it came after the question")
    expect(page.get_by_text("61 letters for reveiwer")).to_be_visible()
    agree(page, "Resend")
    expect(page.get_by_text("1 letter for reveiwer")).to_be_visible()
    assert run("valxos-inbox", "--limit", "100", who="reviewer").json["count"] == 60


def test_the_keyboard_alone_adds_reassigns_cancels_and_retries_a_task(page, expect, office):
    def press(verb, confirmation=None):
        tab_to(page, button(page.get_by_role("dialog", name="Task", exact=True), verb))
        page.keyboard.press("Enter")
        if confirmation:
            tab_to(page, button(asked(page), confirmation))
            page.keyboard.press("Enter")

    for name in ("bo", "cy"):
        acts.announce(office, name)
    page.keyboard.press("7")
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    tab_to(page, button(page, "Add a task"))
    page.keyboard.press("Enter")
    form = page.get_by_role("dialog", name="New task")
    for label, text in (("To", "a,b"), ("Subject", "<b>Port it</b>"), ("What to do", "All of the parser.")):
        tab_to(page, form.get_by_label(label).first)
        page.keyboard.type(text)
    tab_to(page, button(form, "Add"))
    page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_contain_text("a task has one owner")
    page.keyboard.press("Escape")
    tab_to(page, button(page, "Add a task"))
    page.keyboard.press("Enter")
    expect(form.get_by_label("What to do")).to_have_value("All of the parser.")
    page.keyboard.press("Control+a")
    page.keyboard.type("bo\n")
    expect(column(page, "In hand")).to_contain_text(re.compile("<b>Port it</b>.*bo"))

    (handout,) = run("valxos-inbox", who="bo").json["messages"]
    acts.send(office, "bo", body="half way", reply_to=handout["msg_id"])
    expect(column(page, "In hand")).to_contain_text("1 note half way")
    tab_to(page, page.get_by_role("link", name="Port it"))
    page.keyboard.press("Enter")
    story = page.get_by_role("dialog", name="Task", exact=True)
    expect(story).to_contain_text(re.compile("All of the parser.*Handed to bo.*half way", re.S))
    press("Reassign")
    page.keyboard.type("cy\n")
    expect(story).to_contain_text("taken by cy")
    press("Cancel task", "Cancel the work")
    expect(story).to_contain_text("cancelled since")
    press("Retry", "Retry")
    expect(story).to_contain_text("taken by cy")
    tasks.end(office, "cy", handout["thread_id"], body="ported")
    expect(story).to_contain_text(re.compile("Result from cy.*ported"))
    page.keyboard.press("Escape")
    expect(column(page, "Ended")).to_contain_text("Result ported")
    expect(page).to_have_url(re.compile("#/tasks$"))


def test_a_long_column_unfolds_and_many_tasks_are_cancelled_at_once(page, expect, office):
    first = tasks.add(office, subject="First")
    ids = [first, *(tasks.add(office, subject=f"Step {n}", after=(first,)) for n in range(21))]
    visit(page, "Tasks")
    expect(column(page, "To do").get_by_role("listitem").last).to_contain_text("After First (open)")
    button(page, "Show more of 1 older").click()
    expect(column(page, "To do").get_by_role("listitem")).to_have_count(22)
    button(page, "Select all under To do").click()
    button(page, "Cancel task").click()
    expect(asked(page)).to_contain_text("Cancel 22 tasks?")
    agree(page, "Cancel the work")
    expect(column(page, "Ended").get_by_role("listitem")).to_have_count(22)
    assert {tasks.stands(office, each)[0] for each in ids} == {"cancelled"}


def test_a_task_that_ends_under_its_question_says_so_above_the_dialog_and_keeps_the_focus(page, expect, office):
    acts.announce(office, "bo")
    task = tasks.add(office, to="bo", subject="Port it")
    page.set_viewport_size({"width": 320, "height": 400})
    visit(page, "Tasks")
    expect(page.locator(".card")).to_be_visible()
    page.keyboard.type("jo")
    button(page, "Cancel task").click()
    tasks.end(office, "bo", task, body="ported")
    story = page.locator(".story")
    expect(story).to_contain_text("Result from bo")
    agree(page, "Cancel the work")
    expect(page.locator("#slips:popover-open")).to_contain_text("it has ended already")
    expect(story).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".card.done")).to_be_focused()


def test_a_refused_reassignment_keeps_its_form_and_its_ticks_and_back_closes_it(page, expect, office):
    acts.announce(office, "bo")
    for subject in ("One", "Two"):
        tasks.add(office, subject=subject)
    visit(page, "Tasks")
    button(page, "Select all under To do").click()
    button(page, "Reassign").click()
    form = page.get_by_role("dialog", name="Reassign 2 tasks")
    form.get_by_label("To").fill("bo,cy")
    page.keyboard.press("Control+Enter")
    expect(form.get_by_role("alert")).to_have_text(re.compile("^a task has one owner[^,]*,[^,]*$"))
    expect(page.locator(".selection")).to_contain_text("2 selected")
    page.go_back()
    expect(form).to_have_count(0)
