"""One end of one link."""

from __future__ import annotations

from ..model.link import HUB
from ..model.record import Record


class Side(Record):
    own: str
    neighbour: str

    @staticmethod
    def hub_of(office: str) -> Side:
        return Side(own=HUB, neighbour=office)

    @staticmethod
    def far(own: str) -> Side:
        return Side(own=own, neighbour=HUB)

    def neighbour_speaks_for(self, office: str) -> bool:
        """A far office speaks for itself alone. A hub speaks for every office but the one that it speaks to."""
        return office == self.neighbour if self.own == HUB else office != self.own
