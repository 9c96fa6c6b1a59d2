"""The check of the settings: each is usable, and no line of a file goes unheeded."""

import os
from collections.abc import Iterator

from ...harnesses import ALL, DIRECT
from ...host import doorsettings
from ...host.settings import OFFICE_FILE, WEB_FILE, Settings, wake_setting
from ...model.address import is_name
from ...model.errors import Problem
from ...model.wake import POLICIES
from ..findings import FAILED, OK, WARNING, Finding
from .visit import Visit


def check(visit: Visit) -> Iterator[Finding]:
    settings = visit.settings
    try:
        faults = list(_faults(settings))
    except Problem as problem:
        faults = [Finding.of(problem)]
    yield from faults or [Finding(OK, f"wake policy {_policies(settings)}, operator {settings.operator or 'not set'}")]


def _policies(settings: Settings) -> str:
    own = {each.title: settings.wake_of(each.name) for each in ALL}
    return settings.wake + "".join(f" ({title}: {its})" for title, its in own.items() if its != settings.wake)


def _faults(settings: Settings) -> Iterator[Finding]:
    _ = settings.own_name  # it raises if that is no name
    wake, operator = settings.get("WAKE"), settings.operator
    for ignored in (*settings.ignored, *doorsettings.read(settings).warnings):
        warning = Finding.of(ignored)
        yield Finding(WARNING, warning.detail, warning.remedy or "correct it")
    if wake and wake.lower() not in POLICIES:
        place = "your environment" if settings.from_environment("WAKE") else settings.paths.file(OFFICE_FILE)
        remedy = f"set it to auto, always or never in {place}"
        yield Finding(FAILED, f"VALXOS_WAKE={wake} is no policy, so it counts as never", remedy)
    for name in (each.name for each in ALL):
        if (wake := settings.filed_wake(name)) and wake.lower() not in POLICIES:
            detail = f"VALXOS_{wake_setting(name)}={wake} is no policy, so it counts as never"
            yield Finding(FAILED, detail, f"run `valxos-messenger install --wake {name}=POLICY`")
    if operator and not is_name(operator):
        remedy = "run `valxos-messenger install --operator NAME`"
        if settings.from_environment("WEB_OPERATOR"):  # it would outrank what that stores
            remedy = f"unset it in your environment, then {remedy}"
        yield Finding(FAILED, f"{settings.variable('WEB_OPERATOR')}={operator} is no name", remedy)
    for file, example in ((OFFICE_FILE, "VALXOS_WAKE=never"), (WEB_FILE, "VALXOS_WEB_PORT=8790")):
        of_harnesses = [wake_setting(each.name) for each in ALL if file == OFFICE_FILE]
        for number in settings.idle_lines(file, of_harnesses):  # by number, as a line may hold the token
            detail = f"line {number} of {settings.paths.file(file)} sets nothing"
            yield Finding(WARNING, detail, f"write it like {example}, with a setting that this file takes")
    for house in DIRECT.houses(settings) if settings.get("HOUSES") else ():
        if not os.path.isdir(house):
            detail = f"{settings.variable('HOUSES')} names {house}, which is no folder"
            yield Finding(WARNING, detail, "write it in full, or with ~")
    for french, english in settings.outranked():
        yield Finding(WARNING, f"{french} is ignored, because {english} is set too", "remove one of them")
