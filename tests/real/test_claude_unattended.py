"""One-shot `claude -p` runs: they leave nothing behind, take no live session's mail, and keep their result."""

import json
import threading

from tests.real.plugin import (
    EAGER,
    RING,
    ack,
    chairs,
    install,
    listener,
    ours,
    result_of,
    send,
    status,
    terminal,
    tool,
    wake,
)
from tests.rigs import say, shell, wait_until

NAMED = {"VALXOS_SELF": "bo"}


def one_shot(rig, *steps, **options):
    rig.model.on("ONE-SHOT", *steps, say("ITS-OWN-RESULT"))
    run = rig.claude.once("ONE-SHOT", "--output-format", "json", **options)
    assert json.loads(run.stdout)["result"] == "ITS-OWN-RESULT"
    assert not run.seen(RING)
    return run


def test_after_twenty_runs_under_one_name_a_letter_reaches_the_live_session_unaided(rig):
    install(rig)
    over = threading.Event()
    rig.model.on("TO-BE-KILLED", lambda _: over.wait(300), times=None)
    for _ in range(5):
        doomed = rig.claude.once("TO-BE-KILLED", env=NAMED, wait=False)
        others = [rig.claude.once("TO-FINISH", env=NAMED, wait=False) for _ in range(3)]
        doomed.wait_for("you are bo ", timeout=120)
        doomed.kill()
        for run in others:
            run.wait_exit()
            assert (run.returncode, run.count("you are bo ")) == (0, 1)
    over.set()
    wait_until(lambda: not ours(), "the runs' Guichets to end")

    bo = terminal(rig, env=NAMED)
    sent, woken = wake(rig, bo, "bo", "FOR-THE-LIVE-ONE")

    assert "attente" not in sent
    assert "shared with" not in woken.new_text
    assert [chair["pid"] for chair in chairs(rig)] == [bo.pid]
    assert set(ours()) == {listener(bo.process, "courier"), listener(bo.process, "monitor")}


def test_a_run_beside_a_live_session_takes_none_of_its_mail(rig):
    install(rig)
    folder = rig.worktree("bo")
    bo = terminal(rig, cwd=folder)
    for number, env in enumerate(({}, NAMED)):
        letters = [send(rig, "bo", f"NOT-YOURS-{number}-BEFORE", "--priority", "low")]

        def write(_, number=number, letters=letters):
            letters.append(send(rig, "bo", f"NOT-YOURS-{number}-DURING"))
            bo.wait_for(f"NOT-YOURS-{number}-DURING")  # the run makes no mail wait

        run = one_shot(rig, tool("inbox"), write, shell("valxos-inbox"), cwd=folder, env=EAGER | env)

        _, by_tool, by_shell = run.seen()
        assert "No mail." in by_tool.new_text and result_of(by_shell)["count"] == 0
        assert not run.seen("NOT-YOURS")
        assert bo.count(f"NOT-YOURS-{number}-") == 2
        assert "attente" not in letters[1]


def test_a_run_alone_is_shown_its_mail_only_if_it_was_named_and_keeps_its_result(rig):
    install(rig)
    folder = rig.worktree("bo")
    early, late = send(rig, "bo", "BEFORE-THE-RUN"), []

    assert not one_shot(rig, shell("true"), cwd=folder, env=EAGER).seen("BEFORE-THE-RUN")
    run = one_shot(
        rig,
        *(ack, lambda _: send(rig, "bo", "DURING-A-TOOL"), shell("true")),
        lambda _: late.append(send(rig, "bo", "DURING-THE-ANSWER")),
        cwd=folder,
        env=EAGER | NAMED,
    )

    first, _, last = run.seen()
    assert "> BEFORE-THE-RUN\n" in first.new_text
    assert "> DURING-A-TOOL\n" in last.new_text
    assert status(rig, early)["stage"] == "acked"
    assert late[0]["attente"]["motif"] == "unattended"
    assert status(rig, late[0])["stage"] == "waiting"
