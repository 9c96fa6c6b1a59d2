"""Tasks: how soon one is taken, what a long history costs, and how soon one gets past a death."""

import json
import time

from tests.support import acts, wait_until
from valxos.client import tasks
from valxos.host import bell
from valxos.model.letter import Draft
from valxos.model.task import MOST_AT_ONCE, Order
from valxos.office.tasks import asking, handouts, outcomes
from valxos.store import tasks as stored

from . import timing
from .agents import ASLEEP_SECONDS
from .rows import Figure, prove, row
from .site import BIN

ORDER = Order(to="any:crew", body="Fix the flaky login test.")


@row
def taking(bench):
    """From the start of an add to the task in the hands of a script that was waiting."""
    site = bench.site()
    lead = site.guichet(site.own_session("lead"))

    def until_printed(command, topic, marker, call):
        reader = site.start(BIN / "valxos-messenger", *command, "--wait", "60", env={"VALXOS_SELF": "bot"})
        wait_until(lambda: bell.Bells(site.paths).is_listening(bell.WAITER, bell.name_topic(topic)), "the reader")
        time.sleep(ASLEEP_SECONDS)
        call()
        first, came_at = reader.stdout.readline(), timing.now()
        printed = (first + reader.stdout.read()).decode()
        prove(marker in printed and reader.wait() == 0, "the reader gets it", printed)
        return came_at - lead.answer().asked_at, json.loads(printed)

    def task():
        marker, body = bench.letter()
        order = {"to": "any:crew", "tasks": [{"body": body}]}
        ms, got = until_printed(("task", "take", "crew"), "any:crew", marker, lambda: lead.begin("task", **order))
        site.timed("valxos-messenger", "task", "done", got["task"]["task_id"], "done", env={"VALXOS_SELF": "bot"})
        return ms

    def letter():
        marker, body = bench.letter()
        ms, _ = until_printed(("inbox",), "bot", marker, lambda: lead.begin("send", to="bot", body=body))
        site.clear("bot")
        return ms

    samples = timing.interleave(bench.pick(30, 3), task, letter)
    yield Figure("A task, from add to a waiting take", *samples, "a letter to a waiting reader", at_most=2)


@row
def queue(bench):
    """Taking a task from a long queue, after a long history."""
    finished, unfinished = bench.pick((100_000, 10_000), (1_000, 500))

    def taker(finished, unfinished):
        office = bench.enter_context(bench.site().office())
        _fill(office, finished, unfinished)
        bot = acts.clerk(office, "bot")

        def take():
            started = timing.now()
            with tasks.take(bot, "crew", 0) as wait:
                taken = prove(wait.finish(), "a task is taken")
            ms = timing.now() - started
            acts.send(office, "bot", reply_to=taken.handout, outcome="done")
            tasks.add(acts.clerk(office, "lead"), [ORDER])
            return ms

        return take

    samples = timing.interleave(bench.pick(100, 10), taker(finished, unfinished), taker(0, 100))
    yield Figure(
        f"Taking a task, with {finished:,} finished and {unfinished:,} open", *samples, "100 open", at_most=1.5
    )


def _fill(office, finished, unfinished):
    """By the use cases themselves, many to a transaction."""
    lead, bot = acts.caller("lead"), acts.caller("bot")
    for number in range(0, finished + unfinished, MOST_AT_ONCE):
        with office.write() as write:
            asking.add(write, lead, [ORDER] * MOST_AT_ONCE)
            for _ in range(MOST_AT_ONCE if number < finished else 0):
                task = handouts.take(write, bot, ORDER.to, None)
                outcomes.post(write, bot, Draft(reply_to=task.id, outcome="done", body="Fixed."))
    prove(stored.count_unfinished(office.db) == unfinished, "the queue has its length")


@row
def handover(bench):
    """From a holder's death to the ring of the next idle member, with no daemon."""

    def member(site):
        session = site.session("crew")
        site.hook(session, "Stop", stop_hook_active=False)
        session.register(status="idle")
        return session

    def sample(number):
        site = bench.site()
        holder = member(site)
        site.timed("valxos-messenger", "task", "add", "--to", ORDER.to, ORDER.body, env={"VALXOS_SELF": "lead"})
        heir = member(site)
        site.guichet(heir)
        time.sleep(0.5 + number)  # a death falls anywhere between two of its looks
        prove(not heir.rings(), "the task stays with its living holder")
        killed_at = timing.now()
        holder.kill()
        heir.rings(1)
        seconds = (timing.now() - killed_at) / 1000
        shown = site.hook(heir, "UserPromptSubmit", prompt=heir.rings()[0]).out
        prove(ORDER.body in shown and "had this task before" in shown, "the next member is shown the task", shown)
        return seconds

    slowest = max(map(sample, range(bench.pick(5, 1))))
    yield Figure("A dead holder's task, to the next idle member (the slowest)", slowest, unit="s", at_most=10)
