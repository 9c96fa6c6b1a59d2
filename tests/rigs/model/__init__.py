"""The stand-in model. Each wire dialect is a module with `read` and `write`."""
