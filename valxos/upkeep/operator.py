"""The name of an operator who has not chosen one."""

import os
from contextlib import closing

from ..host.settings import Settings
from ..model.address import POST_OFFICE, to_name
from ..model.errors import OfficeFailure
from ..store import peers
from ..store.inspection import Inspection
from . import programs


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
