"""Reading and writing on the page, in real Chromium: steady lists, faithful bodies, threads, drafts and keys."""

import re

import pytest

from tests.support import acts
from tests.web.doors import card, post, stage
from tests.web.test_page import button, letter, stamp, visit
from tests.web.test_page_mishaps import field, write
from valxos.model.letter import Draft
from valxos.office.mail import history, notices
from valxos.store import letters

pytestmark = pytest.mark.real

PHONE = {"width": 320, "height": 640}
WALES = "\U0001f3f4" + "".join(chr(0xE0000 + ord(each)) for each in "gbwls\x7f")
DIFF = "diff --git a/run b/run\n--- a/run\n+++ b/run\n@@ -1,2 +1,2 @@\n # *when*\n-now=0\n+now=`date`"
REPORT = f"""## Report {WALES}
مرحبا بالعالم
English follows, with **weight**, [the docs](https://exаmple.test/a) and ![a chart](http://remote.test/x.png).

1. Run it:
   ```python
   def main(): return "ok"
   ```

| Suite | Passed |
|---|--:|
| web | 41 |
"""


def top(locator):
    return round(locator.evaluate("node => node.getBoundingClientRect().top"))


def stands_at(expect, locator, wanted):
    """Waits for it, as a place is restored after the letters are drawn."""
    expect(locator).to_be_visible()
    near = "([node, top]) => Math.abs(node.getBoundingClientRect().top - top) < 2"
    locator.page.wait_for_function(near, arg=[locator.element_handle(), wanted])


def asked(page):
    return page.get_by_role("alertdialog")


def newest(office):
    return letters.by_seqs(office.db, [history.last_seq(office)])[0]


def talk(office, numbers, **fields):
    return [post(office, *("bo", "cy")[:: 1 if n % 2 else -1], f"turn {n}.", **fields) for n in numbers]


def to_several(office, sender, names, body):
    return [each.letter for each in acts.post_draft(office, card(sender), Draft(to=names, body=body)).letters]


def test_a_letter_stays_where_it_is_read_through_news_back_and_reload(page, expect, office):
    talk(office, range(30))
    visit(page, "All traffic")
    read = letter(page, "turn 12.")
    read.evaluate("node => node.scrollIntoView()")
    place = top(read)
    talk(office, range(30, 33), thread=newest(office).thread)
    expect(button(page, "↑ 3 new letters")).to_be_in_viewport()
    talk(office, range(33, 80))  # enough to push it off the first page
    expect(page.locator("#news")).to_contain_text("At least")
    assert top(read) == place and page.get_by_role("article").count() == 30

    read.get_by_role("link", name="Thread").click()
    expect(page.get_by_role("article")).to_have_count(1)
    page.go_back()
    stands_at(expect, read, place)
    expect(read).to_be_focused()
    expect(letter(page, "turn 11.")).to_be_in_viewport()

    read = letter(page, "turn 60.")
    read.evaluate("node => node.scrollIntoView()")
    place = top(read)
    talk(office, [80])
    page.reload()
    stands_at(expect, read, place)
    talk(office, [81])
    expect(button(page, "↑ 1 new letter")).to_be_visible()
    page.keyboard.press("n")
    expect(letter(page, "turn 81.")).to_be_focused()
    expect(page.locator("#news")).to_be_hidden()


def test_a_thread_reads_from_its_start_and_grows_below_its_reader_on_a_phone(page, door, expect, office):
    page.set_viewport_size(PHONE)
    talk(office, range(45), thread="long", subject="The schema")
    page.goto(f"{door.url}/#/all?thread=long")
    expect(page.get_by_role("article")).to_have_text([re.compile(rf"turn {n}\.") for n in range(45)])
    read = letter(page, "turn 20.")
    read.evaluate("node => node.scrollIntoView()")
    place = top(read)
    talk(office, [45, 46], thread="long")
    expect(button(page, "↓ 2 new letters")).to_be_in_viewport()
    button(read, "Comment").click()
    expect(read).to_be_hidden()
    page.keyboard.press("Escape")
    assert top(read) == place
    button(page, "↓ 2 new letters").click()
    expect(letter(page, "turn 45.")).to_be_in_viewport()
    page.keyboard.press("k")
    place = top(letter(page, "turn 44."))
    page.reload()
    stands_at(expect, letter(page, "turn 44."), place)


