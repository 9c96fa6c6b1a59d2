"""Whether cost follows history, another reader's backlog, or the number of chairs."""

from functools import partial
from urllib.parse import urlencode

from valxos.store import archive, pending

from . import timing
from .acts import Agent
from .door import PAGE, Door
from .rows import Figure, prove, row

SMALL, FEW_CHAIRS, LAGGARD = 1000, 2, "worker-1"
ACTS = {
    "MCP send": Agent.send,
    "MCP inbox": Agent.inbox,
    "Hook with mail": Agent.hook_with_mail,
    "Hook with nothing pending": Agent.idle_hook,
}
# Each query, and a text that every letter found must hold.
QUERIES = {
    "a common word": ("object", "object"),
    "two words": ("class attribute", "attribut"),
    "a phrase": ('"exception is raised"', "is rais"),
    "a prefix": ("exce*", "exce"),
}


class Sizes:
    def __init__(self, bench):
        self.letters, self.unread, self.chairs = bench.pick((1_000_000, 10_000, 200), (10_000, 1000, 20))
        self.history, self.backlog = f"{self.letters:,} letters", f"{self.unread:,} unread for another"


def busy_office(bench, letters, chairs, unread=0):
    """An agent at work among others. The page cache is warm, as it is in an office that is in use."""
    site = bench.site(letters)
    agent = Agent(bench, site)
    site.crowd(chairs)
    site.deliver(LAGGARD, *(bench.letter()[1] for _ in range(unread)))
    with site.office() as office:
        prove(archive.last_seq(office.db) == letters + unread, f"the office holds {letters + unread:,} letters")
        prove(pending.count(office.db, LAGGARD)[0] == unread, f"{unread:,} letters are unread")
    return agent


@row
def scale(bench):
    """Send, inbox and hook in a large office, beside the same in a small one."""
    sizes = Sizes(bench)
    agents = _offices(bench, sizes)
    for name, act in ACTS.items():
        yield from _compared(name, sizes, timing.interleave(bench.pick(25, 4), *(partial(act, a) for a in agents)))


@row
def search(bench):
    """The first page of a search of a large office, by the agent with the most mail."""
    sizes = Sizes(bench)
    agent = busy_office(bench, sizes.letters, sizes.chairs)

    def found(query, text):
        answer = agent.guichet.timed("history", query=query)
        letters = prove(answer.data["messages"], f"{query} is found")
        prove(all(text in f"{each.get('subject')} {each['body']}".lower() for each in letters), f"each holds {text}")
        return answer.ms

    def absent():
        answer = agent.guichet.timed("history", query="object zeppelin")
        prove(answer.data["count"] == 0, "nothing is found", answer.data)
        return answer.ms

    oldest = agent.guichet.call("history", before=SMALL, limit=1).data["messages"][0]["body"].split()[-1].strip(".")
    queries = {**QUERIES, "a word in one old letter": (oldest, oldest)}
    samplers = {**{name: partial(found, *query) for name, query in queries.items()}, "no match": absent}
    inbox, *samples = timing.interleave(bench.pick(15, 3), agent.inbox, *samplers.values())
    for name, taken in zip(samplers, samples, strict=True):
        yield Figure(f"Search at {sizes.history}, {name}", taken, inbox, "an inbox call", at_most=10)


@row
def page(bench):
    """What the web page asks for as it opens, and its search of everybody's mail."""
    sizes = Sizes(bench)
    agents = _offices(bench, sizes)
    doors, rounds = [Door(agent.site) for agent in agents], bench.pick(20, 3)

    def load(agent, door):
        marker, body = bench.letter()
        agent.site.deliver("web", body)
        (desk_ms, desk), (sheet_ms, sheet) = map(door.get, PAGE)
        prove(marker in str(sheet["letters"][0]), "the page opens on the newest letter", sheet["letters"][0])
        prove(agent.session.chair.short_id in str(desk["people"]), "the page lists the chairs")
        agent.site.clear("web")
        return desk_ms + sheet_ms

    def search_all():
        ms, sheet = doors[1].get(f"/api/letters?{urlencode({'scope': 'all', 'q': 'class attribute', 'drawn': 1})}")
        prove(sheet["letters"], "the page's search finds letters")
        return ms

    loads = [partial(load, *pair) for pair in zip(agents, doors, strict=True)]
    searches, inbox, *samples = timing.interleave(rounds, search_all, agents[1].inbox, *loads)
    yield from _compared("Page", sizes, samples)
    yield Figure(f"The page's search at {sizes.history}", searches, inbox, "an inbox call", at_most=10)


def _offices(bench, sizes):
    return [
        busy_office(bench, SMALL, sizes.chairs),
        busy_office(bench, sizes.letters, sizes.chairs),
        busy_office(bench, SMALL, sizes.chairs, sizes.unread),
        busy_office(bench, SMALL, FEW_CHAIRS),
    ]


def _compared(name, sizes, samples):
    small, large, backlog, few = samples
    yield Figure(f"{name}, {sizes.history}", large, small, f"at {SMALL:,}", at_most=1.5)
    yield Figure(f"{name}, {sizes.backlog}", backlog, small, "with none", at_most=1.5)
    yield Figure(f"{name}, {sizes.chairs} chairs", small, few, f"with {FEW_CHAIRS}")
