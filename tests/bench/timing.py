"""Stopwatches, in milliseconds."""

import os
import random
import time
from dataclasses import dataclass

from .rows import prove

WARM_UP_ROUNDS = 2
SETTLE_SECONDS = 0.01  # for what the last sample set going in other processes


@dataclass
class Timed:
    ms: float
    out: str


def now():
    return time.perf_counter() * 1000


def interleave(rounds, *samplers, warm_up=WARM_UP_ROUNDS):
    """A list of samples for each sampler. They take turns, in an order that changes, so noise falls on all."""
    samples, chance = [[] for _ in samplers], random.Random(0)
    for _ in range(warm_up + rounds):
        for at in chance.sample(range(len(samplers)), len(samplers)):
            samples[at].append(samplers[at]())
    return [taken[warm_up:] for taken in samples]


def settle():
    time.sleep(SETTLE_SECONDS)


def run(command, env, stdin="", *, settled=True):
    """From its start to its exit, which must be 0. No pipes or `subprocess`: they would add to a 1 ms hook."""
    command, streams = list(map(str, command)), [os.memfd_create(name) for name in ("in", "out", "err")]
    try:
        os.pwrite(streams[0], stdin.encode(), 0)
        actions = [(os.POSIX_SPAWN_DUP2, stream, number) for number, stream in enumerate(streams)]
        if settled:
            settle()
        started = now()
        _, status = os.waitpid(os.posix_spawn(command[0], command, env, file_actions=actions), 0)
        ms = now() - started
        out, err = (os.pread(stream, os.fstat(stream).st_size, 0).decode() for stream in streams[1:])
    finally:
        for stream in streams:
            os.close(stream)
    prove(status == 0, f"{' '.join(command)[:200]} succeeds", out + err)
    return Timed(ms, out)


def cpu_seconds(pid):
    """Of all its threads, to the nanosecond. /proc counts in ticks, which an idle process hardly fills."""
    return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid(3) gives
