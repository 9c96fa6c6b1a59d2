"""The programs that a harness runs at each step of a turn, and the plugin files that declare them."""

import gc

gc.set_threshold(100_000)  # what a start creates is nearly all kept, so collecting then only costs time
