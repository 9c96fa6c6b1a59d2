name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  plain:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/release runs the release, from its commit
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: tests/run tests # with the slow ones
