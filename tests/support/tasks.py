"""The verbs of tasks, called in this process."""

from valxos.client import tasks
from valxos.model.task import Order

from . import acts


def add(office, who="lead", to="any:crew", body="the work", **fields):
    """Gives the id."""
    return tasks.add(acts.clerk(office, who), [Order(to=to, body=body, **fields)])[0].task.id


def show(office, task_id):
    return tasks.show(acts.clerk(office), task_id)


def stands(office, task_id):
    found = show(office, task_id)
    return found.task.state, found.owner


def take(office, who, pool="crew", lease=None):
    with tasks.take(acts.clerk(office, who), pool, 0, lease) as wait:
        return wait.finish()


def end(office, who, task_id, outcome="done", body="the result", **fields):
    return acts.send(office, who, body=body, reply_to=task_id, outcome=outcome, **fields)


def cancel(office, who, task_id):
    return tasks.cancel(acts.clerk(office, who), task_id)


def retry(office, who, task_id):
    return tasks.retry(acts.clerk(office, who), task_id)


def look(office, who, *ids, first=False):
    """One look of a wait."""
    with tasks.await_outcomes(acts.clerk(office, who), ids, 0, first=first) as wait:
        return wait.finish()


class Worker:
    """A stand-in session with hooks, which starts idle."""

    def __init__(self, office, session, name="crew", **env):
        self.office, self.session = office, session(name, env={"VALXOS_MESSENGER_HOME": office.paths.root, **env})
        self.hook("SessionStart", source="startup")
        self.id = self.caller.id

    @property
    def caller(self):
        return self.session.seat(self.office)

    def hook(self, event, **fields):
        return acts.hook(self.office, self.session, event, **fields)

    def wake(self):
        """Begin a turn that nobody typed for, and give what it is shown."""
        rings = self.session.rings(1)
        return self.hook("UserPromptSubmit", prompt=rings[-1])

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="typed by the user")

    def end(self, task_id, outcome="done", body="the result"):
        return end(self.office, self.caller, task_id, outcome, body)
