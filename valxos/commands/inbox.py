"""valxos-inbox"""

from ..client import letters
from ..model.errors import BadInput
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import NO_ANSWER, Arguments, Command, Console, Flag, launch, operator


def run(arguments: Arguments, console: Console) -> int:
    if arguments.has("--ack"):
        return _acknowledge(arguments, console)
    if arguments.words:
        raise BadInput(f"unexpected word {arguments.words[0][:40]!r}: to acknowledge a letter, use --ack ID")
    limit, after = arguments.number("--limit", 20), arguments.number("--after", 0, least=0)
    marking, uninjected = arguments.truth("--mark-delivered", True), not arguments.truth("--include-injected", True)
    seconds = arguments.duration("--wait")
    console.on_refusal = {}
    clerk, root = console.clerk, console.office.paths.root
    clerk.expect(arguments.get("--self"), "reader-claim")
    with letters.await_mail(clerk, seconds or 0, limit, after, uninjected=uninjected) as wait:
        inbox = wait.finish()
        listed = inbox.once_shown() if marking else inbox
        console.show(lambda: wire.inbox(listed, root), lambda style: terminal.inbox(listed, root, style))
        if marking:
            letters.mark_shown(clerk, inbox.shown, "inbox")
    operator.mention_mail(console)
    return 0 if inbox.letters or seconds is None else NO_ANSWER


def _acknowledge(arguments: Arguments, console: Console) -> int:
    arguments.refuse_together("--ack", "--limit", "--after", "--wait", "--include-injected", "--mark-delivered")
    ids = arguments.every("--ack") + arguments.words
    console.on_refusal = {"acked": False, "msg_id": ids[0]}
    console.clerk.expect(arguments.get("--self"), "signer-claim")
    ended = letters.acknowledge(console.clerk, ids)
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
