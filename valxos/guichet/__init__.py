"""The Guichet: the MCP server through which an agent sends and reads its mail."""
