"""Putting records into words: wire JSON, terminal text, and the context that a model reads."""
