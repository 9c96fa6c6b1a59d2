"""Whether a shell prints something of its own before a command. A hook's JSON would then be unreadable."""

import os
from collections.abc import Mapping

from . import paths

PATIENCE_SECONDS = 1.0


def noisy_file(shell: str, env: Mapping[str, str]) -> str | None:
    """The start-up file that makes `shell -c` print. The shell is tried only if it has such a file."""
    if not (file := _startup_file(os.path.basename(shell), env)):
        return None
    import subprocess

    try:
        done = subprocess.run(
            [shell, "-c", "true"], env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE_SECONDS
        )
        printed: bytes | None = done.stdout
    except subprocess.TimeoutExpired as slow:
        printed = slow.stdout
    except OSError:
        return None
    return file if printed and printed.strip() else None


def _startup_file(name: str, env: Mapping[str, str]) -> str | None:
    """The one that it reads even when nobody is typing."""
    if name == "bash":
        return env.get("BASH_ENV")
    home = paths.home(env)
    file = {
        "zsh": f"{env.get('ZDOTDIR') or home}/.zshenv",
        "fish": f"{env.get('XDG_CONFIG_HOME') or f'{home}/.config'}/fish/config.fish",
    }.get(name)
    return file if file and os.path.exists(file) else None
