"""valxos-send"""

import os
from collections.abc import Sequence

from ..client import letters
from ..client.waiting import Wait
from ..host import files
from ..model.address import split_addresses
from ..model.errors import BadInput
from ..model.letter import BODY_BYTES, Draft, body_too_large, checked
from ..model.reports import Outcome, Posting
from ..views import reasons
from ..views.terminal import mail as terminal
from ..views.text import visible
from ..views.wire import mail as wire
from .cli import NO_ANSWER, Arguments, Command, Console, Flag, launch

_LONGEST_FILE = 4 * BODY_BYTES + 4  # a body at the limit, saved as UTF-32


def run(arguments: Arguments, console: Console) -> int:
    draft = _draft(arguments)
    bodies_only = arguments.has("--print-body")
    console.on_refusal = None if bodies_only else {"sent": False}
    console.clerk.expect(arguments.get("--self") or arguments.get("--from"), "sender-claim")
    sent = letters.post(console.clerk, draft)
    if console.as_text and not bodies_only:
        console.say(terminal.posting(sent, console.style))
    else:
        _warn_of_typos(sent, console)
    if draft.wait_seconds is not None:
        return _await_answers(sent, draft, console, bodies_only=bodies_only, ack=arguments.has("--ack"))
    if not console.as_text:
        console.show(lambda: wire.posting(sent, broadcast=draft.broadcast), str)
    return 0


def _draft(arguments: Arguments) -> Draft:
    get, has = arguments.get, arguments.has
    draft = Draft(
        body="unread",
        to=split_addresses(get("--to") or ""),
        subject=get("--subject"),
        thread=get("--thread-id"),
        priority=get("--priority"),
        type=get("--type"),
        key=get("--msg-id"),
        strict=has("--strict"),
        broadcast=has("--broadcast"),
        same_repository=has("--same-repo"),
        reply_to=get("--reply-to"),
        reply_all=has("--reply-all"),
        keep_open=has("--keep-open"),
        outcome=get("--outcome"),
        expires_seconds=arguments.duration("--expires"),
        wait_seconds=arguments.duration("--wait"),
        replaces=get("--replaces"),
    )
    if has("--replaces") and not draft.replaces:
        raise BadInput("--replaces needs the id of a letter")
    if draft.wait_seconds is None and (has("--ack") or has("--print-body")):
        raise BadInput("--ack and --print-body are about the answer: add --wait SECONDS")
    if not (draft.to or draft.reply_to or draft.broadcast or draft.replaces):
        raise BadInput("no recipient: give --to NAME, --reply-to ID or --broadcast")
    checked(draft)  # before a pipe's text is used up
    return checked(draft.replace(body=read_body(arguments, arguments.words)))


def read_body(arguments: Arguments, words: Sequence[str]) -> str:
    text, path = arguments.get("--body"), arguments.get("--body-file")
    given = (text is not None) + (path is not None) + bool(words)
    if given > 1:
        raise BadInput(
            "the body is given twice: use one of --body (with its text in quotes), --body-file or plain words"
        )
    if not given:
        raise BadInput("no body: give --body TEXT, or --body-file FILE (- is stdin)")
    if path is None:
        return " ".join(words) if text is None else text
    source = "stdin" if path == "-" else path
    try:
        with open(0 if path == "-" else os.path.expanduser(path), "rb") as file:
            data = file.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise BadInput(f"cannot read the body from {source}: {error.strerror}") from None
    if len(data) > _LONGEST_FILE:
        raise body_too_large()
    return files.decode(data, source)


def _warn_of_typos(sent: Posting, console: Console) -> None:
    """A script does not read the JSON, but its author may see stderr."""
    for posted in sent.letters:
        if posted.blocker and posted.blocker.suggestions:
            console.warn(f"warning: {wire.waiting(posted.blocker)['message']}")
    for warning in sent.warnings:
        console.warn(f"warning: {warning}")


