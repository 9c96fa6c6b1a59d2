"""Whether a huge letter to many holds up everybody else."""

import time

from valxos.host import files
from valxos.model.letter import BODY_BYTES

from . import timing
from .rows import Figure, prove, row
from .site import BIN


@row
def fanout(bench):
    """Another's send during a letter of 1 MiB to 100 names, beside that letter to one name."""
    site, names = bench.site(), bench.pick(100, 10)
    words = " ".join(f"été{n % 5000} déjà" for n in range(100_000))
    (body := site.home / "body").write_text(words.encode()[:BODY_BYTES].decode(errors="ignore"))

    def to_one():
        return site.timed("valxos-send", "--to", "n0", "--body-file", body, env={"VALXOS_SELF": "ada"}).ms

    def bystander():
        to = ",".join(f"n{number}" for number in range(names))
        sender = site.start(BIN / "valxos-send", "--to", to, "--body-file", body, env={"VALXOS_SELF": "ada"})
        while not files.is_locked(site.paths.file("run", "write.lock")):
            prove(sender.poll() is None, "the huge letter is under way")
            time.sleep(0.001)
        ms = site.timed("valxos-send", "--to", "cy", "hello", env={"VALXOS_SELF": "bo"}).ms
        prove(f'"count": {names}'.encode() in sender.communicate()[0], "each name has its letter")
        return ms

    ours, one = timing.interleave(bench.pick(5, 2), bystander, to_one, warm_up=1)
    yield Figure(f"Another's send, during 1 MiB to {names} names", ours, one, "that letter to one name", at_most=5)
