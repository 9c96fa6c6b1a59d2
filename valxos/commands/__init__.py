"""One module a command: parse, call the office, print. Each has a `COMMAND`; `cli/` is what they share."""
