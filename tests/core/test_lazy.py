"""What a process loads, and when."""

import sys

from tests.support import run

LOADED = "print(*(name in sys.modules for name in ('valxos.office.tables', 'valxos.store.tables')))"


def test_a_deferred_module_loads_at_its_first_use_and_is_then_the_module_itself():
    script = f"""
import sys
from valxos.office import tables
{LOADED}
print(tables.CHANGES[0])
sys.modules["valxos.office.tables"].CHANGES = "replaced"
print(tables.CHANGES, hasattr(tables, "no_such_thing"))
{LOADED}
"""
    assert run(sys.executable, "-c", script).out.split("\n")[:4] == [
        "False False",
        "create",
        "replaced False",
        "True False",
    ]


def test_a_process_that_stays_loads_all_that_was_deferred():
    script = f"import sys, valxos.office, valxos.host.daemon as daemon; daemon.settle_in(); {LOADED}"
    assert run(sys.executable, "-c", script).out == "True True\n"
