"""Keep a daemon running under launchd: `python -m valxos.upkeep.services.keeper LOG COMMAND...`

launchd can neither bound a log nor tell a bad setting from a crash, so this does both, by the rules
of the systemd unit. It exits with the daemon's last status.
"""

import signal
import subprocess
import sys
import time
from collections.abc import Sequence

from ...host import files

LOG_BYTES = 1024 * 1024
FINAL = (0, 2, 3)  # asked to stop; a bad setting; another is running
STARTS, WITHIN_SECONDS, PAUSE_SECONDS = 5, 300, 2.0


def keep(log: str, command: Sequence[str], pause: float = PAUSE_SECONDS) -> int:
    starts: list[float] = []
    while True:
        starts = [at for at in starts if time.monotonic() - at < WITHIN_SECONDS] + [time.monotonic()]
        if (status := _run(log, command)) == 0:
            return 0
        if status in FINAL or len(starts) >= STARTS:
            advice = "mend the cause, then run `valxos-messenger install --launchd-load`"
            files.append_to_log(log, f"Not started again (exit {status}): {advice}\n".encode(), LOG_BYTES)
            return status if status > 0 else 1
        time.sleep(pause)


def _run(log: str, command: Sequence[str]) -> int:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        assert child.stdout
        try:
            for line in child.stdout:
                files.append_to_log(log, line, LOG_BYTES)
        except KeyboardInterrupt:
            child.terminate()
            files.append_to_log(log, child.stdout.read(), LOG_BYTES)
            raise
    return child.returncode


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(keep(sys.argv[1], sys.argv[2:]))
    except KeyboardInterrupt:
        sys.exit(0)


if __name__ == "__main__":
    main()
