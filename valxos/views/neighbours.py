"""Who is worth naming to a model: those of its own repository. The rest are summed up."""

import os
from collections.abc import Mapping, Sequence

from ..model.peer import Chair, Peer
from .text import count, token, tokens

MOST_PLACES = 5


def sort(reader: Chair | None, peers: Sequence[Peer], now: int) -> tuple[list[Peer], dict[str, list[Peer]], list[Peer]]:
    """Those who are near; the sessions elsewhere, by place; and the script names that have been idle for a day."""
    near, idle, elsewhere = [], [], dict[str, list[Peer]]()
    for peer in sorted(peers, key=lambda peer: not peer.is_chair):
        if peer.is_idle_card(now):
            idle.append(peer)
        elif peer.is_chair and reader and reader.repository and peer.repository != reader.repository:
            place = f"the repository {repository_name(peer.repository)}" if peer.repository else "no repository"
            elsewhere.setdefault(place, []).append(peer)
        else:
            near.append(peer)
    return near, elsewhere, idle


def summary(elsewhere: Mapping[str, Sequence[Peer]], idle: Sequence[Peer]) -> str:
    places = list(elsewhere.items())
    sentences = [f"In {place}: {names(peers, 100)}." for place, peers in places[:MOST_PLACES]]
    if further := sum(len(peers) for _, peers in places[MOST_PLACES:]):
        sentences.append(f"{further:,} more in other places.")
    if idle:
        sentences.append(f"{count(len(idle), 'script name')} idle for over a day.")
    return " ".join(sentences)


def names(peers: Sequence[Peer], limit: int) -> str:
    return tokens(dict.fromkeys(peer.lineage for peer in peers), limit)


def repository_name(repository: str) -> str:
    """`shop`, for /src/shop/.git and for /src/shop.git."""
    return token(os.path.basename(repository.removesuffix(".git").rstrip("/")), 40)
