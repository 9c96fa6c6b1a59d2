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
    patience, first = given.get("wait_seconds", WAIT_SECONDS), given.get("any", False)
    with tasks.await_outcomes(clerk, ids, patience, first=first) as wait:
        found = await finish(wait)
        result = results.waited(found)
        answers = [each.result for each in found.reports if each.result]
        tasks.mark_given(clerk, [each for each in answers if each in result.shown.whole])
        return result


def _prerequisite(given: str | int) -> str | int:
    """A small number, even in quotes, is a place in the list. Anything else is an id."""
    text = str(given)
    return int(text) if text.isdecimal() and len(text) < 4 else text


def _order(given: Json, to: str) -> Order:
    return Order(
        to=given.get("to", to),
        body=given["body"],
        subject=given.get("subject"),
        priority=given.get("priority"),
        key=given.get("msg_id"),
        after=tuple(map(_prerequisite, given.get("after", ()))),
        delay_seconds=seconds(given["in"]) if given.get("in") else None,
    )
