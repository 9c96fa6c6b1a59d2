"""One module a command: parse, call the office, print. Each has a `COMMAND`; `cli/` is what they share."""

import gc

gc.set_threshold(100_000)  # what a start creates is nearly all kept, so collecting then only costs time
