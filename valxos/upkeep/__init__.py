"""Looking after an installation: wiring it into the harnesses, and keeping it healthy."""
