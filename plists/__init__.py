"""Templates of the launchd and systemd services."""
