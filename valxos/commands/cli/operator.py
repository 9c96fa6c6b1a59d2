"""What a person in a plain shell is told beside a command's own result."""

import os

from .console import Console


def mention_mail(console: Console) -> None:
    """Only in text on a terminal, so that no script sees it."""
    if not (console.as_text and os.isatty(1)):
        return
    from ...client import person  # which a script need not wait for
    from ...views.terminal import people

    if waiting := person.operators_mail(console.clerk):
        console.say(people.operators_mail(*waiting, console.style))
