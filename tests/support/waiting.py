"""Waiting for other processes."""

import time

TIMEOUT = 60  # only a failing test waits this long, and a client starts slowly on a busy machine


def wait_until(check, what, timeout=TIMEOUT):
    """Poll `check` until it returns something true, and return that."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.03)
    return result
