"""A running client: in a terminal, or on pipes."""

import json
import shlex
import signal
import subprocess
import time

import psutil

from tests.support.waiting import TIMEOUT, wait_until

from .terminal import Terminal

SETTLE_SECONDS = 0.5  # a client's status trails the start of its turn


class Session:
    """`on`, `seen`, `count` and `wait_for` are the model's, limited to this session."""

    def __init__(self, client, cwd, env):
        rig = client.rig
        self.client, self.model = client, rig.model
        self.name = f"{client.name}-{len(rig.sessions) + 1}"
        self.cwd = rig.folder(cwd)
        self.env = {**rig.env, **client.environment(self.name), **(env or {})}
        self.process = None
        self.typed = []  # prompts that no request has shown yet
        self.conversation = None  # the client's own id for it, as of its last request
        client.trust(self.cwd)
        rig.sessions.append(self)

    def __repr__(self):
        return self.name

    def on(self, trigger, *steps, **options):
        self.model.on(trigger, *steps, session=self, **options)

    def seen(self, text="", **options):
        return self.model.seen(text, session=self, **options)

    def count(self, text, **options):
        return self.model.count(text, session=self, **options)

    def wait_for(self, text, **options):
        __tracebackhide__ = True
        return self.model.wait_for(text, session=self, **options)

    def wait_idle(self, timeout=TIMEOUT):
        __tracebackhide__ = True
        called = time.time()

        def settled():
            quiet_from = time.time() - SETTLE_SECONDS
            return called < quiet_from and not self.seen(since=quiet_from) and self.client.idle(self)

        wait_until(settled, f"{self} to be idle", timeout)

    @property
    def pid(self):
        return self.process.pid

    def alive(self):
        return self._status() not in (None, psutil.STATUS_ZOMBIE)

    def wait_exit(self, timeout=TIMEOUT):
        __tracebackhide__ = True
        wait_until(lambda: not self.alive(), f"{self} to end", timeout)

    def kill(self, how=signal.SIGKILL):
        """Signal the client alone: its servers and monitors must notice by themselves."""
        for process in self.client.processes(self):
            process.send_signal(how)
        self.wait_exit()

    def _status(self):
        try:
            return self.process.status() if self.process else None
        except psutil.NoSuchProcess:
            return None


class TerminalSession(Session, Terminal):
    def __init__(self, client, arguments, cwd, env):
        Session.__init__(self, client, cwd, env)
        rig = client.rig
        Terminal.__init__(self, rig.root / "tmux.sock", self.name, rig.env)
        launcher, pid_file = rig.root / f"{self.name}.sh", rig.root / f"{self.name}.pid"
        variables = [f"{name}={value}" for name, value in self.env.items()]
        command = shlex.join(map(str, ["env", "-i", *variables, client.program, *arguments]))
        launcher.write_text(f"echo $$ >{pid_file}; cd {shlex.quote(str(self.cwd))} && exec {command}\n")
        self.type(f"sh {launcher}\r")
        pid = wait_until(lambda: pid_file.exists() and pid_file.read_text(), f"{self} to start")
        self.process = psutil.Process(int(pid))

    def prompt(self, text):
        """Type one line, which may be a /command, and submit it."""
        self.typed.append(text)
        self.submit(text)

    def escape(self):
        self.keys("Escape")
        time.sleep(SETTLE_SECONDS)  # a key that follows at once would be read as Alt and that key

    def suspend(self):
        self.keys("C-z")
        wait_until(lambda: self._status() == psutil.STATUS_STOPPED, f"{self} to be suspended")

    def resume(self):
        self.type("fg\r")
        wait_until(lambda: self._status() != psutil.STATUS_STOPPED, f"{self} to go on")

    def quit(self):
        self.submit(self.client.quit_command)
        self.wait_exit()


class PipedSession(Session):
    """A one-shot run, or a streaming one that takes more prompts on stdin."""

    def __init__(self, client, arguments, cwd, env, stdin=subprocess.DEVNULL):
        super().__init__(client, cwd, env)
        self._out, self._err = (client.rig.root / f"{self.name}.{kind}" for kind in ("out", "err"))
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = psutil.Popen(
                [client.program, *map(str, arguments)],
                cwd=self.cwd,
                env={**self.env, "PWD": str(self.cwd)},
                stdin=stdin,
                stdout=out,
                stderr=err,
                text=True,
                start_new_session=True,
            )

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    @property
    def returncode(self):
        return self.process.poll()

    def alive(self):
        return self.process is not None and self.returncode is None  # reaps it, as a shell would

    def screen(self):
        return self.stdout + self.stderr

    def prompt(self, text):
        frame = {"type": "user", "message": {"role": "user", "content": text}}
        print(json.dumps(frame), file=self.process.stdin, flush=True)

    def quit(self):
        self.process.stdin.close()
        self.wait_exit()
