"""The doctor probes rather than trusts, and changes nothing. A new check is one more row of `CHECKS`."""

from collections.abc import Callable, Iterable

from ...host import failures
from ...model.errors import OfficeFailure
from ..findings import FAILED, UNKNOWN, Finding
from . import daemons, links, mail, notifier, postmaster, premises, probes, settings, wiring
from .visit import NoOffice, Visit

CHECKS: dict[str, Callable[[Visit], Iterable[Finding]]] = {
    "office": premises.office,
    "schema": premises.schema,
    "integrity": premises.integrity,
    "permissions": premises.permissions,
    "disk": premises.disk,
    "write lock": premises.write_lock,
    "settings": settings.check,
    "old mail": premises.old_mail,
    "commands": wiring.commands,
    "harnesses": wiring.harnesses,
    "guichet": probes.guichet,
    "hook": probes.hook,
    "failures": probes.recent_failures,
    "facteur": daemons.facteur,
    "web": daemons.web,
    "postmaster": postmaster.postmaster,
    "link": links.link,
    "services": daemons.services,
    "notifier": notifier.check,
    "sessions": mail.sessions,
    "mail": mail.stuck,
}
SLOW = ("integrity", "guichet", "hook", "link")


def examine(visit: Visit, names: Iterable[str] = CHECKS) -> list[Finding]:
    return [check for name in names for check in _run(visit, name)]


def is_healthy(checks: Iterable[Finding]) -> bool:
    return not any(check.status == FAILED for check in checks)


def _run(visit: Visit, name: str) -> list[Finding]:
    """One check that cannot be made must not hide the others."""
    found: list[Finding] = []
    try:
        for finding in CHECKS[name](visit):
            found.append(finding)
    except NoOffice:
        found.append(Finding(UNKNOWN, "not checked, as the office cannot be read"))
    except OfficeFailure as failure:
        found.append(Finding.of(failure))
    except Exception as error:
        found.append(Finding(UNKNOWN, f"not checked: {failures.describe(error)}"))
    return [each._replace(name=each.name or name) for each in found]


__all__ = ["CHECKS", "SLOW", "Visit", "examine", "is_healthy"]
