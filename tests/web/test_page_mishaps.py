"""The page when things get in the way: covered letters, rival drafts, a door that is slow or gone."""

import signal

import pytest

from tests.support import acts, wait_until
from tests.web.doors import link_in, post, stage
from tests.web.test_page import button, letter, stamp, take_news_until, visit
from valxos.office.mail import history
from valxos.store import letters
from valxos.web.routes import live

pytestmark = pytest.mark.real

PHONE = {"width": 390, "height": 741}
# Moves the list, so that the top of the first letter's text is `depth` pixels above the edge of `cover` or the window.
PLACE = """([cover, depth]) => {
    const edge = cover ? document.querySelector(cover).getBoundingClientRect().top : innerHeight;
    const top = document.querySelector(".letter .text").getBoundingClientRect().top;
    document.getElementById("threads").style.paddingTop = `${edge - depth - top}px`;
}"""
SLIP = "([text, kind]) => import('/js/dom.js').then(dom => dom.slip(text, kind))"


def field(page, name):
    return page.locator(f"#composer [name={name}]")


def write(page, to, body):
    button(page, "Write a letter").click()
    field(page, "to").fill(to)
    field(page, "body").fill(body)


def sent(office):
    return [(each.recipient, each.body) for each in letters.by_seqs(office.db, range(1, history.last_seq(office) + 1))]


def send_slowly(page):
    """Presses Send, and gives the request, which goes no further until it is told to."""
    held = []
    page.route("**/api/poster", lambda route: held.append(route), times=1)
    button(page, "Send").click()
    wait_until(lambda: page.wait_for_timeout(20) or held, "the request")
    return held[0]


@pytest.fixture
def stopped(door, tab, expect):
    """Signed in, with a clock that moves only when told to."""
    tab.clock.install(time=0)
    tab.clock.pause_at(3600)
    tab.goto(door.link())
    expect(tab.get_by_text("Your pigeonhole is empty")).to_be_visible()
    return tab


def stays_unread(page):
    page.evaluate("""() => {
        const real = fetch;
        window.asked = [];
        window.fetch = (path, options) => (asked.push(path), real(path, options));
        return new Promise(done => new IntersectionObserver(done).observe(document.body));
    }""")
    page.clock.run_for(3000)
    return "/api/fil" not in page.evaluate("asked")


def gets_read(page, office, unread):
    wait_until(lambda: page.clock.run_for(500) or stage(office, unread) == "acked", "the letter to be acknowledged")


@pytest.mark.parametrize("cover", ["composer", "keys", "slip"])
def test_a_covered_letter_is_acknowledged_once_the_cover_goes(stopped, expect, office, cover):
    page = stopped
    page.set_viewport_size({"width": 800, "height": 600})
    unread = post(office, "bo", "ada", "under cover")
    expect(letter(page, "under cover")).to_be_visible()
    if cover == "slip":
        page.evaluate(SLIP, ["words " * 60, "warning"])
        page.evaluate(PLACE, [".slip.warning", -10])
    else:
        page.keyboard.press("c" if cover == "composer" else "?")
    assert stays_unread(page)
    if cover == "slip":
        button(page.locator(".slip.warning"), "Dismiss").click()
    else:
        page.keyboard.press("Escape")
    gets_read(page, office, unread)


@pytest.mark.parametrize(
    ("size", "cover", "depth", "body"),
    [
        (PHONE, "#views", 0, "under the tab bar"),
        ({"width": 1280, "height": 628}, None, 1, "one pixel"),
        ({"width": 1280, "height": 628}, None, 16, "the tops of its letters"),
        ({"width": 1280, "height": 628}, None, 36, "```\nonly the caption\n```"),
        ({"width": 1280, "height": 628}, None, 36, "Hi,\n\nonly the greeting shows"),
    ],
)
def test_a_letter_at_the_edge_is_acknowledged_once_it_is_scrolled_to(stopped, expect, office, size, cover, depth, body):
    page = stopped
    page.set_viewport_size(size)
    unread = post(office, "bo", "ada", body)
    expect(page.get_by_role("article")).to_be_visible()
    page.evaluate(PLACE, [cover, depth])
    assert stays_unread(page)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    gets_read(page, office, unread)


def test_a_letter_of_any_shape_can_be_read_on_a_phone(page, expect, office):
    page.set_viewport_size({"width": 320, "height": 600})
    prose = (".", "x\n" * 900, ("x" + "\n" * 50) * 50, "שלום `a` עולם")
    for body in (*prose, "```\n" + "wide " * 900, "```\n" + "y\n" * 900, "```"):
        unread = post(office, "bo", "ada", body, subject=f"n{history.last_seq(office)}")
        take_news_until(page.locator(".thread", has_text=unread.subject))
        page.locator(".thread", has_text=unread.subject).locator(".text").evaluate("text => text.scrollIntoView()")
        expect(page.locator(".thread", has_text=unread.subject).get_by_role("img", name="Acked, step")).to_be_visible()


