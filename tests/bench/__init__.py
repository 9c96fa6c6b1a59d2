"""The benchmark: `tests/bench/run`. It reports speeds, and no test asserts them.

To add a row, write a generator in any module here, decorate it with `rows.row`, and yield figures.
"""
