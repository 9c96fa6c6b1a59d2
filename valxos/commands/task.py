"""valxos-messenger task"""

from collections.abc import Sequence

from ..client import letters, tasks
from ..model.address import split_addresses
from ..model.errors import BadInput
from ..model.letter import LONGEST_SECONDS, Draft
from ..model.task import Order, Report, checked_order
from ..views.terminal import tasks as terminal
from ..views.wire import mail
from ..views.wire import tasks as wire
from .cli import NO_ANSWER, Arguments, Command, Console, Flag
from .cli.actions import Action, dispatch, section
from .send import read_body

_OUTCOMES = {"done": "done", "fail": "failed", "release": "released"}
_EXIT_CODES = {"done": 0, "not-done": 1}


def _add(arguments: Arguments, console: Console) -> int:
    get, seconds = arguments.get, arguments.duration("--wait")
    after = [part.strip() for given in arguments.every("--after") for part in given.split(",")]
    if "" in after:  # a script's unset variable must not let the task start early
        raise BadInput("--after has an empty id: give the id of each task that must be done first")
    order = Order(
        to=get("--to") or "",
        body="unread",
        subject=get("--subject"),
        priority=get("--priority"),
        key=get("--msg-id"),
        after=tuple(dict.fromkeys(after)),
        delay_seconds=arguments.duration("--in"),
    )
    checked_order(order)  # before a pipe's text is used up
    (added,) = tasks.add(console.clerk, [order.replace(body=read_body(arguments, arguments.words[1:]))])
    console.on_refusal = {"task_id": added.task.id}  # whatever fails from here on, the task is stored
    if seconds is None:
        return _print(added, console)
    return _await([added.task.id], seconds, console, alone=True)


def _take(arguments: Arguments, console: Console) -> int:
    seconds, lease = arguments.duration("--wait") or 0, arguments.duration("--lease")
    with tasks.take(console.clerk, arguments.words[1], seconds, lease) as wait:
        found = wait.finish()
    console.show(
        lambda: {"task": found and wire.whole(found)},
        lambda style: terminal.whole(found, style) if found else "No task is open.",
    )
    return 0 if found else NO_ANSWER


def _conclude(arguments: Arguments, console: Console) -> int:
    action, typed, *words = arguments.words
    draft = Draft(body=read_body(arguments, words), key=arguments.get("--msg-id"), subject=arguments.get("--subject"))
    sent = letters.post(console.clerk, draft.replace(reply_to=typed, outcome=_OUTCOMES[action]))
    ended = {"task_id": sent.letters[0].letter.thread, "outcome": _OUTCOMES[action]}
    console.show(lambda: {**mail.posting(sent), **ended}, lambda style: style("", " ".join(ended.values())))
    return 0


def _list(arguments: Arguments, console: Console) -> int:
    clerk = console.clerk
    found = tasks.listing(
        clerk, arguments.get("--state"), arguments.number("--limit", 100), mine=arguments.has("--mine")
    )
    console.show(
        lambda: {"tasks": list(map(wire.line, found))}, lambda s: terminal.listing(found, clerk.office.now(), s)
    )
    return 0


def _show(arguments: Arguments, console: Console) -> int:
    found = tasks.show(console.clerk, arguments.words[1])
    console.show(lambda: wire.whole(found), lambda style: terminal.whole(found, style))
    return 0


def _wait(arguments: Arguments, console: Console) -> int:
    seconds, ids = arguments.duration("--wait"), split_addresses(",".join(arguments.words[1:]))
    return _await(ids, LONGEST_SECONDS if seconds is None else seconds, console, first=arguments.has("--any"))


def _change(arguments: Arguments, console: Console) -> int:
    action, typed = arguments.words
    return _print((tasks.cancel if action == "cancel" else tasks.retry)(console.clerk, typed), console)


def _reassign(arguments: Arguments, console: Console) -> int:
    return _print(tasks.reassign(console.clerk, arguments.words[1], arguments.get("--to") or ""), console)


def _print(report: Report, console: Console) -> int:
    console.show(lambda: wire.line(report), lambda style: terminal.brief(report, style))
    return 0


