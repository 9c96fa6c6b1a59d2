"""Running the daemons in the background, under launchd or systemd."""

from .base import SERVICES, Manager, Service
from .launchd import Launchd
from .systemd import Systemd

LAUNCHD = Launchd()
MANAGERS: dict[str, Manager] = {manager.name: manager for manager in (LAUNCHD, Systemd())}

__all__ = ["LAUNCHD", "MANAGERS", "SERVICES", "Manager", "Service"]