def test_a_very_long_thread_is_entered_at_a_letter_and_read_on_from_its_start(page, door, expect, office):
    said = talk(office, range(130), thread="long")
    page.goto(f"{door.url}/#/conversations?thread=long&at={said[120].id}")
    expect(letter(page, "turn 120.")).to_be_focused()
    page.get_by_role("link", name="Read from the start: 70 earlier letters").click()
    expect(letter(page, "turn 0.")).to_be_in_viewport()
    talk(office, [130], thread="long")
    button(page, "Read on: 31 more letters").click()
    expect(letter(page, "turn 100.")).to_be_focused()
    expect(page.get_by_role("article")).to_have_count(131)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_conversations_by_keyboard_mark_crossed_and_replaced_letters(page, expect, office, theme):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(PHONE)
    page.keyboard.press("6")
    expect(page.get_by_text("No conversation yet")).to_be_visible()
    post(office, "cy", "di", "Call it user_id.", thread="naming", subject="A name")
    second = post(office, "di", "cy", "Call it uid.", thread="naming")
    expect(page.get_by_role("article")).to_contain_text(re.compile("A name.*cy, di.*2 letters.*di: Call it uid"))
    page.keyboard.type("jo")
    expect(letter(page, "Call it uid.")).to_contain_text("Crossed")
    expect(letter(page, "Call it user_id.")).not_to_contain_text("Crossed")
    acts.post_draft(office, card("di"), Draft(body="So be it.", replaces=second.id))
    expect(letter(page, "Call it uid.")).to_contain_text("Replaced by a later letter")
    letter(page, "So be it.").get_by_role("link", name="an earlier letter").press("Enter")
    expect(letter(page, "Call it uid.")).to_be_focused()
    own = post(office, "cy", "ada", "Agreed?", thread="naming")
    letter(page, "Agreed?").scroll_into_view_if_needed()
    page.keyboard.press("End")
    expect(stamp(page, "Agreed?", "Acked")).to_be_visible()
    assert stage(office, own) == "acked"
    paper = page.locator(".sheet.thread").evaluate("node => getComputedStyle(node).backgroundColor")
    assert paper == {"light": "rgb(255, 253, 248)", "dark": "rgb(26, 33, 48)"}[theme]


def test_the_list_of_conversations_keeps_its_order_until_asked(page, expect, office):
    first, *_ = talk(office, range(20))
    visit(page, "Conversations")
    rows = page.get_by_role("article")
    expect(rows).to_have_count(20)
    post(office, "bo", "cy", "back to this", thread=first.thread)
    talk(office, [20])
    expect(button(page, "↑ News in 2 conversations")).to_be_visible()
    expect(rows.nth(19)).to_contain_text("back to this")
    page.keyboard.press("n")
    expect(rows.nth(1)).to_contain_text("back to this")


def test_a_diff_keeps_every_character_and_a_letter_has_a_raw_view_and_a_copy(page, expect, office):
    body = f"**Look:**\r\n{DIFF}\n"
    post(office, "bo", "ada", body)
    expect(page.locator(".added")).to_have_text("+now=`date`")
    assert page.locator(".code pre").text_content() == f"{DIFF}\n"
    button(page, "Raw").click()
    assert page.locator(".code pre").text_content() == body.replace("\r", "")
    expect(button(page, "Raw")).to_be_focused()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == body


def test_markdown_is_drawn_and_nothing_is_loaded_for_it(page, door, expect, office):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    post(office, "bo", "ada", REPORT)
    expect(page.locator(".body li .code .is-keyword")).to_have_text(["def", "return"])
    expect(page.get_by_role("cell")).to_have_text(["web", "41"])
    expect(page.locator(".body .heading")).to_have_text(f"Report {WALES}")
    expect(page.locator(".goes")).to_have_text(["(https://xn--exmple-4nf.test/a)", "(http://remote.test/x.png)"])
    starts = """paragraph => [0, paragraph.firstChild.data.indexOf("English")].map((at) => {
        const range = new Range();
        range.setStart(paragraph.firstChild, at);
        range.setEnd(paragraph.firstChild, at + 1);
        return (range.getBoundingClientRect().left - paragraph.getBoundingClientRect().left) / paragraph.clientWidth;
    })"""
    arabic, english = page.locator(".body p", has_text="English").evaluate(starts)
    assert arabic > 0.9 and english < 0.1
    assert page.locator(".body img").count() == 0 and all(url.startswith(door.url) for url in requests)


