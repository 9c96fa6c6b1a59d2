"""Every test gets an empty environment and a throw-away home, so none can find a real session."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest


@pytest.fixture(autouse=True)
def home():
    # Not tmp_path: a stand-in session's socket address must stay short.
    folder = Path(tempfile.mkdtemp(prefix="vx-")).resolve()
    for name in ("run", "tmp"):
        (folder / name).mkdir(mode=0o700)
    environment = {
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        "LANG": "C.UTF-8",
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder / "run"),
        "TMPDIR": str(folder / "tmp"),
    }
    with mock.patch.dict(os.environ, environment, clear=True):
        yield folder
    shutil.rmtree(folder, ignore_errors=True)
