"""Telling that two copies of one office are in the fleet, by the rule of `exchange/lives.py`.

They would share one queue, so a neighbour's answer might reach either. But they also share one roster. So an
office signs its roster with a life of its own, and looks at who signed it last. No other office can write there.
"""

from ...model.link import FLEET, Lives
from ...office import Office
from ...store import lives as saved_lives
from ..exchange import lives
from ..exchange.packets import Greeting


def sign(office: Office) -> Greeting:
    """For a roster. It raises once this office has been refused."""
    lives.greeting(office, FLEET)
    with office.write() as write:
        known = lives.present(write, FLEET)
        saved_lives.save(write.db, known.replace(count=known.count + 1))
    return lives.greeting(office, FLEET)


def meet(office: Office, signed: Greeting) -> bool:
    """Gives whether the roster is another life's, and so must be replaced. It raises if that life is to stay."""
    ours = lives.greeting(office, FLEET)
    if signed.life == ours.life and signed.count <= ours.count:
        return False
    with office.write(durable=True) as write:
        known = lives.present(write, FLEET)
        if signed.life == known.life:  # it has said more than we remember
            known = lives.begin_anew(write, known, after=signed.your_newest)
        elif signed.life > known.life:
            write.record("link-double", None, office=FLEET)
            known = known.replace(their_newest=max(signed.life, known.their_newest), double_at=write.now)
        elif signed.your_newest >= known.life:  # an elder that has seen us, so it is no mere former self
            known = known.replace(refused_up_to=signed.your_newest)
        saved_lives.save(write.db, known)
    lives.greeting(office, FLEET)
    return True


def is_news(signed: Greeting, known: Lives) -> bool:
    """Whether a neighbour's roster is signed by a later life than we know, or by one that has outlived a double."""
    return 0 < known.theirs < signed.life or (signed.your_newest > 0 and known.theirs > signed.life)