def _await_answers(sent: Posting, draft: Draft, console: Console, *, bodies_only: bool, ack: bool) -> int:
    clerk, result = console.clerk, wire.posting(sent, broadcast=draft.broadcast)
    with letters.await_answers(clerk, sent, draft.wait_seconds or 0) as wait:
        outcome, now = _finish(wait, console), clerk.office.now()
        if bodies_only:
            outcome = outcome.replace(questions=())
            _print_bodies(outcome, console)
        else:
            console.show(
                lambda: {**result, **wire.outcome(outcome, now, several=sent.several, acking=ack)},
                lambda style: terminal.outcome(outcome, now, style, acking=ack),
            )
        letters.mark_shown(clerk, outcome.shown, "wait")
        # Only once they are out. One whose sender waits in turn is ended by the reply to it.
        if ack and (ids := [reply.letter.id for reply in outcome.replies if not reply.letter.awaited_until]):
            letters.acknowledge(clerk, ids)
    return 0 if outcome.reason == "answered" else NO_ANSWER


def _finish(wait: Wait[Outcome], console: Console) -> Outcome:
    """A person at a terminal is told how the wait stands, whenever that changes."""
    said = ""
    for bell, pause in wait.pauses():
        if console.as_text and os.isatty(1) and os.isatty(2) and (words := reasons.awaited(wait.found)) != said:
            console.warn(said := words)
        bell.wait(pause)
    return wait.found


def _print_bodies(outcome: Outcome, console: Console) -> None:
    """Exact, but for a last newline; only a terminal gets escapes."""
    for reply in outcome.replies:
        body = reply.letter.body
        console.say((visible(body) if os.isatty(1) else body).removesuffix("\n"))
    if outcome.reason != "answered":
        console.warn(wire.wait_ending(outcome))


COMMAND = Command(
    name="valxos-send",
    group="Mail",
    summary="Send a letter. It is on the disk when this returns, and stays until it is acknowledged.",
    usage="(--to NAME | --reply-to ID | --replaces ID | --broadcast) (--body TEXT | --body-file FILE | WORDS...)",
    words=(0, None),
    flags=(
        Flag("--to", "NAME", "name, name#id, name@session, a,b or table:NAME"),
        Flag("--body", "TEXT", "the letter"),
        Flag("--body-file", "FILE", "read the letter from a file; - is stdin"),
        Flag("--subject", "TEXT", "one line"),
        Flag("--priority", "LEVEL", "low (wakes nobody), normal, high or critical"),
        Flag("--type", "TYPE", "message, task, response, status or broadcast"),
        Flag("--reply-to", "ID", "answer this letter, and acknowledge it"),
        Flag("--reply-all", "", "answer its other recipients too"),
        Flag("--keep-open", "", "answer it without acknowledging it"),
        Flag("--outcome", "WORD", "end the task that you reply to: done, failed or released"),
        Flag("--wait", "SECONDS", "wait for the answer; exit 4 if none comes"),
        Flag("--ack", "", "with --wait: acknowledge the answer once it is printed"),
        Flag("--print-body", "", "with --wait: print only the answer's body"),
        Flag("--replaces", "ID", "withdraw this letter of yours, and send this one to its readers"),
        Flag("--expires", "TIME", "stop waking for it after this long: 90s, 30m, 2h, 1d"),
        Flag("--broadcast", "", "send to everyone else in service"),
        Flag("--same-repo", "", "broadcast only to this repository's worktrees"),
        Flag("--strict", "", "refuse a name that nobody in service has"),
        Flag("--thread-id --thread", "ID", "put it in this thread"),
        Flag("--msg-id", "KEY", "its id; sending again with the same key makes no twin"),
        Flag("--self", "NAME", "refuse to send unless you are this name"),
        Flag("--from", "NAME", "the same as --self"),
    ),
    examples=(
        'VALXOS_SELF=ada valxos-send --to bo --body "The build is green."',
        "git diff | valxos-send --to reviewer --type task --body-file - --wait 300",
    ),
    run=run,
)


def main() -> None:
    launch(COMMAND)
