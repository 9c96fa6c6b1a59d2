"""A letter written on the page, followed through a real Claude Code session."""

import re
import shutil

from tests.real import plugin
from tests.rigs import wait_until
from tests.web.pages import button, mate, visit


def test_a_letter_from_the_page_wakes_claude_code_and_its_stamp_fills_to_acked(rig):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    plugin.install(rig)
    door = rig.start("valxos-web", "--open", env={"VALXOS_WEB_OPERATEUR": "op"})
    session = plugin.terminal(rig, env={"VALXOS_SELF": "api"})
    session.on("IS-IT-GREEN", plugin.reply("ALL-GREEN"))
    link = wait_until(lambda: re.search(r"http://\S+/enter\S+", door.log.read_text()), "the page's link")[0]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        visit(page, "Team")
        expect(mate(page, "api")).to_contain_text("idle")
        button(mate(page, "api"), "Write to api").click()
        page.get_by_label("Body").fill("IS-IT-GREEN")
        button(page, "Send").click()
        expect(page.get_by_text("Posted to api")).to_be_visible()
        visit(page, "Mail")
        letter = page.get_by_role("article").filter(has=page.locator(".body", has_text="IS-IT-GREEN"))
        expect(letter.get_by_role("img", name="Acked, step")).to_be_visible()
        expect(page.locator(".body", has_text="ALL-GREEN")).to_be_visible()
        button(letter, "Timeline").click()
        expect(letter.get_by_role("list", name="Timeline")).to_contain_text(
            re.compile("posted by op.*shown to api#.*acknowledged by api#", re.S)
        )
    assert plugin.RING in session.wait_for("IS-IT-GREEN").text
