"""`tests/run --mac`: the tests that touch the system, on Linux, with its calls made to answer as macOS's do.

It follows what their sources and manuals say. It is no substitute for a Mac.
"""
