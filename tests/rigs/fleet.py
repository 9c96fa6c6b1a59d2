"""A fleet of real nats-server nodes, set up by the product's own commands."""

import json
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.waiting import TIMEOUT, wait_until

from . import isolation

LOOPBACK = tuple(f"127.0.0.1:{4222 + number}" for number in range(3))  # the namespaces' own, so always free


class Fleet(ExitStack):
    """`enter` has a prefix for the commands of the administrator, and `hosts` one for each node."""

    def __init__(self, folder, env, offices, nodes=LOOPBACK, flags=(), enter=(), hosts=None):
        super().__init__()
        isolation.require()
        self.folder, self._env, self._enter = Path(folder), env, enter
        self.names = [f"node-{number}" for number in range(1, len(nodes) + 1)]
        self._hosts, self._running = dict(zip(self.names, hosts or [()] * len(nodes), strict=True)), {}
        self.printed, self.exit_code = [], None
        self.callback(self.kill)
        self.command("init", *(f"--node={node}" for node in nodes), *flags)
        self.command("add", *offices)
        self.start()
        self.apply()

    def command(self, action, *words, check=True):
        command = [*self._enter, "valxos-messenger", "fleet", action, self.folder, *words]
        done = subprocess.run(command, env=self._env, capture_output=True, text=True, timeout=2 * TIMEOUT)
        self.exit_code = done.returncode
        self.printed.append(done.stdout + done.stderr)
        assert not (check and done.returncode), done.stdout + done.stderr + self.logs()[-3000:]
        return json.loads(done.stdout)

    def apply(self):
        """Nodes that have just started may answer it before they all answer its look at them."""
        wait_until(lambda: self.command("apply", check=False)["ok"], "a fleet that is well")

    def credential(self, office):
        return self.folder / f"{office}.json"

    def secrets(self):
        saved = json.loads((self.folder / "_fleet.json").read_text())
        return [saved["admin"], saved["route"], *saved["offices"].values()]

    def pids(self):
        return [process.pid for process in self._running.values()]

    def leader(self):
        return wait_until(lambda: self.command("status", check=False)["leader"], "a leader")

    def start(self, *names):
        program = shutil.which("nats-server", path=isolation.SYSTEM_PATH)
        assert program, "install nats-server, as `tests/run --all` does"
        for name in names or self.names:
            command = [*self._hosts[name], program, "-c", self.folder / f"{name}.conf"]
            with self._log(name).open("a") as log:
                self._running[name] = subprocess.Popen(command, env=self._env, stdout=log, stderr=log)

    def kill(self, *names):
        for name in names or list(self._running):
            (process := self._running.pop(name)).kill()
            process.wait()

    def wipe(self):
        self.kill()
        for name in self.names:
            shutil.rmtree(self.folder / name)
        self.start()

    def reload(self):
        for name, process in self._running.items():
            before = self._reloads(name)
            process.send_signal(signal.SIGHUP)
            wait_until(lambda name=name, before=before: self._reloads(name) > before, f"{name} to reload")

    def logs(self):
        return "".join(self._log(name).read_text() for name in self.names if self._log(name).exists())

    def _reloads(self, name):
        return self._log(name).read_text().count("Reloaded server configuration")

    def _log(self, name):
        return self.folder / f"{name}.log"
