"""The `task` tool, for whoever hands out work. A worker needs only `send`."""

from collections.abc import Awaitable, Callable

from ..client import Clerk, tasks
from ..client.waiting import Wait
from ..model.errors import BadInput
from ..model.letter import seconds
from ..model.record import Json
from ..model.task import Order, Waited
from ..views.results import Result
from ..views.task_results import TaskResults

WAIT_SECONDS = 300
_TAKES = {"add": ("tasks", "to", "wait_seconds", "any"), "wait": ("ids", "wait_seconds", "any"), "list": ()}


async def call(
    clerk: Clerk, given: Json, results: TaskResults, finish: Callable[[Wait[Waited]], Awaitable[Waited]]
) -> Result:
    action = given.get("action", "add" if "tasks" in given else "wait" if "ids" in given else "list")
    if stray := sorted(given.keys() - {"action", *_TAKES.get(action, ("ids",))}):
        raise BadInput(f"{stray[0]} does not go with {action}: leave it out")
    ids = given.get("ids", [])
    if action == "list":
        return results.listing(tasks.listing(clerk, mine=True))
    if action == "add":
        added = tasks.add(clerk, [_order(each, given.get("to", "")) for each in given.get("tasks", [])])
        if "wait_seconds" not in given:
            return results.listing(added)
        ids = [each.task.id for each in added]
    elif action != "wait":
        if len(ids) != 1:
            raise BadInput(f"{action} takes one id, in ids")
        if action == "show":
            return results.whole(tasks.show(clerk, ids[0]))
        return results.listing([(tasks.cancel if action == "cancel" else tasks.retry)(clerk, ids[0])])
    with tasks.await_outcomes(
        clerk, ids, given.get("wait_seconds", WAIT_SECONDS), first=given.get("any", False)
    ) as wait:
        found = await finish(wait)
        result = results.waited(found)
        tasks.mark_given(
            clerk, [each.result for each in found.reports if each.result and each.result in result.shown.whole]
        )
        return result


def _order(given: Json, to: str) -> Order:
    after = tuple(
        int(each) if str(each).isdecimal() and len(str(each)) < 4 else str(each) for each in given.get("after", ())
    )
    return Order(
        to=given.get("to", to),
        body=given["body"],
        subject=given.get("subject"),
        priority=given.get("priority"),
        key=given.get("msg_id"),
        after=after,
        delay_seconds=seconds(given["in"]) if given.get("in") else None,
    )
