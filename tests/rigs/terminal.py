"""A terminal with a shell in it, on a tmux server of the rig's own."""

import subprocess
import time

from tests.support.waiting import TIMEOUT, wait_until

PASTE_SECONDS = 0.3  # clients take an Enter that comes sooner after text as part of a paste


class Terminal:
    def __init__(self, server, name, env):
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(server)]
        self._name, self._env = name, env
        # Ctrl-Z needs a shell with job control: tmux resumes at once a program that it runs itself.
        self._run("new-session", "-d", "-s", name, "-x", "160", "-y", "60", "bash", "--norc", "--noprofile")

    def screen(self):
        """What is shown now; nothing once the terminal is closed."""
        return self._run("capture-pane", "-p", "-J", "-t", f"={self._name}:", check=False).rstrip()

    def wait_screen(self, text, timeout=TIMEOUT):
        __tracebackhide__ = True
        wait_until(lambda: text in self.screen(), f"{text!r} on the screen of {self._name}", timeout)

    def keys(self, *keys):
        """Press keys, by their tmux names: keys("Down", "Enter")."""
        self._run("send-keys", "-t", f"={self._name}:", *keys)

    def type(self, text):
        # As bytes, because tmux would read a final ";" as the end of its own command.
        self.keys("-H", *(f"{byte:x}" for byte in text.encode()))

    def submit(self, text):
        """Type one line into a client, and press Enter once it shows."""
        before = self.screen()
        self.type(text)
        tail = "".join(text.split())[-12:]  # clients wrap long lines in their own way
        wait_until(
            lambda: (now := self.screen()) != before and tail in "".join(now.split()),
            f"{text!r} to be typed in {self._name}",
        )
        time.sleep(PASTE_SECONDS)
        self.keys("Enter")

    def resize(self, columns, lines):
        self._run("resize-window", "-t", f"={self._name}:", "-x", str(columns), "-y", str(lines))

    def close(self):
        self._run("kill-session", "-t", f"={self._name}:", check=False)

    def _run(self, *arguments, check=True):
        done = subprocess.run([*self._tmux, *arguments], env=self._env, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"tmux {arguments[0]}: {done.stderr}")
        return done.stdout
