"""What the clients have in common."""

import json

import pytest

from tests.support.waiting import wait_until

from .. import isolation
from ..sessions import PipedSession, TerminalSession

CACHE = isolation.CHECKOUT / ".cache" / "clients"


class Client:
    """A subclass sets these and adds `prepare`, `once_arguments`, `add_server`, `shell`, `mcp`."""

    name = command = None  # in the rig, and on the PATH
    package = version = None  # on npm
    companions = ()  # other packages of npm that it needs, each with its version
    pattern = None  # its executable, under node_modules
    dialect = None
    settings_file = None  # under the home
    quit_command = "/exit"
    prompt_sign = busy_sign = None  # on its screen
    terminal_session, piped_session = TerminalSession, PipedSession

    @classmethod
    def prefix(cls):
        return CACHE / f"{cls.name}-{cls.version}"

    @classmethod
    def executable(cls):
        # The shortest name is the plain build; the others end in -musl or -baseline.
        return min(cls.prefix().glob(f"node_modules/{cls.pattern}"), key=lambda p: len(str(p)), default=None)

    def __init__(self, rig):
        isolation.require()
        if not self.executable():
            pytest.skip(f"{self.package} {self.version} is not installed: `tests/run --all` installs it")
        self.rig = rig
        self.program = rig.bin / self.name
        for link in (self.program, rig.bin / self.command):
            if not link.exists():
                link.symlink_to(self.executable())
        rig.env.update(self.environment(None))
        self.prepare()

    def settings(self, changes):
        """Merge `changes` into the user's settings. Tables merge, lists grow, and the rest is replaced."""
        merge_json(self.rig.home / self.settings_file, changes)

    def terminal(self, *arguments, cwd=None, env=None, wait=True):
        """Start a session in a terminal, and wait until it takes a prompt."""
        session = self.terminal_session(self, self.arguments(arguments), cwd, env)
        if wait:
            wait_until(lambda: not session.alive() or self.ready(session), f"the prompt of {session}")
            assert session.alive(), f"{session} ended as it started"
        return session

    def once(self, prompt, *arguments, cwd=None, env=None, wait=True):
        """Run one prompt with no terminal, and wait for the end."""
        session = self.piped_session(self, self.once_arguments(prompt, self.arguments(arguments)), cwd, env)
        session.typed.append(prompt)
        if wait:
            session.wait_exit()
        return session

    def asker(self, request, session_name):
        """The session that a request comes from; None for a client that the rig did not start."""
        sessions = [session for session in self.rig.sessions if session.client is self]
        named = [session for session in sessions if session.name == session_name]
        session = next(iter(named or _recognise(request, sessions)), None)
        if session and request.tools and not request.agent:
            session.conversation = request.conversation
            session.typed = [text for text in session.typed if text not in request.new_text]
        return session

    def environment(self, session_name):
        return {}

    def arguments(self, given):
        return list(given)

    def await_server(self, name):
        """Have sessions wait for this MCP server, if the client can be told to."""

    def trust(self, folder):
        pass

    def ready(self, session):
        return self.idle(session)

    def idle(self, session):
        screen = session.screen()
        return self.prompt_sign in screen and self.busy_sign not in screen

    def begin_afresh(self, session):
        """Leave the conversation for a new one in the same terminal."""
        session.submit("/new")

    def processes(self, session):
        return [session.process]


def _recognise(request, sessions):
    """Who may be asking, likeliest first, where sessions share a daemon and so an address.

    Two sessions cannot be told apart if they open with the same prompt at the same moment.
    """
    if not request.conversation:
        return []
    known = [s for s in sessions if s.conversation == request.conversation]
    typed = [s for s in sessions if any(text in request.new_text for text in s.typed)]
    unprompted = [s for s in sessions if s.alive() and not s.conversation and str(s.cwd) in request.text]
    if len(unprompted) > 1:
        unprompted = []
    # A conversation whose terminal has closed may have been resumed in another.
    return [s for s in known if s.alive()] or typed or known or unprompted


def merge(table, changes):
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            merge(table[key], value)
        elif isinstance(value, list) and isinstance(table.get(key), list):
            table[key] += [item for item in value if item not in table[key]]
        else:
            table[key] = value
    return table


def merge_json(path, changes):
    table = json.loads(path.read_text()) if path.exists() else {}
    replace(path, json.dumps(merge(table, changes), indent=2))


def replace(path, text):
    """Write in one step, because running clients watch their settings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(text)
    draft.replace(path)