def test_a_letter_beside_the_composer_is_read(page, expect, office):
    button(page, "Write a letter").click()
    post(office, "bo", "ada", "in plain view\n" * 20)
    expect(stamp(page, "in plain view", "Acked")).to_be_visible()


@pytest.mark.parametrize("ending", ["Send", "Discard"])
def test_each_tab_keeps_its_own_draft(page, door, expect, office, ending):
    write(page, "bo", "from the first tab")
    other = page.context.new_page()
    other.goto(door.url)
    write(other, "cy", "from the second tab")
    page.reload()
    expect(field(page, "body")).to_have_value("from the first tab")
    button(page, ending).click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    button(page, "Write a letter").click()
    expect(field(page, "body")).to_have_value("from the second tab")
    other.reload()
    expect(field(other, "body")).to_have_value("from the second tab")
    for each in (other, page):  # the same draft, sent from both
        button(each, "Send").click()
        expect(each.get_by_text("Posted to cy")).to_be_visible()
    assert sent(office) == [("bo", "from the first tab")] * (ending == "Send") + [("cy", "from the second tab")]


@pytest.mark.parametrize(("outcome", "news"), [("continue_", "Posted to bo"), ("abort", "letter to bo may not have")])
def test_a_late_answer_leaves_the_next_draft_alone(page, expect, outcome, news):
    write(page, "bo", "first")
    request = send_slowly(page)
    button(page, "Discard").click()
    write(page, "cy", "second")
    getattr(request, outcome)()
    expect(page.locator(".slips")).to_contain_text(news)
    page.keyboard.press("Escape")
    button(page, "Write a letter").click()
    expect(field(page, "body")).to_have_value("second")


@pytest.mark.parametrize(
    ("name", "value"), [("to", "cy"), ("subject", "new"), ("body", "new"), ("priority", "high"), ("type", "task")]
)
def test_an_edit_made_while_sending_is_kept(page, expect, office, name, value):
    write(page, "bo", "first")
    request = send_slowly(page)
    (field(page, name).select_option if name in ("priority", "type") else field(page, name).fill)(value)
    request.continue_()
    expect(page.get_by_text("Your changes have not")).to_be_visible()
    page.reload()
    expect(field(page, name)).to_have_value(value)
    button(page, "Send").click()
    expect(page.get_by_text("Posted to")).to_be_visible()
    assert history.last_seq(office) == 2


def test_send_is_busy_until_the_door_answers(page, expect):
    write(page, "bo", "first")
    request = send_slowly(page)
    expect(button(page, "Sending…")).to_be_disabled()
    request.abort()
    expect(button(page, "Send")).to_be_enabled()


def test_writing_to_a_name_leaves_a_draft_for_another_alone(page, expect, office):
    for name in ("api", "scout"):
        acts.announce(office, name)
    write(page, "scout", "for scout")
    page.keyboard.press("Escape")
    button(page, "Write to api").click()
    expect(field(page, "to")).to_have_value("api")
    expect(field(page, "body")).to_have_value("")
    field(page, "body").fill("for api")
    page.keyboard.press("Escape")
    button(page, "Write to scout").click()
    expect(field(page, "body")).to_have_value("for scout")
    button(page, "Send").click()
    expect(page.get_by_text("Posted to scout")).to_be_visible()
    button(page, "Write a letter").click()
    button(page, "Send").click()
    expect(page.get_by_text("Posted to api")).to_be_visible()
    assert sent(office) == [("scout", "for scout"), ("api", "for api")]


@pytest.mark.parametrize("typed", [None, "another"])
def test_a_reply_has_the_true_subject_unless_one_is_typed(page, expect, office, typed):
    question = post(office, "bo", "ada", "look", subject="a\u202eb")
    button(page, "Reply").click()
    field(page, "body").fill("seen")
    if typed:
        field(page, "subject").fill(typed)
    page.reload()
    button(page, "Send").click()
    expect(page.get_by_text("Posted to bo")).to_be_visible()
    assert letters.by_seqs(office.db, [question.seq + 1])[0].subject == (typed or question.subject)


