"""The SDK's own client on a real `valxos-messenger mcp`, for tests that are not async."""

import json
import os
import sys
from contextlib import ExitStack
from functools import partial

from .commands import environment


class Guichet:
    def __init__(self, command=("valxos-messenger", "mcp"), who=None, env=None, cwd=None, **client_options):
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters, stdio_client

        program, *arguments = map(str, command)
        server = StdioServerParameters(
            command=program, args=arguments, env=environment(who, env), cwd=cwd or os.environ["HOME"]
        )
        with ExitStack() as stack:
            self.portal = stack.enter_context(start_blocking_portal())
            client = Client(stdio_client(server, errlog=sys.__stderr__), **client_options)
            self.client = stack.enter_context(self.portal.wrap_async_context_manager(client))
            self.close = stack.pop_all().close

    def raw(self, tool, /, **arguments):
        return self.begin(tool, **arguments).result(60)

    def begin(self, tool, /, **arguments):
        """Start a call, and give its future."""
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments))

    def call(self, tool, /, **arguments):
        """The JSON of a call that must succeed."""
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content
        return data_of(result)

    def text(self, tool, /, *, refused=False, **arguments):
        """The one text of a call to `mcp --brief`."""
        result = self.raw(tool, **arguments)
        (block,) = result.content
        assert bool(result.is_error) == refused and not result.structured_content, result
        return block.text

    def refusal(self, tool, /, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error, result.content
        return data_of(result)


def data_of(result):
    return result.structured_content or json.loads(result.content[0].text)
