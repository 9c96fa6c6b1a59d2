"""valxos-inbox"""

from __future__ import annotations

from ..model.errors import BadInput
from ..model.reports import Inbox
from ..model.turn import Shown
from ..office import acknowledging, identity, notices, reading, waiting
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import NO_ANSWER, Arguments, Command, Console, Flag, launch


def run(arguments: Arguments, console: Console) -> int:
    if arguments.has("--ack"):
        return _acknowledge(arguments, console)
    if arguments.words:
        raise BadInput(f"unexpected word {arguments.words[0][:40]!r}: to acknowledge a letter, use --ack ID")
    limit, after = arguments.number("--limit", 20), arguments.number("--after", 0, least=0)
    marking, uninjected = arguments.truth("--mark-delivered", True), not arguments.truth("--include-injected", True)
    seconds = arguments.duration("--wait")
    console.on_refusal = {}
    office, caller = console.office, console.caller
    identity.check_claim(office, caller, arguments.get("--self"), "reader-claim")

    def look() -> Inbox:
        return reading.collect(office, caller, limit, after, uninjected=uninjected)

    notices.review(office, caller.name)
    if seconds is None:
        _show(look(), marking, console)
        return 0
    with waiting.listener(office, caller) as bell:
        for _ in waiting.looks(bell, seconds):
            if (found := look()).letters:
                break
        _show(found, marking, console)
    return 0 if found.letters else NO_ANSWER


def _show(found: Inbox, marking: bool, console: Console) -> None:
    office, listed = console.office, found.once_shown() if marking else found
    root = office.paths.root
    console.show(lambda: wire.inbox(listed, root), lambda style: terminal.inbox(listed, root, style))
    console.on_refusal = None
    if marking:
        whole, copies = (tuple(item.letter for item in items) for items in (found.letters, found.copies))
        reading.record_shown(office, found.caller, Shown(whole=whole, copies=copies), "inbox")


def _acknowledge(arguments: Arguments, console: Console) -> int:
    arguments.refuse_together("--ack", "--limit", "--after", "--wait", "--include-injected", "--mark-delivered")
    ids = arguments.every("--ack") + arguments.words
    console.on_refusal = {"acked": False, "msg_id": ids[0]}
    identity.check_claim(console.office, console.caller, arguments.get("--self"), "signer-claim")
    ended = acknowledging.acknowledge(console.office, console.caller, ids)
    console.show(lambda: wire.acknowledged(ended), lambda style: terminal.done("Acknowledged", ended, style))
    return 0


COMMAND = Command(
    name="valxos-inbox",
    group="Mail",
    summary="List your letters, oldest first, or acknowledge them. Each is listed until it is acknowledged.",
    usage="[--wait SECONDS] | --ack ID [ID...]",
    words=(0, None),
    flags=(
        Flag("--ack", "ID", "end these letters; the start of an id will do"),
        Flag("--wait", "SECONDS", "if there is no mail, wait for some; exit 4 if none comes"),
        Flag("--limit", "N", "list at most this many (20)"),
        Flag("--after", "SEQ", "list only letters past this seq"),
        Flag("--include-injected", "BOOL", "false leaves out what a monitor has printed"),
        Flag("--mark-delivered", "BOOL", "false looks without marking anything"),
        Flag("--self", "NAME", "refuse unless you are this name"),
    ),
    examples=("VALXOS_SELF=bo valxos-inbox", "VALXOS_SELF=bo valxos-inbox --ack msg-52b0c1de"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
