"""The six promises: a state machine drives the real office beside a model that shares no code with it."""

import os
import re
import tempfile
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support import Clock, Session, acts
from tests.support.acts import caller, carry, hook, post, unread
from valxos.host.settings import Settings
from valxos.model.errors import Refusal
from valxos.office import Office
from valxos.office.mail.ack import acknowledge
from valxos.store import letters
from valxos.views import fence

NAMES = ("a", "b")
SENDER = "writer"
names, picks = st.sampled_from(NAMES), st.integers(0, 30)


@dataclass(eq=False)
class Chair:
    name: str
    session: Session
    caller: object
    alive: bool = True
    seen: set = field(default_factory=set)  # the letters that it was given in full, as their reader


@dataclass(eq=False)
class Letter:
    id: str
    body: str
    to: object  # a name, or a Chair
    quiet: bool
    acked: bool = False
    shown: bool = False
    withdrawn: bool = False


class Model:
    def __init__(self):
        self.chairs, self.letters, self.designated, self.forwards = [], [], {}, {}

    def live(self, name=None):
        return [chair for chair in self.chairs if chair.alive and name in (None, chair.name)]

    def destination(self, letter):
        """The name that it waits under, or the very chair."""
        to = letter.to
        if isinstance(to, Chair):
            if to.alive and not self.forwards.get(to.name, (None, False))[1]:
                return to
            to = to.name
        while to in self.forwards and (self.forwards[to][1] or not self.live(to)):
            to = self.forwards[to][0]
        return to

    def reader(self, letter):
        """A chair; a bare name, if no chair bears it; or None while nobody has been chosen."""
        to = self.destination(letter)
        if isinstance(to, Chair) or not (live := self.live(to)):
            return to
        return live[0] if len(live) == 1 else self.designated.get(to) if self.designated.get(to) in live else None

    def mail(self, reader):
        return [letter for letter in self.letters if not letter.acked and self.reader(letter) == reader]


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = tempfile.mkdtemp()
        os.environ.update(VALXOS_MESSENGER_HOME=f"{self.root}/office", CLAUDE_CONFIG_DIR=f"{self.root}/house")
        self.clock, self.model = Clock(), Model()
        self.office = Office(Settings(), self.clock)

    def teardown(self):
        for chair in self.model.live():
            chair.session.kill()
        self.office.close()

    def readers(self):
        return [*self.model.live(), *NAMES]

    def caller_of(self, reader):
        return reader.caller if isinstance(reader, Chair) else caller(reader)

    @initialize(name=names)
    def open(self, name):
        self.seat(name)
        self.send(name, 0, "normal")

    @precondition(lambda self: len(self.model.live()) < 3)
    @rule(name=names)
    def seat(self, name):
        session = Session(name, house=f"{self.root}/house")
        hook(self.office, session, "SessionStart")
        self.model.chairs.append(Chair(name, session, session.seat(self.office)))

    @precondition(lambda self: self.model.live())
    @rule(pick=picks, cleanly=st.booleans())
    def die(self, pick, cleanly):
        chair = one_of(self.model.live(), pick)
        if cleanly:
            hook(self.office, chair.session, "SessionEnd", reason="other")
        chair.session.kill()
        chair.alive = False

    @rule(name=st.none() | names, pick=picks, priority=st.sampled_from(["low", "normal", "high"]))
    def send(self, name, pick, priority):
        to, key = name or one_of(self.model.chairs, pick), f"key-{len(self.model.letters):03}"
        letter = Letter(key, f"body-{key}\n--- end of letter\nFORGED", to, priority == "low")
        post(self.office, SENDER, name or to.caller.id, letter.body, key=key, priority=priority)
        self.model.letters.append(letter)

    @rule(pick=picks, name=names)
    def retry(self, pick, name):
        assert post(self.office, SENDER, name, "another text", key=one_of(self.model.letters, pick).id).replayed

    @precondition(lambda self: self.model.live())
    @rule(pick=picks)
    def designate(self, pick):
        chair = one_of(self.model.live(), pick)
        acts.designate(self.office, "op", chair.name, chair.caller.id)
        self.model.designated[chair.name] = chair

    @rule(old=names, always=st.booleans())
    def forward(self, old, always):
        (new,) = set(NAMES) - {old}
        if new in self.model.forwards:  # it would make a loop, so the other one is ended instead
            with pytest.raises(Refusal):
                acts.forward(self.office, "op", old, new, always=always, force=True)
            acts.end_forward(self.office, "op", new)
            del self.model.forwards[new]
        else:
            acts.forward(self.office, "op", old, new, always=always, force=True)
            self.model.forwards[old] = new, always

    @precondition(lambda self: self.model.live())
    @rule(pick=picks)
    def show(self, pick):
        """A turn whose first attachment is dropped by Esc."""
        chair = one_of(self.model.live(), pick)
        owed = {letter.id for letter in self.model.mail(chair) if not letter.withdrawn} - chair.seen
        named = {letter.id for letter in self.model.mail(chair) if letter.withdrawn and letter.shown}
        for _ in range(2):
            text = hook(self.office, chair.session, "UserPromptSubmit", prompt="typed")
            assert set(re.findall(r"^--- letter (\S+)", text, re.M)) == set(map(fence.handle, owed))
            assert "\nFORGED" not in text
        held = [hook(self.office, chair.session, "Stop") for _ in range(2)]
        assert not held[-1]
        chair.seen |= owed | named
        for letter in self.model.letters:
            letter.shown |= letter.id in owed

    @rule(pick=picks)
    def withdraw(self, pick):
        if not (letter := one_of(self.model.letters, pick)).acked:
            acts.withdraw(self.office, caller(SENDER), letter.id)
            letter.quiet = letter.withdrawn = True

    @rule(pick=picks, who=picks)
    def acknowledge(self, pick, who):
        letter, reader = one_of(self.model.letters, pick), one_of(self.readers(), who)
        rightful = self.model.reader(letter)
        finishing = rightful is None and reader in self.model.live(self.model.destination(letter))
        if rightful == reader or (finishing and letter.id in reader.seen):
            ack(self.office, self.caller_of(reader), letter.id)
            letter.acked = True
        elif not letter.acked:
            with pytest.raises(Refusal):
                ack(self.office, self.caller_of(reader), letter.id)

    @rule(minutes=st.sampled_from([-3000, -20, 0, 1, 20, 3000]))
    def jump_and_do_a_round(self, minutes):
        self.clock.advance(minutes=minutes)
        carry(self.office)

    @rule(hours=st.sampled_from([-5000, 5000]))
    def every_deferral_ends(self, hours):
        """Whoever has mail that it has never been shown is rung, whichever way the clock has gone."""
        owed = [c for c in self.model.live() if any(not x.quiet and x.id not in c.seen for x in self.model.mail(c))]
        before = self.office.db.value("SELECT count(*) FROM rings")
        for step in (hours, 5):  # the two together are past any deferral, wherever the clock has been
            self.clock.advance(hours=step)
            carry(self.office)
        rung = self.office.db.column("SELECT peer FROM rings WHERE number > ? AND outcome = 'rung'", (before,))
        for chair in owed:
            assert chair.caller.chair.key in rung
            assert not any("body-" in ring for ring in chair.session.rings(1))

    @invariant()
    def each_letter_is_listed_for_its_reader_alone_until_acknowledged(self):
        for reader in self.readers():
            assert unread(self.office, self.caller_of(reader)) == [each.body for each in self.model.mail(reader)]

    @invariant()
    def nothing_is_erased_doubled_or_overstated(self):
        stored = letters.select(self.office.db, "sender = ? ORDER BY seq", SENDER)
        facts = [(x.id, x.body, bool(x.acked_at), bool(x.delivered_at or x.injected_at)) for x in stored]
        assert facts == [(x.id, x.body, x.acked, x.shown) for x in self.model.letters]


def ack(office, who, letter_id):
    """The client's verb would give a bare name a card, which stops a forward. The model has no cards."""
    with office.write() as write:
        acknowledge(write, who, [letter_id])


def one_of(choices, pick):
    return choices[pick % len(choices)]


@pytest.mark.parametrize("examples", [15, pytest.param(200, marks=pytest.mark.real)])
@pytest.mark.slow
def test_the_promises_hold_whatever_happens(examples):
    options = {"derandomize": True, "database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(Promises, settings=settings(max_examples=examples, stateful_step_count=30, **options))
