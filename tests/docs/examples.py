"""Runs the examples of a page from top to bottom, in one scratch home, and compares what they print with the page.

```console           Each `$ command` runs on a terminal. `box$ command` runs on another machine, with its own home.
                     One that ends in `&` runs on, and so does one whose output ends in `^C`, until then.
                     It must exit 0, unless `echo $?` follows. `claude` and `codex` start a stand-in session.
```agents            Each `● line` is a step of those sessions: see `agents.py`.
```pycon             Is a doctest.
```ANY title="FILE"  Is saved as FILE, for a later command to run.

After the language, `meanwhile` runs a block beside the one before it, and `eventually` repeats each command until its
output is right. A block inside an HTML comment sets the scene. Line breaks, ids and times may differ from the page's,
and `…` stands for any text. An id on the page stands for the same real one throughout.

With UPDATE_DOCS=1, the test writes the real output into the page where it differs.
"""

import doctest
import os
import pty
import re
import signal
import subprocess
import termios
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.docs.agents import Agents
from tests.support import wait_until

UPDATING = bool(os.environ.get("UPDATE_DOCS"))
PATIENCE = 15 if UPDATING else 120
COLUMNS = 110
BLOCK = re.compile(r"^```(?P<language>\w+)(?P<options>[^\n]*)\n(?P<text>.*?)^```$", re.S | re.M)
STEP = {
    "console": re.compile(r"^(?P<machine>\w*)\$ (?P<line>(?:.*\\\n)*.*)\n", re.M),
    "agents": re.compile(r"^(?P<machine>)● (?P<line>.*(?:\n {4}.*)*)\n", re.M),
}
ID = re.compile(r"\b(?:(?:msg|task|req|batch)-[0-9a-f][0-9a-f-]{7,}|127\.0\.0\.1:\d+)")
VARYING = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.-]+Z?|\d\d:\d\d:\d\d|\b\d+ (s|min)\b")


@dataclass
class Step:
    machine: str
    line: str
    shown: str
    place: slice  # of `shown` in the page


def steps_of(block):
    found = list(STEP[block["language"]].finditer(block.string, *block.span("text")))
    assert found and found[0].start() == block.start("text"), f"no command opens this block:\n{block[0]}"
    ends = [each.start() for each in found[1:]] + [block.end("text")]
    places = [slice(each.end(), end) for each, end in zip(found, ends, strict=True)]
    return [Step(*each.groups(), block.string[place], place) for each, place in zip(found, places, strict=True)]


def agrees(shown, printed):
    shown, printed = ("".join(VARYING.sub("~", text).split()) for text in (shown, printed))
    return re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed) is not None


