"""Run by its path, so that `valxos` is the installed wheel while `tests` comes from the checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[2]))  # after site-packages

    from tests.bench.main import main

    sys.exit(main())
