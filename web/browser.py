"""Showing a link in the user's browser."""

import os
import sys
import threading
import webbrowser

PATIENCE_SECONDS = 1.0


def show(link: str) -> None:
    """With no desktop it does nothing: a text browser would take the terminal, and spend the link."""
    if sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        launcher = threading.Thread(target=webbrowser.open, args=(link,), daemon=True)  # some wait for the browser
        launcher.start()
        launcher.join(PATIENCE_SECONDS)
