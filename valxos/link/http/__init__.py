"""The transport between a hub and its far offices: each of them calls it, and waits there for news."""
