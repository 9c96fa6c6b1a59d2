"""What a fleet's office has yet to hand to its cluster."""

from tests.support import acts
from valxos.model.link import Crossing
from valxos.store import crossings


def test_a_crossing_is_unposted_until_its_latest_version_is_posted_or_confirmed(office):
    letter = acts.send(office, "api", "web")
    crossing = Crossing(letter=letter.seq, neighbour="lab", outward=True, ref="ref")
    with office.write() as write:
        db = write.db

        def unposted():
            return [each.version for each in crossings.unposted(db, "lab", 10)]

        crossings.add(db, crossing)
        assert (unposted(), crossings.awaiting_post(db)) == ([1], ["lab"])
        crossings.set_posted(db, "lab", "ref", 1)
        assert (unposted(), crossings.awaiting_post(db)) == ([], [])
        crossings.update(db, crossing, version=2)
        crossings.set_posted(db, "lab", "ref", 1)
        assert unposted() == [2]
        crossings.set_posted(db, "lab", "ref", 2)
        crossings.update(db, crossing, confirmed=1)
        assert unposted() == []
        crossings.forget_posts(db, "lab")
        assert unposted() == [2]
        crossings.update(db, crossing, confirmed=2)
        assert unposted() == []
        crossings.owe_all_open(db, "lab")
        assert unposted() == [2]
