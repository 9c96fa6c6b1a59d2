"""One request to the model, in the same shape whatever its dialect."""

import re
import time
from dataclasses import dataclass, field

# Keys of a message whose values are plumbing, not words that a model reads.
PLUMBING = {"type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "name", "cache_control", "status"}


@dataclass(eq=False)
class Request:
    body: dict = field(repr=False)
    system: object = field(repr=False)
    old: list = field(repr=False)  # the messages up to the model's last answer
    new: list = field(repr=False)  # and those after it
    tools: list = field(repr=False)  # their names; none in a side job, such as naming the session
    conversation: str | None = None  # the client's own id for the session, if it sends one
    agent: str | None = None  # set when a sub-agent is asking
    headers: dict = field(default_factory=dict, repr=False)
    client: object = field(default=None, repr=False)
    session: object = None
    reply: object = None
    at: float = field(default_factory=time.time)

    @property
    def new_text(self):
        """What is newly shown: prompts, hook context and tool results since the model's last answer."""
        return "\n".join(_strings(self.new))

    @property
    def text(self):
        """All that is shown, the system prompt included."""
        return "\n".join(_strings([self.system, self.old, self.new]))

    def find(self, pattern):
        """The last match of a regular expression (of its group, if it has one) in all that is shown."""
        if matches := re.findall(pattern, self.text):
            return matches[-1]
        raise LookupError(f"{pattern!r} is not in the request")


def split(messages, is_answer):
    """The `old` and `new` fields of a request."""
    end = max((n + 1 for n, message in enumerate(messages) if is_answer(message)), default=0)
    return {"old": messages[:end], "new": messages[end:]}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([inner for key, inner in value.items() if key not in PLUMBING])
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)
