"""A scratch home with an office in it, its sessions, and the product's processes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from tests.rigs import isolation
from tests.support import Session, wait_until
from valxos.host import bell, processes
from valxos.host.settings import Settings
from valxos.model.letter import Letter, new_id
from valxos.model.peer import Turn
from valxos.office import Office
from valxos.office.mail import ack, send
from valxos.store import letters, peers, pending
from valxos.upkeep import programs
from valxos.upkeep.wirings import plugin

from . import history, rpc, timing
from .rows import prove

BIN = Path(sys.executable).parent
TOOL_CALL = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "README.md\n"}}
AFTER_TOOL = "PostToolBatch"


def environment(home):
    return {"PATH": f"{BIN}:/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(home), "XDG_RUNTIME_DIR": tempfile.mkdtemp()}


class Borrowed(Session):
    """A session in a process that exists already. Its socket takes a ring, and reads none."""

    def __init__(self, site, name, pid):
        self.pid, self.attended, self.env = pid, True, {"VALXOS_SELF": name}
        self.cwd, self.house, self.mode = Path.cwd(), site.home / ".claude", "default"
        self.socket = Path(site.env["XDG_RUNTIME_DIR"], f"{pid}.sock")
        listener = site.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(self.socket))
        listener.listen(1024)
        self.record = {"pid": pid, "cwd": str(self.cwd), "procStart": processes.identify(pid).started}
        self.register(sessionId=str(uuid.uuid4()), entrypoint="cli", messagingSocketPath=str(self.socket))

    def child(self, *command):
        prove(self.pid == os.getpid(), "the session can have children")
        return list(command)


class Site(ExitStack):
    """It keeps no connection open, as that would spare a command the cost of being the last one."""

    def __init__(self, home, past=None):
        super().__init__()
        isolation.require()
        self.home, self.env = home, environment(home)
        self.settings = Settings(self.env)
        self.paths = self.settings.paths
        if past:
            self.paths.folder()
            shutil.copy(past, self.paths.database)
            with open(self.paths.database, "rb") as copy:
                os.fsync(copy)  # or the first checkpoint would pay for the copy
        self.office().close()
        files = plugin.render()
        (home / "hooks").mkdir()
        (home / "hooks/idle.sh").write_text(files["hooks/idle.sh"])
        self._hooks = json.loads(files["hooks/hooks.json"].replace("${CLAUDE_PLUGIN_ROOT}", str(home)))["hooks"]

    def office(self):
        return Office(self.settings)

    def start(self, *command, env=None, **options):
        """Start a process, with binary pipes, that ends with the site."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}
        process = self.enter_context(subprocess.Popen(command, env={**self.env, **(env or {})}, **pipes))
        self.callback(process.kill)
        return process

    def timed(self, program, *arguments, env=None):
        return timing.run([BIN / program, *arguments], {**self.env, **(env or {})})

    def own_session(self, name):
        """The benchmark itself as a session: a hook must be the child of both the session and the stopwatch."""
        return self._at_work(Borrowed(self, name, os.getpid()))

    def session(self, name):
        with self._as_environment():
            session = Session(name, cwd=Path.cwd())
        self.callback(session.kill)
        return self._at_work(session)

    def crowd(self, size):
        """Fill the office up to this many live chairs. Each has a process, a registry entry, a socket and a bell."""
        with self.office() as office, self._as_environment():
            taken = {peer.lineage for peer in office.roster().everyone() if peer.is_chair}
            for name in [name for name in history.NAMES if name not in taken][: size - len(taken)]:
                process = self.start("sleep", "infinity", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
                chair = Borrowed(self, name, process.pid).seat().chair
                with office.write() as write:
                    peers.update(write.db, chair, turn=Turn(hooked=True, busy=True, since=write.now))
                self.enter_context(bell.Listener(self.paths, bell.COURIER, bell.chair_topic(chair)))
            prove(sum(peer.is_chair for peer in office.roster().everyone()) == size, f"{size} chairs are alive")

    def guichet(self, session, *, under=()):
        """That session's own, once it is on watch. It ends when its pipes close."""
        command = session.child(*under, *programs.messenger("mcp"))
        client = rpc.Client(self.start(*command, env=session.server_env()))
        self.wait_listening(bell.COURIER, session)
        return client

    def wait_listening(self, role, session=None):
        topic = bell.chair_topic(session.chair) if session else bell.EVERYTHING
        wait_until(lambda: bell.Bells(self.paths).is_listening(role, topic), f"a {role} for {topic}")

    def hook(self, session, event=AFTER_TOOL, **fields):
        """By the plugin's own command line."""
        declared = self._hooks[event][0]["hooks"][0]
        payload = json.dumps(session.payload(event, **(fields or TOOL_CALL)))
        command = session.child(declared["command"], *declared["args"])
        return timing.run(command, {**self.env, **session.hook_env()}, payload)

    def deliver(self, to, *bodies, sender="worker-0"):
        """Store letters, in one transaction and by no door."""
        with self.office() as office, office.write() as write:
            for body in bodies:
                new = new_id()
                facts = {"sender": sender, "recipient": to, "address": to, "created_at": write.now}
                send.store_letter(write, Letter(id=new, thread=new, body=body, **facts), review=True)

    def clear(self, name):
        """Acknowledge all that waits for a name. Gives those letters."""
        with self.office() as office, office.write() as write:
            found = letters.by_seqs(write.db, pending.oldest(write.db, name, 30_000))
            return [ack.mark_acked(write, name, letter) for letter in found]

    def _at_work(self, session):
        """Seated, and in the middle of a turn, as an agent is when it calls a tool."""
        self.hook(session, "SessionStart", source="startup")
        self.hook(session, "UserPromptSubmit", prompt="Go on")
        session.register(status="busy")
        with self.office() as office:
            (session.chair,) = prove(peers.by_session(office.db, session.session_id), "the hook seats its session")
        return session

    @contextmanager
    def _as_environment(self):
        with mock.patch.dict(os.environ, self.env, clear=True):
            yield
