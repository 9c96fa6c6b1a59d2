"""The plain facts under `checks`, which scripts written for the Node program read."""

import os

from ...facteur import daemon
from ...host import singleton
from ...host.settings import WEB_FILE
from ...model.errors import Problem, Refusal
from ...model.record import Json
from ...model.reports import Reaping
from ...office.mail import status
from ...office.names import registry
from ...store import letters, schema
from ...views.wire import doctor as wire
from .. import programs
from ..findings import INSTALL
from ..services import LAUNCHD
from ..wirings import PLUGIN
from . import daemons, wiring
from .visit import NoOffice, Visit


def gather(visit: Visit, reaped: Reaping | None, reap_error: str | None) -> Json:
    settings, paths, health = visit.settings, visit.paths, daemon.health(visit.paths)
    behind = visit.version is not None and 0 < visit.version < schema.VERSION
    return {
        "repoRoot": str(programs.PACKAGE),
        "runtimeRoot": paths.root,
        "dbExists": os.path.exists(paths.database),
        "webEnvExists": os.path.exists(paths.file(WEB_FILE)),
        "pluginManifestExists": (PLUGIN.folder(settings) / ".claude-plugin/plugin.json").exists(),
        "pluginTarget": str(PLUGIN.link(settings)),
        "pluginTargetExists": PLUGIN.link(settings).exists(),
        "claudeVersion": PLUGIN.program_version(settings),
        "cliCommands": wiring.runnable(settings),
        **(wire.schema_behind(visit.version, schema.VERSION, INSTALL) if behind else {}),
        **wire.facteur(health.running, health.pid, health.since, singleton.lock_file(paths, daemon.LOCK)),
        **_old_services(visit),
        "reapError": reap_error,
        **_traffic(visit, reaped),
    }


def _traffic(visit: Visit, reaped: Reaping | None) -> Json:
    rules, now, really = visit.settings.rules, visit.now(), reaped is not None
    try:
        office = visit.office
        roster, overdue = office.roster(), office.db.overdue(now, rules)
        oldest = letters.by_seqs(office.db, [row["oldest"] for row in overdue[: wire.OVERDUE_ROWS]])
        blocked = [(letter, status.why_open(roster, letter)) for letter in oldest]
        found = reaped or registry.find_dead(roster)
        checked = len(found.reaped) + len(roster.chairs())
        return {
            **wire.peers(*office.db.count_peers(), found, checked, really=really),
            **wire.mail(office.db.stages(), overdue, blocked, rules, now),
        }
    except (NoOffice, Problem):  # the findings say why
        nobody = Reaping(reaped=(), undecided=())
        return {**wire.peers(0, 0, nobody, 0, really=really), **wire.mail({}, [], [], rules, now)}


def _old_services(visit: Visit) -> Json:
    plists, beside = LAUNCHD.old_plists(visit.settings), daemons.beside_ours(visit)
    try:
        return wire.old_services(plists, beside, LAUNCHD.live_old_labels(visit.settings) if beside else [])
    except Refusal:
        return wire.old_services(plists, beside, None)
