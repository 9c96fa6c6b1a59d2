"""The loop brake: it stops the rings of agents that keep each other awake. The mail is shown all the same."""

from collections.abc import Callable

from .address import box_of
from .letter import Envelope
from .reasons import Reason
from .record import Record
from .schedule import Rules


class Brake(Record):
    """For one session."""

    rules: Rules
    is_exempt: Callable[[str], bool]  # by its sender: a person is never in a loop
    is_listed: Callable[[Envelope], bool] = lambda letter: False  # nor is a list of tasks
    woken_for: list[str]  # a sender's box for each time that it was lately woken on its behalf
    nudges: int = 0  # rings and held stops since its user last typed

    def on_rings(self, letter: Envelope) -> Reason | None:
        if self.woken_for.count(box_of(letter.sender)) >= self.rules.brake_rings and not self._passes(letter):
            return Reason.BRAKED
        return self.on_stops(letter)

    def on_stops(self, letter: Envelope) -> Reason | None:
        tired = self.nudges >= self.rules.brake_nudges
        return Reason.BRAKED_UNTIL_TYPED if tired and not self._passes(letter) else None

    def _passes(self, letter: Envelope) -> bool:
        return self.is_exempt(letter.sender) or self.is_listed(letter)