@pytest.mark.parametrize("line", ["2026-01-05 10:00:00 INFO the worker took job {}\n", "step {}\n"])
def test_a_huge_log_is_bounded_and_folds(page, expect, office, line):
    post(office, "bo", "ada", "".join(map(line.format, range(200_000 // len(line)))) + "the end")
    log = page.get_by_role("article")
    expect(button(page, "Read the whole letter")).to_be_visible()
    assert log.bounding_box()["height"] < 800
    button(page, "Read the whole letter").click()
    expect(log).to_contain_text("the end")
    assert log.bounding_box()["height"] < 1000
    button(page, "Fold").click()
    expect(log).not_to_contain_text("the end")


def test_a_search_marks_its_hit_and_leads_to_the_thread(page, expect, office):
    first = post(office, "gone", "cy", "straw " * 1200 + "two Néedles here", subject="Hay")
    post(office, "cy", "gone", "an answer", reply_to=first.id)
    talk(office, range(3))
    page.keyboard.press("6")
    expect(page.get_by_role("heading", level=1)).to_have_text("Conversations")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    for query, found in ((first.id[:12], 1), ("gone", 2), ("needle", 1)):
        page.get_by_role("searchbox").fill(query)
        expect(page.get_by_role("article")).to_have_count(found)
    expect(page.locator("mark")).to_have_text("Néedles")
    expect(page.locator("mark")).to_be_in_viewport()
    page.get_by_role("link", name="Thread", exact=True).click()
    expect(letter(page, "an answer")).to_be_visible()

    post(office, "bo", "ada", "for you", type="task")
    post(office, "ada", "bo", "from you")
    visit(page, "My mail")
    page.get_by_label("Filter by stage").select_option("Unread")
    expect(page.get_by_role("article")).to_have_text([re.compile("for you")])


def test_a_discard_is_undone_and_a_closed_reply_is_among_the_drafts(page, expect, office):
    post(office, "bo", "ada", "ship it?")
    button(page, "Reply").click()
    page.keyboard.type("not yet")
    page.keyboard.press("Escape")
    write(page, "cy", "second thoughts")
    button(page, "Discard").click()
    expect(button(page, "Drafts (1)")).to_be_visible()
    page.keyboard.press("u")
    expect(field(page, "body")).to_have_value("second thoughts")
    page.keyboard.press("Escape")
    page.reload()
    button(page, "Drafts (2)").press("d")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(field(page, "body")).to_have_value("not yet")
    page.keyboard.press("Control+Enter")
    expect(button(page, "Drafts (1)")).to_be_visible()
    assert newest(office).reply_to


def test_a_word_to_an_asker_is_a_comment_unless_it_is_meant_as_the_answer(page, expect, office):
    acts.announce(office, "cy")
    question = post(office, "bo", "cy", "which port?", subject="Port", wait_seconds=600)
    with office.write() as writing:
        notices.notify(writing, question, "overdue", "it is overdue.")
    visit(page, "All traffic")
    expect(letter(page, "still waits").get_by_role("button")).to_have_text(["Timeline", "Raw", "Copy"])
    for body, reason in (("be patient", "timeout"), ("8080", "answered")):
        button(letter(page, "which port?"), "Comment").click()
        field(page, "body").fill(body)
        page.get_by_label("Send as the answer").set_checked(reason == "answered")
        button(page, "Send").click()
        expect(page.locator(".thread", has_text="which port?").get_by_text(body, exact=True)).to_be_visible()
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert (acts.look(office, "bo", [question]).reason, newest(office).subject) == (reason, "Port")


def test_a_letter_to_five_is_one_letter_with_five_stamps_and_a_reply_to_all(page, expect, office):
    copies = to_several(office, "bo", ("cy", "di", "ada", "ed", "flo"), "freeze at five")
    stamps = letter(page, "freeze at five").locator(".stamp")
    expect(stamps).to_have_text(["cyWaiting", "diWaiting", "adaAcked", "edWaiting", "floWaiting"])
    page.keyboard.type("jaagreed")
    page.keyboard.press("Control+Enter")
    expect(letter(page, "agreed").locator(".stamp b")).to_have_text(["bo", "cy", "di", "ed", "flo"])
    assert (newest(office).reply_to, newest(office).thread) == (copies[2].id, copies[0].thread)
    button(letter(page, "agreed"), "Withdraw").click()
    expect(asked(page)).to_contain_text("Withdraw “agreed”, to bo, cy, di, ed, flo?")
    button(asked(page), "Withdraw").click()
    expect(letter(page, "agreed").locator(".stamp small")).to_have_text(["withdrawn"] * 5)


def test_a_double_click_or_an_arrival_never_acts_on_another_letter(page, expect, office):
    page.set_viewport_size({"width": 1400, "height": 600})
    own = [post(office, "ada", "bo", f"order {n}") for n in range(2)]
    owed = [post(office, "bo", "ada", f"decide {n}", type="task") for n in range(3)]
    page.reload()
    expect(stamp(page, "decide 2", "Delivered")).to_be_visible()  # or that redraw could come in mid-click
    aimed = button(letter(page, "decide 2"), "Acknowledge")
    aimed.hover()
    place = top(aimed)
    late = post(office, "bo", "ada", "decide late", type="task")
    expect(button(page, "↑ 1 new letter")).to_be_visible()
    assert top(aimed) == place
    aimed.dblclick()
    if not asked(page).count():  # the page ignores a click on a button that has just been drawn
        aimed.dblclick()
    expect(asked(page)).to_contain_text("Acknowledge “decide 2” from bo?")
    button(asked(page), "Acknowledge").dblclick()
    expect(stamp(page, "decide 2", "Acked")).to_be_visible()
    assert [stage(office, each) == "acked" for each in (*owed, late)] == [False, False, True, False]

    for answer in (["Escape"], ["Tab", "Enter"]):
        button(letter(page, "order 1"), "Withdraw").press("Enter")
        expect(asked(page)).to_contain_text("Withdraw “order 1”, to bo?")
        assert not letters.is_withdrawn(office.db, own[1].id)
        for key in answer:
            page.keyboard.press(key)
        expect(page.locator(".asking")).to_have_count(0)
    expect(letter(page, "order 1")).to_contain_text("withdrawn")
    expect(letter(page, "order 1")).to_be_focused()
    assert not letters.is_withdrawn(office.db, own[0].id)

    button(page, "Acknowledge all 2").click()
    button(asked(page), "Acknowledge").click()
    expect(page.get_by_role("img", name="Acked, step")).to_have_count(3)
    assert stage(office, late) != "acked"


def test_keys_land_on_the_top_of_tall_letters_and_older_keeps_the_focus_in_the_list(page, expect, office):
    talk(office, range(40))
    for n in range(3):
        post(office, "bo", "cy", f"tall {n}\n" * 200)
    page.set_viewport_size(PHONE)
    page.keyboard.press("2")
    expect(page.get_by_role("article")).to_have_count(40)
    for key, n in zip("jjjk", (2, 1, 0, 1), strict=True):
        page.keyboard.press(key)
        expect(letter(page, f"tall {n}")).to_be_focused()
        assert 0 <= top(letter(page, f"tall {n}")) < 80
    page.get_by_role("link", name="Older").press("Enter")
    expect(page.get_by_role("article")).to_have_count(3)
    expect(page.get_by_role("main")).to_be_focused()


@pytest.mark.parametrize("text_size", [16, 32])
def test_nothing_scrolls_sideways_or_is_tiny_at_320_pixels(page, door, expect, office, text_size):
    page.context.new_cdp_session(page).send("Page.setFontSizes", {"fontSizes": {"standard": text_size}})
    page.set_viewport_size(PHONE)
    first, *_ = to_several(office, "n" * 64, ("ada", "m" * 64), REPORT)
    post(office, "bo", "ada", DIFF, subject="s" * 200, type="task", priority="critical", thread=first.thread)

    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url

    for place, shown in (("mine", 2), ("conversations", 1), (f"conversations?thread={first.thread}", 2)):
        page.goto(f"{door.url}/#/{place}")
        expect(page.get_by_role("article")).to_have_count(shown)
        check()
    sizes = page.locator(".stamp :is(b, small)").evaluate_all("all => all.map(one => getComputedStyle(one).fontSize)")
    assert min(float(size.removesuffix("px")) for size in sizes) >= 11 * text_size / 16
    page.keyboard.press("c")
    check()
    assert page.locator("#composer").evaluate("form => form.scrollWidth <= form.clientWidth")
