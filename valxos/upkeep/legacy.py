"""Whether the office holds a `broker.db` of the Node program, whose mail is to be adopted."""

from __future__ import annotations

from ..office import Office


def catch_up(office: Office, *, briefly: bool = False) -> None:
    """Every door calls this before it reads. With `briefly`, as in a hook, no long import is begun."""
