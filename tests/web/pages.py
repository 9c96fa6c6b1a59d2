"""Finding things on the page, and faults of access."""

from tests.rigs.install import AXE

AUDIT = """async () => {
    await Promise.all(document.getAnimations().map(each => each.finished.catch(() => {})));
    const {violations} = await axe.run({resultTypes: ["violations"]});
    return violations.filter(each => ["serious", "critical"].includes(each.impact))
        .flatMap(each => each.nodes.map(node => `${each.id}: ${node.target}: ${node.failureSummary}`));
}"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def visit(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()


def asked(page):
    return page.get_by_role("alertdialog")


def agree(page, verb):
    button(asked(page), verb).click()


def mate(page, name):
    return page.locator(".mate").filter(has=page.get_by_role("heading", name=name, exact=True))


def access_faults(page):
    """What axe-core calls serious or critical."""
    assert AXE.exists(), "`tests/run --all` installs axe-core"
    if page.evaluate("!window.axe"):
        page.evaluate(AXE.read_text())
    return page.evaluate(AUDIT)
