"""The page, in real Chromium."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import acts, run, tasks, wait_until
from tests.web.doors import card, link_in, post, stage
from tests.web.pages import agree
from valxos.model.peer import Profile
from valxos.office.mail import history

pytestmark = pytest.mark.real

HOSTILE = "<img src=x onerror=window.hit=1><b id=hit>\"'&amp;</b>"
# Headless Chromium has no way to hide a tab.
SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    Object.defineProperty(document, "visibilityState", {value: hidden ? "hidden" : "visible", configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def letter(page, text):
    return page.get_by_role("article").filter(has_text=text)


def stamp(page, text, step):
    return letter(page, text).get_by_role("img", name=f"{step}, step")


def visit(page, view):
    is_mail = view in ("My mail", "All traffic")
    if not (is_mail and page.get_by_role("navigation", name="Whose mail").is_visible()):
        page.get_by_role("navigation", name="Views").get_by_role("link", name="Mail" if is_mail else view).click()
    if is_mail:
        page.get_by_role("navigation", name="Whose mail").get_by_role("link", name=view).click()


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def take_news_until(locator):
    """A new letter may be waiting behind its announcement."""
    news = locator.page.locator("#news")
    wait_until(lambda: locator.is_visible() or news.evaluate("news => { news.hidden || news.click() }"), "a letter")


def let_it_dwell(page):
    """Timers fire in order, so any report that the page had in mind has been made after this."""
    page.evaluate("new Promise(done => setTimeout(done, 1200)).then(() => fetch('/api/desk'))")


def test_from_up_a_letter_arrives_its_stamp_fills_and_a_designation_frees_held_mail(tab, expect, spawn, session):
    tab.goto(link_in(spawn("valxos-messenger", "up", env={"VALXOS_WEB_PORT": "0"})))
    first, second = session("api"), session("api")
    chairs = [each.seat().chair.short_id for each in (first, second)]
    visit(tab, "All traffic")
    sent = run("valxos-send", "--to", "api", "rotate the keys", who="bo").json
    expect(stamp(tab, "rotate the keys", "Waiting")).to_be_visible()
    letter(tab, "rotate the keys").get_by_role("link", name="Free it").click()
    expect(tab.get_by_role("region", name="Mail for api")).to_contain_text("none is designated")
    button(tab, f"Designate {chairs[1]}").click()
    expect(tab.get_by_text("Nothing is stuck")).to_be_visible()
    assert second.rings(at_least=1) and not first.rings()

    visit(tab, "All traffic")
    expect(stamp(tab, "rotate the keys", "Carried")).to_be_visible()
    button(tab, "Timeline").click()
    second.run("valxos-inbox")
    expect(stamp(tab, "rotate the keys", "Delivered")).to_be_visible()
    second.run("valxos-inbox", "--ack", sent["msg_id"])
    expect(stamp(tab, "rotate the keys", "Acked")).to_be_visible()
    expect(tab.locator(".stamp .done")).to_have_count(4)
    expect(tab.get_by_role("list", name="Timeline")).to_contain_text(f"acknowledged by {chairs[1]}")


def test_an_ordinary_letter_is_acknowledged_by_reading_and_a_task_by_a_click(page, expect, office):
    post(office, "bo", "ada", "for your information")
    task = post(office, "bo", "ada", "please decide", type="task")
    expect(stamp(page, "for your information", "Acked")).to_be_visible()
    expect(stamp(page, "please decide", "Delivered")).to_be_visible()
    expect(page).to_have_title(re.compile(r"^\(1\) My mail"))
    button(page, "Acknowledge").click()
    button(page.get_by_role("alertdialog"), "Acknowledge").click()
    expect(page).to_have_title(re.compile("^My mail"))
    assert stage(office, task) == "acked"


def test_nothing_is_marked_in_another_view_a_hidden_tab_or_off_the_screen(page, expect, office):
    calls = []
    page.on("request", lambda request: "/api/fil" in request.url and calls.append(request))
    visit(page, "All traffic")
    below, above = post(office, "bo", "ada", "far below"), post(office, "bo", "ada", "tall\n" * 80)
    expect(letter(page, "tall")).to_be_visible()
    let_it_dwell(page)
    page.evaluate(SET_HIDDEN, True)
    visit(page, "My mail")
    expect(letter(page, "tall")).to_be_visible()
    let_it_dwell(page)
    assert calls == []
    page.evaluate(SET_HIDDEN, False)
    expect(stamp(page, "tall", "Acked")).to_be_visible()
    assert (stage(office, above), stage(office, below)) == ("acked", "waiting")
    letter(page, "far below").scroll_into_view_if_needed()
    expect(stamp(page, "far below", "Acked")).to_be_visible()


@pytest.mark.parametrize("query", ["", "?state=open"])
def test_letters_do_not_vanish_as_they_are_read(page, door, expect, office, query):
    page.goto("about:blank")
    for n in range(4):
        post(office, "bo", "ada", f"note {n}", thread="one")
    page.goto(f"{door.url}/#/mine{query}")
    expect(page.get_by_role("img", name="Acked, step")).to_have_count(4)


def test_a_long_letter_is_acknowledged_only_once_it_is_opened(page, expect, office):
    long = post(office, "bo", "ada", "word " * 2000 + "the end")
    expect(button(page, "Read the whole letter")).to_be_visible()
    let_it_dwell(page)
    assert stage(office, long) == "waiting"
    button(page, "Read the whole letter").click()
    expect(stamp(page, "the end", "Acked")).to_be_visible()


def test_the_keyboard_alone_replies_and_writes_to_a_completed_group(page, expect, office):
    acts.change_table(office, card("bo"), "create", "team", ["bo", "cy"])
    question = post(office, "bo", "ada", "ship it?", subject="Release", type="task")
    expect(letter(page, "ship it?")).to_be_visible()
    page.keyboard.type("jryes")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".thread", has_text="Release").get_by_role("article")).to_have_count(2)
    (answer,) = run("valxos-inbox", who="bo").json["messages"]
    assert (answer["body"], answer["reply_to"], stage(office, question)) == ("yes", question.id, "acked")

    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("ctea")
    for key in ("ArrowDown", "Tab", *"Hi", "Enter", *"all", "Tab", "h", "Tab", "t", "Control+Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Posted to table:team")).to_be_visible()
    (got,) = run("valxos-inbox", who="cy").json["messages"]
    assert (got["subject"], got["body"], got["priority"], got["msg_type"]) == ("Hi", "all", "high", "task")


def test_a_draft_survives_a_reload_and_a_lost_answer_makes_no_twin(page, expect, office):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    button(page, "Write a letter").click()
    page.get_by_role("combobox", name="To", exact=True).fill("bo")
    page.get_by_label("Body").fill("only once")
    page.route("**/api/poster", lose_the_answer, times=1)
    button(page, "Send").click()
    expect(page.get_by_text("Your draft is kept")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Body")).to_have_value("only once")
    button(page, "Send").click()
    expect(page.get_by_text("Posted to bo")).to_be_visible()
    assert history.last_seq(office) == 1
    button(page, "Write a letter").click()
    expect(page.get_by_label("Body")).to_have_value("")


def test_search_filters_and_paging_reach_the_oldest_letter(page, expect, office):
    post(office, "bo", "cy", "the needle", priority="critical")
    for n in range(45):
        post(office, "bo", "cy", f"straw {n}")
    visit(page, "All traffic")
    expect(page.get_by_role("article")).to_have_count(40)
    page.get_by_role("link", name="Older").click()
    expect(letter(page, "the needle")).to_be_visible()
    page.get_by_role("searchbox").press_sequentially("needles")
    expect(page.get_by_role("article")).to_have_text([re.compile("the needle")])
    page.get_by_label("Filter by priority").select_option("low")
    expect(page.get_by_text("No letter matches")).to_be_visible()
    page.go_back()
    expect(letter(page, "the needle")).to_be_visible()
    expect(page.get_by_label("Filter by priority")).to_have_value("")


def test_mail_is_forwarded_resent_and_withdrawn_by_button(page, expect, office):
    acts.announce(office, "reviewer")
    for to in ("reveiwer", "nobody", "noone"):
        post(office, "bo", to, f"for {to}")
    visit(page, "Needs attention")
    button(page.get_by_role("region", name="Mail for nobody"), "Resend").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("revi")
    post(office, "bo", "nobody", "another")  # a live update must not take what is being typed
    expect(page.get_by_text("2 letters for nobody")).to_be_visible()
    page.keyboard.type("ewer\n")
    agree(page, "Resend")
    expect(page.get_by_text("1 letter for nobody")).to_be_visible()
    button(page.get_by_role("region", name="Mail for reveiwer"), "Forward").click()
    agree(page, "Forward")
    for name in ("nobody", "noone"):
        button(page.get_by_role("region", name=f"Mail for {name}"), "Withdraw").click()
        agree(page, "Withdraw")
    expect(page.get_by_text("Nothing is stuck")).to_be_visible()
    inbox = run("valxos-inbox", who="reviewer").json["messages"]
    assert [each["body"] for each in inbox] == ["for reveiwer", "for nobody"]


def test_a_task_that_nobody_can_take_shows_until_it_is_cancelled(page, expect, office):
    task = tasks.add(office, to="any:crwe", subject="<b>Port the parser</b>")
    visit(page, "Needs attention")
    card = page.get_by_role("region", name=f"Task {task}")
    expect(card).to_contain_text("Nobody is there to take it")
    expect(card).to_contain_text("<b>Port the parser</b>")
    tasks.cancel(office, "lead", task)
    expect(page.get_by_text("Nothing is stuck")).to_be_visible()


def test_hostile_markup_in_every_field_shows_as_text(page, door, expect, office, session):
    def shows_as_text(where, text=HOSTILE):
        expect(where).to_contain_text(text)
        assert page.evaluate("!window.hit && !document.querySelector('#hit, img[src=x]')")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    caller = session("api", title=HOSTILE).seat()
    session(title=HOSTILE, cwd=office.paths.file("<img src=x>"))
    acts.register(office, caller, None, Profile(description=HOSTILE, model=HOSTILE, project=HOSTILE))
    acts.change_table(office, caller, "create", "team", [HOSTILE])
    with office.write() as write:
        write.record("postmaster", HOSTILE, **dict.fromkeys(("id", "outcome", "detail", "session_id"), HOSTILE))
    fields = dict.fromkeys(("subject", "thread", "key", "sender_model"), HOSTILE)
    post(office, caller, HOSTILE, f"{HOSTILE} `{HOSTILE}` \u202e\n```{HOSTILE}\n{HOSTILE}\n```", **fields)
    visit(page, "All traffic")
    button(page, "Timeline").click()
    for part in (".thread h2", ".parties", ".body > p", ".body > p code", ".code pre", ".timeline"):
        shows_as_text(page.locator(part))
    shows_as_text(page.locator(".letter .trouble"), json.dumps(HOSTILE))  # a reason quotes an odd name
    expect(page.locator(".body")).to_contain_text("\\u{202e}")
    button(page, "Comment").click()
    shows_as_text(page.get_by_role("dialog"))
    page.get_by_role("combobox", name="To", exact=True).fill("session")
    shows_as_text(page.get_by_role("listbox"))
    for view in ("Needs attention", "Team"):
        visit(page, view)
        shows_as_text(page.get_by_role("main"))
    shows_as_text(page.locator(".extras section", has_text="postmaster folder"))
    assert requests and all(url.startswith(f"{door.url}/api/") or url.endswith(".svg") for url in requests)


def test_code_is_copied_exactly(page, expect, office):
    code = "if a < b:\n\tprint('```')  # é"
    post(office, "bo", "ada", f"Run:\n````python\n{code}\n````\nthanks")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy the code").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == code


def test_fifty_abandoned_streams_leave_the_page_live(door, tab, expect, office, stream):
    assert [stream(door, "/api/live").status for _ in range(50)].count(200) == 12
    tab.goto(door.link())
    expect(tab.get_by_text("Your pigeonhole is empty")).to_be_visible()
    post(office, "bo", "ada", "still here")
    expect(stamp(tab, "still here", "Acked")).to_be_visible()


def test_more_tabs_than_a_browser_has_connections_all_stay_live(page, door, expect, office):
    others = [page.context.new_page() for _ in range(7)]
    for other in others:
        other.goto(f"{door.url}/#/all")
    page.close()  # it held the stream
    post(office, "bo", "cy", "to every tab")
    for other in others:
        expect(letter(other, "to every tab")).to_be_visible()


def test_the_page_says_when_it_is_offline_comes_back_and_signs_out(page, door, open_door, expect, office):
    door.close()
    expect(page.get_by_text("The door is not answering")).to_be_visible()
    post(office, "bo", "ada", "while you were out")
    open_door(VALXOS_WEB_PORT=str(door.port))
    expect(letter(page, "while you were out")).to_be_visible()
    expect(page.get_by_text("The door is not answering")).to_be_hidden()
    expect(page.get_by_role("contentinfo")).to_contain_text(re.compile(r"\d\.\d.*AGPL-3.0-only.*Source: /"))
    button(page, "Sign out").click()
    expect(page.get_by_text("valxos-web --open")).to_be_visible()


def test_notifications_come_only_on_request(page, expect, office):
    page.context.grant_permissions(["notifications"])
    page.evaluate("""() => {
        window.told = [];
        const construct = (real, [title, options]) => (told.push(options.body), new real(title, options));
        window.Notification = new Proxy(Notification, {construct});
    }""")
    page.evaluate(SET_HIDDEN, True)
    post(office, "bo", "ada", "before asking")
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    button(page, "Notify me").click()
    expect(button(page, "Notify me")).to_have_attribute("aria-pressed", "true")
    post(office, "bo", "ada", "after asking")
    expect(page).to_have_title(re.compile(r"^\(2\)"))
    assert page.evaluate("told") == ["after asking"]


def test_every_view_fits_a_phone_and_names_its_controls(page, expect, office, session):
    name = "n" * 64
    for _ in range(2):
        session(name, title="t" * 200).seat()
    post(office, name, "ada", "x" * 300 + "\n```\n" + "y" * 300, subject="s" * 300, type="task")
    post(office, "bo", name)
    page.set_viewport_size({"width": 340, "height": 700})

    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, page.url
        tree = page.locator("body").aria_snapshot()
        assert not re.findall(r"- (?:button|link|textbox|combobox|searchbox|img)(?::.*)?$", tree, re.M), page.url

    for view in ("My mail", "Needs attention", "All traffic", "Team"):
        visit(page, view)
        expect(page.get_by_role("heading", level=1)).to_have_text(view)
        expect(page.get_by_role("main").get_by_text(name).locator("visible=true").first).to_be_visible()
        check()
    button(page, "Write a letter").click()
    check()


def test_a_page_on_another_port_can_neither_post_nor_acknowledge(page, door, office, cleanup):
    html = f"""<img src="{door.url}/api/fil"><iframe src="{door.url}/api/fil"></iframe>
        <iframe src="{door.url}/"></iframe>
        <form method=post enctype=text/plain action="{door.url}/api/poster">
        <input name='{{"a":"bo","corps":"x' value='"}}'></form><a href="{door.link()}">enter</a>"""

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{html}".encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Neighbour)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    cleanup(server.server_close)
    cleanup(server.shutdown)
    page.goto("about:blank")
    unread = post(office, "bo", "ada")
    other = page.context.browser.new_context(storage_state=page.context.storage_state())
    cleanup(other.close)
    neighbour = other.new_page()
    neighbour.goto(f"http://127.0.0.1:{server.server_port}/")
    neighbour.evaluate(f"fetch('{door.url}/api/fil', {{mode: 'no-cors', credentials: 'include'}}).catch(() => 0)")
    with neighbour.expect_response("**/api/poster") as posted:
        neighbour.evaluate("document.forms[0].submit()")
    assert (posted.value.status, history.last_seq(office), stage(office, unread)) == (403, 1, "waiting")

    other.clear_cookies()  # a link that is followed from another site, such as a web terminal, does sign in
    neighbour = other.new_page()
    neighbour.goto(f"http://terminal.test:{server.server_port}/")
    neighbour.get_by_role("link", name="enter").click()
    wait_until(lambda: neighbour.wait_for_timeout(50) or stage(office, unread) == "acked", "the page to show the mail")


def test_a_newcomer_gets_an_answer_from_the_demo(tab, expect, spawn):
    tab.goto(link_in(spawn("valxos-messenger", "up", "--demo")))
    expect(tab.get_by_text("The sessions are scripts")).to_be_visible()
    button(letter(tab, "throw-away"), "Reply").click()
    tab.get_by_label("Body").fill("good morning")
    button(tab, "Send").click()
    take_news_until(letter(tab, "I am only a script"))
    expect(letter(tab, "I am only a script")).to_contain_text("good morning")
    visit(tab, "All traffic")
    take_news_until(stamp(tab, "Approved", "Acked"))
