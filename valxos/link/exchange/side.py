"""One end of one link: between a hub and a far office, or between equals, neither of which is named `hub`."""

from ...model.link import HUB
from ...model.record import Record


class Side(Record):
    own: str
    neighbour: str

    def neighbour_speaks_for(self, office: str) -> bool:
        """A hub speaks for every office but the one that it speaks to. Any other speaks for itself alone."""
        return office != self.own if self.neighbour == HUB else office == self.neighbour
