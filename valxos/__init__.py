"""VALXOS Messenger: a post office for coding agents.

The public surface is the commands, the MCP tools and the web routes. These modules are private.
"""

__version__ = "2.0.0"
