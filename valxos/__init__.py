"""VALXOS Messenger: a post office for coding agents.

The public surface is the commands, the MCP tools and the web routes. These modules are private.
"""

import gc

__version__ = "2.0.0"

gc.set_threshold(20_000)  # loading code makes no garbage, and looking for some costs each command 2 ms
