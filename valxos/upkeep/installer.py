"""Installing and uninstalling: work out every change, then make those that nothing blocks.

Each change stands alone and is noted in the ledger, so either can be run again after any failure.
"""

import os
import shutil
import time
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path

from ..host import envfile, paths, singleton
from ..host.settings import OFFICE_FILE, WEB_FILE, Settings, wake_setting
from ..model.address import POST_OFFICE, is_name, to_name
from ..model.errors import OfficeFailure, Problem, Refusal
from ..model.record import Record
from ..office import Office
from ..store import peers
from ..store.inspection import Inspection
from . import changes, launchers, legacy, programs
from .changes import Change
from .ledger import ASIDE, FOLDERS, LINKS, Ledger
from .services import LAUNCHD, MANAGERS, SERVICES, Manager, Service
from .services.base import wanted
from .wirings.base import Wiring

LOCK, LOCK_SECONDS = "install", 60.0
START_SECONDS = 5.0


class Request(Record):
    wirings: Sequence[Wiring]
    force: bool = False
    operator: str | None = None
    wake: str | None = None
    wake_for: str | None = None  # the one harness that `wake` is for; an empty `wake` then ends its exception
    notify: str | None = None  # empty turns notifications off
    write: Sequence[Manager] = ()  # whose service files to write
    control: Sequence[Manager] = ()  # under which to start the services, or to stop them
    only_wirings: bool = False


def install(settings: Settings, request: Request, *, dry: bool) -> list[Change]:
    _refuse_sudo(settings)
    launchers.refuse_a_cache()
    settings.check_guard()
    if dry:
        return _plan_install(settings, request)
    with singleton.sole(settings.paths, LOCK, LOCK_SECONDS):
        return carry_out(settings, _plan_install(settings, request))


def uninstall(settings: Settings, request: Request, *, dry: bool) -> list[Change]:
    _refuse_sudo(settings)
    if dry:
        return _plan_uninstall(settings, request)
    has_office = os.access(settings.paths.file("run"), os.W_OK)  # the lock must not create one
    with singleton.sole(settings.paths, LOCK, LOCK_SECONDS) if has_office else nullcontext():
        done = carry_out(settings, _plan_uninstall(settings, request))
        _sweep(Ledger(settings))
    return done


def _refuse_sudo(settings: Settings) -> None:
    home = paths.home(settings.env)
    if os.geteuid() == 0 and os.path.isdir(home) and os.stat(home).st_uid != 0:
        raise Refusal(
            "not-your-home",
            f"this runs as root in another user's home ({home}), who could not read the files that it writes: "
            "run it as that user, without sudo",
        )


def _plan_install(settings: Settings, request: Request) -> list[Change]:
    plan = [_office(settings), _setting(settings, "operator", WEB_FILE, "WEB_OPERATOR", operator(settings, request))]
    if request.wake is not None:
        plan.append(_setting(settings, "wake policy", OFFICE_FILE, wake_setting(request.wake_for), request.wake))
    if request.notify is not None:
        plan.append(_setting(settings, "notifier", OFFICE_FILE, "NOTIFY", request.notify))
    plan += launchers.install(settings, force=request.force)
    plan += [change for wiring in request.wirings for change in wiring.install(settings, force=request.force)]
    return plan + [change for manager in request.write for change in _services(settings, manager, request)]


def _plan_uninstall(settings: Settings, request: Request) -> list[Change]:
    plan = []
    for manager in request.control:
        plan += [manager.stop(settings, each) for each in SERVICES if _may_stop(settings, manager, each)]
        plan += manager.clear_the_way(settings, force=True)
    plan += [change for wiring in request.wirings for change in wiring.uninstall(settings)]
    if not request.only_wirings:
        plan += [c for manager in MANAGERS.values() for each in SERVICES for c in manager.remove(settings, each)]
        plan += launchers.uninstall(settings)
    return [change for change in plan if change.status != changes.UNCHANGED]


def carry_out(settings: Settings, plan: Sequence[Change]) -> list[Change]:
    """The plan as it turned out."""
    ledger, done = Ledger(settings), []
    for change in plan:
        try:
            done.append(_make(ledger, change) if change.make else change)
        except Problem as problem:
            done.append(change.replace(status=changes.FAILED, detail=str(problem)))
        except OSError as error:
            path = error.filename2 or error.filename or change.path  # of a link's two, the second was being made
            done.append(change.replace(status=changes.FAILED, detail=f"{error.strerror}: {path}"))
    return done


