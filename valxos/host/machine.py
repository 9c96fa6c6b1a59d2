"""Which machine this is. Its hostname does not tell: a laptop's follows the network."""

import os
import sys
from functools import cache

from . import files, processes


def hostname() -> str:
    return os.uname().nodename


@cache
def identity() -> str:
    """The same after a restart, and different in a container. Empty if it cannot be known."""
    if sys.platform == "darwin":
        return _host_uuid()
    import hashlib

    # The id itself is meant to stay private.
    known = (files.read_small("/etc/machine-id") or b"").strip()
    return hashlib.sha256(known + processes.here()[1].encode()).hexdigest()[:32] if known else ""


def _host_uuid() -> str:
    import ctypes

    uuid, one_second = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
    return uuid.raw.hex() if ctypes.CDLL(None).gethostuuid(uuid, one_second) == 0 else ""
