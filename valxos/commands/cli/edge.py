"""A command's edge, where every ending becomes an exit code and at most one line on stderr."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from ... import __version__, harnesses
from ...host import failures
from ...model.errors import AfterCommit, BadInput, OfficeFailure, Problem
from ...views.wire import problems
from .command import Command
from .console import Console

REFUSED, USAGE, ALREADY_RUNNING, NO_ANSWER, STORED = 1, 2, 3, 4, 5
INTERRUPTED, PIPE_CLOSED = 130, 141


def launch(command: Command, argv: Sequence[str] | None = None) -> None:
    """Never returns. Output is unbuffered, and tidying the interpreter would only add 4 ms."""
    console = Console(command.name)
    try:
        code = _run(command, sys.argv[1:] if argv is None else argv, console)
        with suppress(OSError, Problem):  # the answer has been given
            console.close()
    except (BrokenPipeError, KeyboardInterrupt) as error:
        if stored := console.account_for(error):
            console.warn(str(stored))
        code = PIPE_CLOSED if isinstance(error, BrokenPipeError) else INTERRUPTED
    except Exception as error:
        console.warn(
            f"{error.strerror}: {error.filename or 'output'}"
            if isinstance(error, OSError)
            else failures.describe(error)
        )
        code = REFUSED
    os._exit(code)


def _run(command: Command, argv: Sequence[str], console: Console) -> int:
    try:
        arguments = command.parse(argv)
        if arguments.has("--help") or arguments.has("--version"):
            console.say(command.help() if arguments.has("--help") else f"VALXOS Messenger {__version__}")
            return 0
        arguments.refuse_together("--json", "--text")
        console.as_text = not arguments.has("--json") and (
            console.as_text or command.prints_text or arguments.has("--text")
        )
        return command.run(arguments, console) or 0
    except BrokenPipeError:
        raise
    except Exception as error:
        problem = console.account_for(error) or error
        if not isinstance(problem, Problem):
            raise
        return _report(problem, console)


def _report(problem: Problem, console: Console) -> int:
    if isinstance(problem, OfficeFailure):
        problem = harnesses.explained(problem, console.settings)
    console.warn(str(problem))
    if isinstance(problem, BadInput):
        return USAGE
    if console.on_refusal is not None and not console.as_text:
        refusal = problems.failed(console.on_refusal, problem)
        with suppress(OSError):  # stderr and the exit code have said it
            console.show(lambda: refusal, str)
    if isinstance(problem, AfterCommit):
        return STORED
    return ALREADY_RUNNING if problem.code == "already-running" else REFUSED
