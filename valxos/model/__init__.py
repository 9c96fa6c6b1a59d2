"""The rules of the post office. Nothing here does I/O: time and liveness are arguments."""