def test_remedies_offer_only_what_the_office_takes(page, expect, office):
    offers = {  # suggestions, then what Forward and Resend are filled with
        "one": (["box/bob"], "", "box/bob"),
        "two": (["table:backend", "a,b"], "", "two"),
        "three": (["table:backend", "session:7c1e09aa", "api#7c1e09aa", "a.p-i_2"], "a.p-i_2", "session:7c1e09aa"),
    }

    def suggest(route):
        desk = route.fetch().json()
        for concern in desk["concerns"]:
            concern["suggestions"] = offers[concern["name"]][0]
        desk["people"].append({**desk["people"][0], "lineage": "box/bob", "address": "box/bob"})
        route.fulfill(json=desk)

    for name in offers:
        post(office, "bo", name)
    visit(page, "Needs attention")
    page.route("**/api/live", lambda route: route.abort())
    page.route("**/api/desk", suggest)
    page.reload()
    for name, (_, forward, resend) in offers.items():
        concern = page.get_by_role("region", name=f"Mail for {name}")
        expect(concern.get_by_label("mail on to")).to_have_value(forward)
        expect(concern.get_by_label("Send again to")).to_have_value(resend)
        concern.get_by_label("mail on to").focus()
        button(concern, "Resend").click()
        expect(concern.locator("form", has_text="Forward").locator("option[value='box/bob']")).to_have_count(0)
        expect(concern.locator("li option[value='box/bob']")).to_have_count(1)
    page.unroute_all(behavior="ignoreErrors")


def test_a_frozen_door_is_noticed_and_so_is_its_return(tab, expect, spawn, office):
    def passes_until(shown):
        wait_until(lambda: tab.clock.fast_forward(10_000) or banner.is_visible() == shown, "the banner to change")

    process, banner = spawn("valxos-messenger", "up", env={"VALXOS_WEB_PORT": "0"}), tab.locator("#offline")
    tab.clock.install()
    with tab.expect_response("**/api/live"):
        tab.goto(link_in(process))
    expect(tab.get_by_text("Your pigeonhole is empty")).to_be_visible()
    process.send_signal(signal.SIGSTOP)
    try:
        passes_until(True)
    finally:
        process.send_signal(signal.SIGCONT)
    post(office, "bo", "cy", "thawed")
    visit(tab, "All traffic")
    expect(letter(tab, "thawed")).to_be_visible()
    expect(banner).to_be_hidden()


def test_a_quiet_door_is_not_taken_for_a_frozen_one(stopped, door, stream, monkeypatch):
    page = stopped
    monkeypatch.setattr(live, "KEEP_ALIVE_SECONDS", 0)
    page.add_init_script("""
        Object.assign(window, {streams: 0, beats: 0});
        window.EventSource = class extends EventSource {
            constructor(path) { super(path); streams++; this.addEventListener("message", () => beats++); }
        };
    """)
    page.reload()
    for _ in range(4):
        page.evaluate("beats = 0")
        wait_until(lambda: page.evaluate("beats"), "a sign of life")
        page.clock.run_for(20_000)
    assert page.evaluate("streams") == 1 and page.locator("#offline").is_hidden()
    assert ": still here\n" in stream(door, "/api/evenements").lines


def test_a_list_that_cannot_be_loaded_says_so(page, door, open_door, expect, office):
    failure = page.get_by_text("The letters could not be loaded")
    post(office, "bo", "ada", "needle", type="task")
    page.get_by_role("searchbox").fill("needle")
    expect(page.get_by_text("1 letter.")).to_be_visible()
    expect(stamp(page, "needle", "Delivered")).to_be_visible()
    door.close()
    expect(page.get_by_text("The door is not answering")).to_be_visible()
    expect(letter(page, "needle")).to_be_visible()
    for move in (lambda: page.get_by_role("searchbox").fill("straw"), lambda: visit(page, "All traffic")):
        with page.expect_event("requestfailed", lambda request: "/api/letters" in request.url):
            move()
        expect(failure).to_be_visible()
        expect(page.locator(".letter, .narrowed")).to_have_count(0)
    open_door(VALXOS_WEB_PORT=str(door.port))
    expect(letter(page, "needle")).to_be_visible()

    page.route("**/api/letters?scope=mine*", lambda route: route.abort())
    visit(page, "My mail")
    expect(failure).to_be_visible()
    page.unroute_all()
    button(page, "Try again").click()
    expect(letter(page, "needle")).to_be_visible()


def test_a_burst_of_mail_leaves_a_few_slips_and_spares_an_alarm(stopped, expect, office):
    page = stopped
    page.evaluate(SLIP, ["It broke.", "alarm"])
    for n in range(5):
        post(office, f"bo{n}", "ada")
        expect(page.get_by_text(f"A letter from bo{n}.")).to_be_visible()
    expect(page.locator(".slip p")).to_have_text(["It broke.", "A letter from bo3.", "A letter from bo4."])


def test_escape_leaves_the_search_and_keeps_its_words(page, expect, office):
    post(office, "bo", "ada", "needle")
    page.keyboard.type("/needle")
    expect(page.get_by_text("1 letter.")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(letter(page, "needle")).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("needle")
