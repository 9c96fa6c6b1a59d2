"""One end of one link."""

from ..model.link import HUB
from ..model.record import Record


class Side(Record):
    own: str
    neighbour: str

    def neighbour_speaks_for(self, office: str) -> bool:
        """A far office speaks for itself alone. A hub speaks for every office but the one that it speaks to."""
        return office == self.neighbour if self.own == HUB else office != self.own