class Command:
    """One command on a terminal of its own. The machine's file `.shell` carries its folder and variables on."""

    def __init__(self, line, home):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, COLUMNS))
        keep = 'status=$?; { export -p; printf "cd %q\\n" "$PWD"; } >~/.next; mv ~/.next ~/.shell; exit $status'
        script = f"exec env {line[:-1]}" if line.endswith("&") else f"{line}\n{keep}"
        self.process = subprocess.Popen(
            ["bash", "-c", f"status=0; . ~/.shell; set -a -o pipefail; (exit $status); {script}"],
            env={**os.environ, "HOME": str(home), "USER": "ada", "NO_COLOR": "1", "VALXOS_WEB_PORT": "0"},
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        self._data = b""
        self._reader = threading.Thread(target=self._read, args=(ours,), daemon=True)
        self._reader.start()

    def _read(self, terminal):
        with suppress(OSError), open(terminal, "rb", buffering=0) as output:  # Linux ends a terminal with an error
            while data := output.read(65536):
                self._data += data

    @property
    def printed(self):
        """What is left on the screen, after any redrawing."""
        screen = self._data.decode(errors="replace").replace("\r\n", "\n").rpartition("\x1b[H")[2]
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|.*\r", "", screen)

    def finish(self):
        self.process.wait(PATIENCE)
        self._reader.join(60)

    def stop(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGTERM)
        self.finish()


class Reading(ExitStack):
    def __init__(self, page):
        super().__init__()
        self.page, self.home = page, Path(os.environ["HOME"])
        self.agents = self.enter_context(Agents(with_tools="```agents" in page.read_text()))
        self.real = {}  # each id on the page, and the real one
        self.variables, self.corrections = {}, []

    def run(self):
        self.callback(self._correct)
        blocks = BLOCK.finditer(self.page.read_text())
        with ThreadPoolExecutor() as pool:
            running = []
            for block in blocks:
                if "meanwhile" not in block["options"]:
                    for each in running:
                        each.result()
                running.append(pool.submit(self._block, block))
            for each in reversed(running):
                each.result()

    def _correct(self):
        text = self.page.read_text()
        for place, printed in sorted(self.corrections, key=lambda each: -each[0].start):
            text = text[: place.start] + printed + text[place.stop :]
        if self.corrections:
            self.page.write_text(text)

    def _block(self, block):
        if title := re.search(r'title="(.+?)"', block["options"]):
            (self.home / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (self.home / title[1]).write_text(block["text"])
        elif block["language"] == "pycon":
            self._doctest(block["text"])
        elif block["language"] in STEP:
            steps = steps_of(block)
            for step, following in zip(steps, [*steps[1:], None], strict=True):
                if block["language"] == "agents":
                    self._compare(step, self.agents.do(self._typed(step), expects_output=bool(step.shown)))
                elif "eventually" in block["options"]:
                    self._await(step, lambda step=step: self._finished(step).printed)
                else:
                    self._command(step, may_fail=following is not None and following.line == "echo $?")

    def _doctest(self, text):
        test, complaints = doctest.DocTestParser().get_doctest(text, self.variables, self.page.name, None, 0), []
        doctest.DocTestRunner(verbose=False).run(test, out=complaints.append, clear_globs=False)
        assert test.examples and not complaints, "".join(complaints)
        self.variables = test.globs

    def _command(self, step, may_fail):
        if launch := re.fullmatch(r"(|.*&& |.*=\S+ )(claude|codex)", step.line):
            self.agents.start(self._finished(step, f"{launch[1]} printenv").printed)
        elif step.line.endswith("&") or step.shown.endswith("^C\n"):
            command = self._start(step, self._typed(step).removesuffix("&") + "&")
            self._await(step, lambda: command.printed + ("" if step.line.endswith("&") else "^C\n"))
            if not step.line.endswith("&"):
                command.stop()
        else:
            command = self._finished(step)
            assert may_fail or command.process.returncode == 0, f"$ {step.line}\n{command.printed}"
            self._compare(step, command.printed)

    def _start(self, step, line):
        home = self.home / step.machine
        home.mkdir(exist_ok=True)
        (home / ".shell").touch()
        command = Command(line, home)
        self.callback(command.stop)
        return command

    def _finished(self, step, line=None):
        command = self._start(step, line or self._typed(step))
        command.finish()
        return command

    def _typed(self, step):
        line = step.line.replace("bin/valxos-", "valxos-")  # a checkout's own commands have their own tests
        return ID.sub(lambda found: self.real.get(found[0], found[0]), line)

    def _await(self, step, look):
        with suppress(TimeoutError):
            wait_until(lambda: agrees(step.shown, self._as_on_page(step, look())), "it", timeout=PATIENCE)
            return
        self._compare(step, look())

    def _compare(self, step, printed):
        printed = self._as_on_page(step, printed)
        if agrees(step.shown, printed):
            return
        assert UPDATING, f"{self.page.name}: {step.line}\n\nThe page has:\n{step.shown}\nIt printed:\n{printed}"
        wrap = textwrap.TextWrapper(COLUMNS, break_long_words=False, break_on_hyphens=False)
        self.corrections.append((step.place, "".join(f"{wrap.fill(line)}\n" for line in printed.splitlines())))

    def _as_on_page(self, step, printed):
        def renamed(found):
            for shown, real in list(self.real.items()):
                if real == found[0]:
                    return shown
            unused = [each for each in ID.findall(step.shown) if each not in self.real and each[:3] == found[0][:3]]
            if unused:
                self.real[unused[0]] = found[0]
            return unused[0] if unused else found[0]

        return ID.sub(renamed, printed.replace(str(self.home / step.machine), "/home/ada"))
