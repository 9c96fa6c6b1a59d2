import pytest

from tests.support.broker import Broker


@pytest.fixture
def broker(home, cleanup):
    """An old process, with the default office's `broker.db` open."""
    opened = Broker(home / ".valxos-messenger")
    cleanup(opened.close)
    return opened


@pytest.fixture
def tree():
    """Gives everything under a folder: each file with its content and its time."""

    def read(folder):
        return {
            str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mtime_ns) if path.is_file() else None
            for path in folder.rglob("*")
        }

    return read


@pytest.fixture
def holder(spawn):
    """Starts a process that commits one statement to a SQLite file, and keeps the file open."""
    script = "import sqlite3,sys; c=sqlite3.connect(sys.argv[1]); c.execute(sys.argv[2]); c.commit(); print(); input()"

    def start(path, statement="SELECT * FROM sqlite_master"):
        process = spawn("python", "-uISc", script, path, statement, stdin=-1)
        assert process.stdout.readline() == "\n"
        return process

    return start