def _await(ids: Sequence[str], seconds: float, console: Console, *, first: bool = False, alone: bool = False) -> int:
    with tasks.await_outcomes(console.clerk, ids, seconds, first=first) as wait:
        found = wait.finish()
        console.show(
            lambda: {**wire.whole(found.reports[0]), "reason": found.reason} if alone else wire.waited(found),
            lambda style: terminal.waited(found, style),
        )
        tasks.mark_given(console.clerk, [each.result for each in found.reports if each.result])
    return _EXIT_CODES.get(found.reason, NO_ANSWER)


_LETTER = "--body --body-file --subject --msg-id"
_OUTCOME = Action(usage="ID BODY", text="", run=_conclude, flags=_LETTER, words=(1, None))
ACTIONS = {
    "add": Action(
        usage="--to NAME BODY",
        text="give a task to a name, or with any:POOL to one member of a pool",
        run=_add,
        flags=f"{_LETTER} --to --priority --after --in --wait",
        words=(0, None),
    ),
    "take": Action(
        usage="POOL",
        text="take its next task; exit 4 if there is none",
        run=_take,
        flags="--wait --lease",
        words=(1, 1),
    ),
    "done": _OUTCOME.replace(text="end a task that you hold, with its result"),
    "fail": _OUTCOME.replace(text="end it as failed, with the reason"),
    "release": _OUTCOME.replace(text="give it back, with a note for the next holder"),
    "list": Action(text="list tasks, unfinished first", run=_list, flags="--state --mine --limit"),
    "show": Action(usage="ID", text="show its state, owner, attempts, notes and result", run=_show, words=(1, 1)),
    "wait": Action(
        usage="ID...",
        text="wait for outcomes; exit 0 if all are done, 4 if the time is up, else 1",
        run=_wait,
        flags="--wait --any",
        words=(1, None),
    ),
    "cancel": Action(usage="ID", text="end it, and tell its holder", run=_change, words=(1, 1)),
    "retry": Action(usage="ID", text="try a stuck, failed or cancelled task again", run=_change, words=(1, 1)),
    "reassign": Action(
        usage="ID --to NAME", text="give it to another name or pool", run=_reassign, flags="--to", words=(1, 1)
    ),
}


def run(arguments: Arguments, console: Console) -> int | None:
    return dispatch(COMMAND, ACTIONS, arguments, console, default="list")


COMMAND = Command(
    name="valxos-messenger task",
    group="Teamwork",
    summary="Hand out work that has one owner and ends in a result. If its owner dies, it goes to the next.",
    usage="ACTION [OPTIONS]",
    words=(0, None),
    details=section("Actions", ACTIONS),
    flags=(
        Flag("--to", "NAME", "a name, or any:POOL"),
        Flag("--body", "TEXT", "the BODY; plain words will do too"),
        Flag("--body-file", "FILE", "read the BODY from a file; - is stdin"),
        Flag("--subject", "TEXT", "one line"),
        Flag("--priority", "LEVEL", "low, normal, high or critical; the most urgent is handed out first"),
        Flag("--after", "ID,...", "hand it out once these are done, with their results"),
        Flag("--in", "TIME", "hand it out after this long: 90s, 20m, 2h"),
        Flag("--msg-id", "KEY", "the same key again makes no twin; it also serves you as an ID"),
        Flag("--wait --timeout", "SECONDS", "how long add, take or wait may wait; wait has no limit without it"),
        Flag("--any", "", "end the wait at the first outcome"),
        Flag("--lease", "TIME", "lose the task after this long with no note (10m for a script)"),
        Flag("--state", "STATE", "list only waiting, open, taken, done, failed, cancelled or stuck ones"),
        Flag("--mine", "", "list only those that you asked for or have held"),
        Flag("--limit", "N", "list at most this many (100)"),
    ),
    examples=(
        'valxos-messenger task add --to any:crew --body "Fix the flaky login test." --wait 600',
        "valxos-messenger task take crew --wait 60",
        'valxos-messenger task done task-5f0c1e9a7b --body "Fixed in 3d2c48a."',
    ),
    run=run,
)
