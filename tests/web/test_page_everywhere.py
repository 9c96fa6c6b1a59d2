"""Every view of the demo under axe-core, wide and narrow, light and dark; and the main flows in Firefox."""

import pytest

from tests.web.doors import link_in
from tests.web.firefox import Firefox
from tests.web.pages import access_faults, visit

pytestmark = pytest.mark.real

CONTROL, ENTER = "\ue009", "\ue007"  # WebDriver's names for them
# Each view, and something that shows once it is drawn.
VIEWS = {
    "mine": "article",
    "all": "article pre",
    "conversations": "#conversations h2 a",
    "people": ".mate.needy",
    "tasks": ".card.stuck",
    "attention": "[aria-label^=Session]",
}


def test_no_view_has_a_serious_fault_of_access_or_scrolls_sideways(chromium, spawn, cleanup):
    tab = chromium.new_page(bypass_csp=True, reduced_motion="reduce")  # axe adds styles of its own
    cleanup(tab.close)
    tab.set_default_timeout(60_000)
    faults, seen = [], []

    def audit(place):
        for width, theme in ((1400, "light"), (320, "dark")) if len(seen) % 2 else ((1400, "dark"), (320, "light")):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(color_scheme=theme)
            faults.extend(f"{place}, {width}, {theme}: {each}" for each in access_faults(tab))
            if tab.evaluate("document.documentElement.scrollWidth") > width:
                faults.append(f"{place} scrolls sideways at {width}")
        tab.set_viewport_size({"width": 1400, "height": 800})
        seen.append(place)

    tab.goto(link_in(spawn("valxos-messenger", "up", "--demo")))
    tab.locator("article").first.wait_for()
    for view, sign in VIEWS.items():
        tab.evaluate("view => location.hash = `#/${view}`", view)
        tab.locator(f"[data-view={view}] {sign}").first.wait_for()
        audit(view)
    for view, role, name, sign in (
        ("Tasks", "link", "Rotate the bank's API key", "dialog.story[open]"),
        ("Tasks", "button", "Add a task", "dialog.asking"),
        ("Needs attention", "button", "Forward", "dialog.asking"),
        ("Conversations", "link", "Review: retry", "#conversations article"),
        ("Team", "button", "Write a letter", "#composer"),
    ):
        visit(tab, view)
        tab.get_by_role(role, name=name).first.click()
        tab.locator(sign).first.wait_for()
        audit(name)
        tab.keyboard.press("Escape")
    assert faults == []


def test_the_main_flows_work_in_firefox(spawn, cleanup, tmp_path):
    def visit(view, sign):
        firefox.press(f"//nav[@id='views']/a[contains(., '{view}')]", until=sign)

    def agree(until):
        firefox.press("//dialog[@role='alertdialog']//button[.!='Cancel']", until)

    firefox, asking = Firefox(tmp_path, cleanup), "//dialog[@role='alertdialog']"
    firefox.call("Navigate", url=link_in(spawn("valxos-messenger", "up", "--demo")))
    firefox.see("//article[contains(., 'throw-away')]//*[starts-with(@aria-label, 'Acked')]")

    visit("Team", "//*[@data-view='people']//li[contains(., 'demo-tester')][contains(., 'blocked at a permission')]")
    firefox.press("//main//button[@aria-label='Write to demo-lead']", until="//form[@id='composer'][not(@hidden)]")
    firefox.type("//input[@id='subject']", "Greetings")
    firefox.type("//form[@id='composer']//textarea", f"good morning{CONTROL}{ENTER}")
    thread = "//*[@id='conversations']//a[.='Greetings']"
    visit("Conversations", thread)
    firefox.press(thread, until="//*[@id='conversations']//article")
    firefox.see("//*[@id='conversations']//article[contains(., 'I am only a script')]")

    visit("Tasks", "//*[@data-view='tasks']//li[contains(., 'Tag release')]")
    firefox.press("//button[.='Add a task']", until="//dialog[@aria-label='New task']")
    firefox.type("//dialog//textarea", "Sweep the floor")
    firefox.type("//dialog//input[@name='to']", f"any:nobody{ENTER}")
    firefox.see("//section[@aria-label='To do'][contains(., 'Sweep the floor')]")
    stuck = "//*[@id='attention']/section[contains(., 'Sweep the floor')]"
    visit("Needs attention", stuck)
    firefox.press(f"{stuck}//button[.='Cancel task']", until=asking)
    agree(until=f"/html[not({stuck})]")
    firefox.press("//main//button[.='Forward']", until=asking)
    agree(until="/html[not(//section[@aria-label='Mail for demo-reveiwer'])]")
