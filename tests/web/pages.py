"""Finding things on the page."""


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
