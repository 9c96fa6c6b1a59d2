"""Whatever happens, and in whatever order, no task has two owners and none is lost."""

import random
from collections import Counter

import pytest

from tests.support import acts
from tests.support.tasks import add, cancel, end, retry, show, take
from valxos.model.errors import Refusal
from valxos.model.task import NEXT, Event, State
from valxos.office.tasks import keep_up
from valxos.office.tasks.reports import find, whole
from valxos.store import events


def test_only_done_is_final_and_every_other_state_can_lead_to_it():
    leading = {State.DONE}
    for _ in State:
        leading |= {state for (state, _), after in NEXT.items() if after in leading}
    assert leading == set(State) and {event for _, event in NEXT} == set(Event)
    assert set(State) - {state for state, _ in NEXT} == {State.DONE}


class World:
    """It remembers what each agent was told, and holds the office to that."""

    def __init__(self, office, clock, worker, seed):
        self.office, self.clock, self.worker, self.random = office, clock, worker, random.Random(seed)
        self.needs, self.results, self.accepted = {}, {}, set()
        self.sessions, self.claims, self.seen = [], [], Counter()

    def add(self):
        after = tuple(self.random.sample(list(self.needs), min(len(self.needs), self.random.choice([0, 0, 0, 1, 2]))))
        to, delay = self.random.choice(["any:crew"] * 3 + ["solo"]), self.random.choice([None, None, 300])
        key = f"key-{len(self.needs)}"
        task = add(self.office, to=to, after=after, delay_seconds=delay, key=key)
        assert add(self.office, to=to, key=key) == task
        self.needs[task] = after

    def start(self):
        if len(self.sessions) < 4:
            self.sessions.append(self.worker(self.random.choice(["crew", "crew", "solo"])))

    def kill(self):
        if self.sessions:
            self.sessions.pop(self.random.randrange(len(self.sessions))).session.kill()

    def turn(self):
        if self.sessions:
            session = self.random.choice(self.sessions)
            caller = session.caller
            self.claims += [
                (caller, x.letter.id) for x in acts.collect(self.office, caller).letters if x.letter.is_handout
            ]
            acts.turn(self.office, session.session)

    def take(self):
        script = self.random.choice(["bot", "cron"])
        if taken := take(self.office, script, lease=self.random.choice([30, 600])):
            self.claims.append((script, taken.handout))

    def answer(self):
        """Anybody who ever had a task may speak up, the dead included: their command may have been under way."""
        if not self.claims:
            return
        who, handout = self.random.choice(self.claims[-self.random.choice([1, 1, 5]) :])
        task, body = handout.partition(".")[0], f"word {self.random.random()}"
        outcome = self.random.choice(["done", "done", "done", "failed", "released", None])
        before = show(self.office, task)
        is_owner = before.task.state == "taken" and before.handout == handout
        try:
            end(self.office, who, handout, outcome, body)
        except Refusal as refusal:
            assert refusal.code == "former-holder" and not is_owner
            assert body in [note.body for note in show(self.office, task).notes]
            self.seen["refused"] += 1
            return
        if outcome:
            assert is_owner and handout not in self.accepted and task not in self.results
            self.accepted.add(handout)
            end(self.office, who, handout, outcome, body)  # as after a crash that hid the answer
        if outcome == "done":
            self.results[task] = body

    def steer(self):
        try:
            self.random.choice([cancel, retry, retry])(self.office, "lead", self.random.choice(list(self.needs)))
        except Refusal as refusal:
            assert refusal.code == "wrong-state"

    def jump(self):
        self.clock.advance(seconds=self.random.choice([20, 130, 700, 86_400, -90, -7_200]))

    def check(self):
        keep_up(self.office)
        roster = self.office.roster()
        reports = {task: whole(roster, find(roster, acts.caller("lead"), task)) for task in self.needs}
        living = {"bot", "cron", *(each.id for each in self.sessions)}
        for task, report in reports.items():
            holders = [attempt.holder for attempt in report.attempts if attempt.ending is None]
            assert holders == ([report.owner] if report.task.state == "taken" else []) and living >= set(holders)
            assert (report.result.body if report.task.state == "done" else None) == self.results.get(task)
            assert not report.attempts or all(needed in self.results for needed in self.needs[task])
            assert report.why or report.task.state not in ("waiting", "open", "stuck")
            self.seen.update([report.task.state, *(attempt.ending for attempt in report.attempts)])
        pooled = [x.owner for x in reports.values() if x.task.state == "taken" and x.task.pool and "#" in x.owner]
        assert len(pooled) == len(set(pooled))

    def drain(self):
        """With willing workers and an asker who retries, every task comes to a result."""
        while self.sessions:
            self.kill()
        self.clock.advance(hours=24 * 365)
        solo = self.worker("solo")
        for task in self.needs:
            if show(self.office, task).task.state in ("stuck", "failed", "cancelled"):
                retry(self.office, "lead", task)
            while taken := take(self.office, "bot"):
                end(self.office, "bot", taken.handout)
            if show(self.office, task).owner == solo.id and show(self.office, task).task.state == "taken":
                solo.end(task)
            assert show(self.office, task).task.state == "done"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_no_task_has_two_owners_or_is_lost_under_deaths_retries_and_clock_jumps(office, clock, worker, seed):
    world = World(office, clock, worker, seed)
    weights = {"add": 1.5, "start": 2, "kill": 2, "turn": 3, "take": 3, "answer": 4, "steer": 2, "jump": 3}
    for name in ["add", *world.random.choices(list(weights), list(weights.values()), k=110)]:
        getattr(world, name)()
        world.check()
    world.drain()
    assert all(world.seen[each] for each in ("died", "lapsed", "refused")) and world.accepted, world.seen
    states, allowed = {}, {(state, after) for (state, _), after in NEXT.items()} | {(None, "waiting")}
    for event in (each for each in events.after(office.db, 0, 10**6) if each.kind == "task"):
        assert (states.get(event.detail["task"]), event.detail["state"]) in allowed
        states[event.detail["task"]] = event.detail["state"]
