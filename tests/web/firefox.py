"""Debian's Firefox, driven through its own Marionette port. Playwright needs a build of its own."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import suppress

from tests.support import wait_until

PREFERENCES = {
    "marionette.port": 0,
    "network.dns.forceResolve": "127.0.0.1",  # so it reaches nothing but this machine
    "ui.prefersReducedMotion": 1,
}
PATIENCE = 90


class Refused(Exception):
    """Its arguments are WebDriver's code and message."""


class Firefox:
    """Elements are named by XPath. Clicks and keys are real input."""

    def __init__(self, folder, cleanup):
        program = shutil.which("firefox-esr")
        assert program, "put firefox-esr on the PATH; `tests/run --all` installs it"
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
        (folder / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--marionette", "--no-remote", "--window-size=1400,1000", "--profile", folder]
        env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        cleanup(process.wait)
        cleanup(process.kill)
        named = folder / "MarionetteActivePort"
        port = wait_until(lambda: named.exists() and named.read_text(), "Firefox to listen", timeout=2 * PATIENCE)
        connection = socket.create_connection(("127.0.0.1", int(port)), timeout=2 * PATIENCE)
        self._stream = connection.makefile("rwb")
        cleanup(connection.close)
        cleanup(self._stream.close)
        self._read()  # its greeting
        self.call("NewSession")

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        if error:
            raise Refused(error["error"], error["message"])
        return result

    def all(self, path):
        return [next(iter(each.values())) for each in self.call("FindElements", using="xpath", value=path)]

    def see(self, path):
        return wait_until(lambda: self.all(path), path, timeout=PATIENCE)[0]

    def press(self, path, until):
        """A click on a button that has just moved is ignored, so it is repeated until `until` shows."""

        def has_worked():
            with suppress(Refused):  # it is covered, or was drawn anew
                for element in [] if self.all(until) else self.all(f"{path}[not(@aria-disabled)]")[:1]:
                    self.call("ElementClick", id=element)
            return self.all(until)

        wait_until(has_worked, f"{until}, by a click on {path}", timeout=PATIENCE)

    def type(self, path, text):
        self.call("ElementSendKeys", id=self.see(path), text=text)

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))
