"""Only proof counts as a process's death, on Linux and as macOS answers."""

import itertools
import os
import pty
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import wait_until
from valxos.harnesses.claude import registry
from valxos.host import inspection, processes
from valxos.model.peer import Process

on_linux = pytest.mark.skipif(not processes.HAS_PROC, reason="needs /proc")


@pytest.fixture(params=["ticks", "seconds"])
def either_platform(request, monkeypatch):
    monkeypatch.setattr(processes, "HAS_PROC", processes.HAS_PROC and request.param == "ticks")


def failing(error):
    def method(*_):
        raise error

    return method


def test_only_an_ended_or_replaced_process_is_dead(either_platform, spawn):
    child = spawn("sleep", "60")
    process = processes.identify(child.pid)
    assert processes.liveness(process) == "alive"
    assert processes.liveness(Process(**{**vars(process), "started": "1.0001"})) == "recycled"
    child.kill()
    wait_until(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE, "a zombie")
    assert (processes.liveness(process), processes.identify(child.pid)) == ("gone", None)
    child.wait()
    assert processes.liveness(process) == "gone"
    assert processes.liveness(Process(**{**vars(process), "namespace": "pid:[1]"})) == "unknown"


def test_ancestors_come_nearest_first():
    assert list(processes.ancestors()) == [each.pid for each in psutil.Process().parents() if each.pid]


@on_linux
def test_a_process_lives_on_after_its_first_thread(spawn):
    script = "import ctypes, threading, time; threading.Thread(target=time.sleep, args=[60]).start()"
    child = spawn(sys.executable, "-c", f"{script}; ctypes.CDLL(None).pthread_exit(0)")
    process = processes.identify(child.pid)
    wait_until(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE, "its first thread to end")
    assert processes.liveness(process) == "alive"


@on_linux
@pytest.mark.parametrize("step_after", range(4))
def test_a_start_is_the_kernels_ticks_whenever_the_clock_is_set(monkeypatch, step_after):
    boot = psutil.boot_time()
    answers = itertools.chain([boot] * step_after, itertools.repeat(boot + 3600))
    monkeypatch.setattr(psutil._pslinux, "boot_time", lambda: next(answers))
    ticks = Path("/proc/self/stat").read_text().rpartition(") ")[2].split()[19]
    assert processes.identify(os.getpid()).started == ticks


def test_start_times_that_psutil_shifts_still_name_the_same_session(monkeypatch, spawn):
    monkeypatch.setattr(processes, "HAS_PROC", False)
    child, create_time = spawn("sleep", "60"), psutil.Process.create_time
    process = processes.identify(child.pid)
    entry = {"procStart": time.asctime(time.gmtime(float(process.started)))}  # as `ps -o lstart=` prints it
    monkeypatch.setattr(psutil.Process, "create_time", lambda self: create_time(self) + 3600)
    assert (processes.liveness(process), registry.process_of(entry, child.pid)) == ("alive", process)
    assert registry.process_of({"procStart": "Mon Jan  1 00:00:00 2001"}, child.pid) is None


@pytest.mark.parametrize("error", [psutil.AccessDenied(), psutil.NoSuchProcess(1), OSError(), SystemError()])
def test_a_refused_hidden_or_failed_probe_proves_nothing(either_platform, monkeypatch, error):
    pid = os.getpid()
    process = processes.identify(pid)
    for question in ("status", "create_time", "ppid", "cmdline", "environ", "exe", "cwd", "uids"):
        monkeypatch.setattr(psutil.Process, question, failing(error))
    assert (processes.liveness(process), list(processes.ancestors())) == ("unknown", [os.getppid()])
    assert (processes.command_line(pid), inspection.variables(pid, ("HOME",)), inspection.own_pids()) == ([], {}, [])
    assert inspection.program(pid) == inspection.folder(pid) == ""


@pytest.mark.parametrize("piped", [True, False])
def test_a_process_whose_input_is_piped_has_no_terminal(either_platform, piped):
    if not (processes.HAS_PROC or shutil.which("lsof", path="/usr/sbin:/usr/bin")):
        pytest.skip("needs lsof")
    master, device = pty.openpty()
    name = os.ttyname(device)
    script = "import fcntl, termios, time; fcntl.ioctl(2, termios.TIOCSCTTY); print(flush=True); time.sleep(60)"
    streams = {"stdin": subprocess.PIPE if piped else device, "stdout": subprocess.PIPE, "stderr": device}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **streams) as child:
        child.stdout.readline()
        found = inspection.terminal(child.pid)
        child.kill()
    os.close(master)
    os.close(device)
    assert found == ("" if piped else name)