def _sweep(ledger: Ledger) -> None:
    """Remove the folders that an install made, where they are empty."""
    own = [ledger.backups, ledger.file.parent]
    made = [Path(folder) for folder in sorted(ledger.section(FOLDERS), reverse=True)]
    for folder in made:
        if _remove_if_empty(folder) or ledger.is_only_of_folders():
            ledger.put(FOLDERS, folder, None)
    for folder in (*own, *made):  # some held the ledger until now
        _remove_if_empty(folder)


def operator(settings: Settings, request: Request) -> str:
    """The name asked for, else the one in use, else the one in a Node plist, else the login name."""
    inherited = filter(is_name, (LAUNCHD.operator_in(settings, service) for service in SERVICES))
    stored = settings.as_filed().operator
    known = request.operator or stored or settings.operator or next(inherited, "")
    return known or default_name(settings)


def default_name(settings: Settings) -> str:
    """The login name, unless sessions go by it: they would get the operator's mail. It creates no office."""
    name = to_name(programs.login_name())[:55] or "operator"
    return f"{name}-operator" if name.lower() == POST_OFFICE or _has_chairs(settings, name) else name


def _has_chairs(settings: Settings, name: str) -> bool:
    if not os.path.exists(settings.paths.database):
        return False
    try:
        with closing(Inspection(settings.paths)) as db:
            return any(peer.is_chair for peer in peers.named(db, name))
    except OfficeFailure:
        return False  # whoever opens the office next reports it


def not_up(settings: Settings) -> list[Service]:
    """The services that have not come up. A manager reports only that it started them."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        late = [each for each in wanted(settings) if not each.is_running(settings)]
        if not late or time.monotonic() >= deadline:
            return late
        time.sleep(0.25)


def _office(settings: Settings) -> Change:
    def make() -> None:
        with Office(settings, create="always") as office:
            settings.paths.folder("logs")  # launchd starts nothing whose log has no folder
            legacy.catch_up(office)

    status = changes.UNCHANGED if os.path.exists(settings.paths.database) else changes.CREATED
    return Change(what="office", path=settings.paths.root, status=status, make=make)


def _setting(settings: Settings, what: str, file: str, name: str, value: str) -> Change:
    path, key = settings.paths.file(file), settings.filed_as(name)
    change = Change(what=what, path=path, status=changes.UNCHANGED, detail=f"{key}={value}")
    if envfile.read(path).get(key) == value:
        return change
    status = changes.CHANGED if os.path.exists(path) else changes.CREATED
    return change.replace(status=status, make=lambda: envfile.put(path, key, value))


def _services(settings: Settings, manager: Manager, request: Request) -> list[Change]:
    starting = manager in request.control
    plan = manager.clear_the_way(settings, force=request.force) if starting else []
    if any(change.is_blocked for change in plan):
        return plan  # a file alone would start ours at the next login, beside the old one
    for service in wanted(settings):
        plan.append(written := manager.write(settings, service, force=request.force))
        if starting and not written.is_blocked:
            anew = written.make is not None or service.predates(settings, manager.path(settings, service))
            plan.append(manager.start(settings, service, anew=anew))
    return plan


def _may_stop(settings: Settings, manager: Manager, service: Service) -> bool:
    """An earlier uninstall may have taken the file, and left the service running."""
    if manager.path(settings, service).exists():
        return manager.is_installed(settings, service)
    return service.is_running(settings)


def _make(ledger: Ledger, change: Change) -> Change:
    assert change.make
    path = Path(change.path)
    if change.status in (changes.CREATED, changes.CHANGED):
        for folder in [folder for folder in (*path.parents, *ledger.file.parents) if not os.path.lexists(folder)]:
            ledger.put(FOLDERS, folder, {})
    if change.target:
        ledger.put(LINKS, path, {"target": change.target})
    if change.aside:
        Path(change.aside).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ledger.put(ASIDE, path, {"at": change.aside})
        shutil.move(path, change.aside)
    change.make()
    return _put_back(ledger, change) if change.status == changes.REMOVED else change


def _put_back(ledger: Ledger, change: Change) -> Change:
    aside = (ledger.get(ASIDE, change.path) or {}).get("at")
    if aside and os.path.lexists(aside):
        shutil.move(aside, change.path)
        change = change.replace(detail="what was there before is back")
    for section in (LINKS, ASIDE):
        ledger.put(section, change.path, None)
    return change


def _remove_if_empty(folder: Path) -> bool:
    try:
        folder.rmdir()
    except OSError:
        return not folder.exists()
    return True
