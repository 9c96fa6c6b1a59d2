"""What a fleet's administrator does on the running cluster: make its streams, and see how it stands."""

import json
import time
from contextlib import closing

from ...model.errors import Refusal
from ...model.link import FleetNode, FleetOffice, FleetStatus
from ...model.record import Json
from . import subjects
from .cluster import NOT_READY, UNREACHABLE, Cluster
from .config import ADMIN
from .plan import Plan
from .subjects import API, MAIL, MEMBERS, PRESENT, ROSTERS

SECOND = 10**9
MAIL_BYTES = 1 << 30
APPLY_SECONDS = 30  # nodes that have just started take a few to choose a leader
REDELIVER_SECONDS = 10
PRESENT_SECONDS = 45

# No stream allows a roll-up, by which one writer could erase what the others wrote.
_STREAMS: dict[str, Json] = {
    MAIL: {"subjects": ["mail.*.*"], "retention": "workqueue", "max_bytes": MAIL_BYTES, "discard": "new"},
    ROSTERS: {"subjects": ["roster.*", MEMBERS], "max_msgs_per_subject": 1, "max_msg_size": 4 << 20},
    PRESENT: {
        "subjects": ["present.*"],
        "max_msgs_per_subject": 1,
        "max_msg_size": 1024,
        "max_age": PRESENT_SECONDS * SECOND,
    },
}


def apply(fleet: Plan) -> None:
    deadline = time.monotonic() + APPLY_SECONDS
    while True:
        try:
            with closing(_reach(fleet)) as cluster:
                return _apply(cluster, fleet)
        except Refusal as refusal:
            if refusal.code not in (NOT_READY, UNREACHABLE) or time.monotonic() > deadline:
                raise
        time.sleep(0.5)


def status(fleet: Plan) -> FleetStatus:
    found = FleetStatus(nodes=[_node(fleet, node) for node in fleet.url.split(",")], capacity=MAIL_BYTES)
    try:
        with closing(_reach(fleet)) as cluster:
            stream = cluster.call(f"{API}.STREAM.INFO.{MAIL}")
            present, queues = who_is_present(cluster, API), _queues(cluster)
    except Refusal as refusal:
        return found.replace(trouble=str(refusal))
    offices = []
    for name in sorted(fleet.offices.keys() | queues.keys()):
        if name not in fleet.offices or name not in queues:
            state = "unapplied"
        else:
            state = "connected" if name in present else "away"
        offices.append(FleetOffice(name=name, state=state, backlog=backlog(queues[name]) if name in queues else 0))
    return found.replace(offices=offices, leader=stream.get("cluster", {}).get("leader"), used=stream["state"]["bytes"])


def backlog(queue: Json) -> int:
    """Of a consumer's info: the packets that its office has yet to take."""
    return int(queue["num_pending"] + queue["num_ack_pending"])


def who_is_present(cluster: Cluster, api: str) -> set[str]:
    """One request, however many offices there are."""
    state = cluster.call(f"{api}.STREAM.INFO.{PRESENT}", {"subjects_filter": "present.*"})["state"]
    return set(map(subjects.office_of, state.get("subjects") or ()))


def _reach(fleet: Plan) -> Cluster:
    return Cluster.reach(fleet.url, ADMIN, fleet.admin, fleet.ca, lambda cluster: cluster.call(f"{API}.STREAM.NAMES"))


def _apply(cluster: Cluster, fleet: Plan) -> None:
    existing = cluster.call(f"{API}.STREAM.NAMES")["streams"] or ()
    for name, settings in _STREAMS.items():
        config = {"name": name, "storage": "file", "num_replicas": min(3, len(fleet.nodes)), **settings}
        cluster.call(f"{API}.STREAM.{'UPDATE' if name in existing else 'CREATE'}.{name}", config)
    queues = _queues(cluster)
    for name in fleet.offices.keys() - queues.keys():
        token = subjects.token(name)
        config = {
            "durable_name": token,
            "filter_subject": subjects.mail(name, "*"),
            "ack_policy": "explicit",
            "ack_wait": REDELIVER_SECONDS * SECOND,
            "max_ack_pending": 1,  # so that packets are taken in order, even when one is delivered again
        }
        cluster.call(f"{API}.CONSUMER.DURABLE.CREATE.{MAIL}.{token}", {"stream_name": MAIL, "config": config})
    cluster.store(MEMBERS, json.dumps(sorted(fleet.offices)).encode())
    for name in queues.keys() - fleet.offices.keys():  # its letters are still in their senders' offices
        cluster.call(f"{API}.STREAM.PURGE.{MAIL}", {"filter": subjects.mail(name, "*")})
        cluster.call(f"{API}.STREAM.PURGE.{ROSTERS}", {"filter": subjects.roster(name)})
        cluster.call(f"{API}.CONSUMER.DELETE.{MAIL}.{subjects.token(name)}")


def _queues(cluster: Cluster) -> dict[str, Json]:
    found: dict[str, Json] = {}
    while page := cluster.call(f"{API}.CONSUMER.LIST.{MAIL}", {"offset": len(found)})["consumers"]:
        found |= {subjects.office_of(each["name"]): each for each in page}
    return found


def _node(fleet: Plan, node: str) -> FleetNode:
    try:
        with closing(Cluster(node, ADMIN, fleet.admin, fleet.ca)) as cluster:
            return FleetNode(url=node, version=cluster.version)
    except Refusal as refusal:
        return FleetNode(url=node, error=refusal.code)
