"""Running workers in the foreground until a signal comes, and then stopping within a second."""

import os
import resource
import signal
import threading
import time
from collections.abc import Callable

GRACE_SECONDS = 0.6
DESCRIPTORS = 1024  # as on Linux; macOS starts a process with 256, and select() takes no more than this
Worker = tuple[Callable[[], object], Callable[[], object]]  # how to run it, and how to ask it to stop


def ignore_ctrl_z() -> None:
    """Ctrl-Z must not freeze the office. With threads, masking the signal in the writer alone would not do."""
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)


def run(*workers: Worker) -> bool:
    """Until SIGINT, SIGTERM or SIGHUP, or until one worker ends. True if they all stopped in time.

    One that is stuck, on a lock say, is left behind: whatever it had claimed is under a lease.
    """
    reader, writer = os.pipe()  # unlike an Event, safe to use in a signal handler
    errors: list[BaseException] = []

    def work(job: Callable[[], object]) -> None:
        try:
            job()
        except BaseException as error:
            errors.append(error)
        finally:
            os.write(writer, b"!")

    ignore_ctrl_z()
    _raise_the_descriptor_limit()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup has its way
            signal.signal(number, lambda *_: None)
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    threads = [threading.Thread(target=work, args=(job,), daemon=True) for job, _ in workers]
    for thread in threads:
        thread.start()
    os.read(reader, 1)
    for _, stop in workers:
        stop()
    deadline = time.monotonic() + GRACE_SECONDS
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
    return not any(thread.is_alive() for thread in threads)


def _raise_the_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(DESCRIPTORS, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
