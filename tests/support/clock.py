import time


class Clock:
    """The real time when the test began, moved only by hand."""

    def __init__(self):
        self.now = time.time_ns() // 1_000_000

    def __call__(self):
        return self.now

    def advance(self, seconds=0, minutes=0, hours=0):
        self.now += int(1000 * (seconds + 60 * minutes + 3600 * hours))
