"""A real lead, and a pool of real workers of two makes."""

import json
import re
import threading

from tests.rigs import say, shell, wait_until

from . import plugin, wired
from .plugin import chairs, turn

HANDOUT = r"letter (task-[0-9a-f]+\.\d+)"


def test_a_lead_gets_six_results_from_one_wait_although_a_worker_is_killed(rig):
    plugin.install(rig)
    codex = wired.install(rig, "codex")
    lead, victim, steady = (plugin.terminal(rig, env={"VALXOS_SELF": name}) for name in ("lead", "crew", "crew"))
    other = codex.terminal(cwd=rig.worktree("coder"))
    turn(other)
    rig.run("valxos-messenger", "table", "create", "crew", "coder")
    wait_until(lambda: [chair["state"] for chair in chairs(rig)] == ["idle"] * 4, "four idle chairs")
    in_mid_task = threading.Event()

    def finish(tool):
        def step(request):
            job = re.findall(r"> JOB-(\d)", request.text)[-1]
            return tool("send", reply_to=request.find(HANDOUT), outcome="done", body=f"RESULT-{job}")

        return step

    def note(request):
        return plugin.tool("send", reply_to=request.find(HANDOUT), body="HALF-WAY")

    victim.on("it is a task", note, lambda _: in_mid_task.set(), shell("sleep 120"))
    steady.on("it is a task", finish(plugin.tool), say("FINISHED"), times=None)
    # This one forgets the outcome until it is asked.
    other.on("it is a task", say("ALL-DONE"), times=None)
    other.on("no outcome yet", finish(wired.tool), say("FINISHED"), times=None)
    orders = [*({"body": f"JOB-{number}"} for number in range(1, 6)), {"body": "JOB-6", "after": [1, 2, 3, 4, 5]}]
    lead.on("HAND-IT-OUT", plugin.tool("task", action="add", to="any:crew", tasks=orders, wait_seconds=300))
    lead.prompt("HAND-IT-OUT")
    wait_until(in_mid_task.is_set, "a worker to be in mid-task", 120)
    victim.kill()

    results = lead.wait_for("RESULT-6", timeout=240).new_text
    assert [results.count(f"RESULT-{number}") for number in range(1, 7)] == [1] * 6
    assert results.count("goes on. crew#") == 1  # the quiet notice comes with the same request
    (heir,) = (request for worker in (steady, other) for request in worker.seen("had this task before"))
    assert "| HALF-WAY" in heir.new_text
    (last,) = (request for worker in (steady, other) for request in worker.seen("> JOB-6"))
    assert all(f"| RESULT-{number}" in last.new_text for number in range(1, 6))
    tasks = json.loads(rig.run("valxos-messenger", "task", "list").stdout)["tasks"]
    assert {(each["state"], each["owner"].partition("#")[0]) for each in tasks} == {("done", "crew"), ("done", "coder")}
    assert other.count("no outcome yet") == other.count("it is a task") and not other.count("unacknowledged")
