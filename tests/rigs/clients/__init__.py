"""The real clients, one module each."""

from .claude import Claude

CLIENTS = {client.name: client for client in (Claude,)}
