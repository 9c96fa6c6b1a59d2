"""The server on stdio, for both protocol generations. The only module that imports `mcp`.

Its event loop only speaks the protocol. Whatever touches the office runs in the back room.
"""

import asyncio
import os
import signal
import threading
from contextlib import suppress
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from .. import __version__, harnesses
from ..client import Clerk
from ..facteur.resident import Resident
from ..harnesses.base import SESSION_ARGUMENT, Evidence
from ..host import daemon, failures
from ..host.settings import Settings
from ..model.errors import Problem
from ..office import Office
from ..views.brief import refusal
from ..views.results import Result
from ..views.wire import problems
from . import brief_catalogue, catalogue, pipes
from .backroom import Backroom, relayed
from .brief import BriefCall
from .tools import Call, Progress

NAME = "valxos_messenger"
ORPHAN_CHECK_SECONDS = 5
LAST_CALLS_SECONDS = 1.5  # a client that has closed our stdin sends SIGTERM after about 2 s
HANDOVER_SECONDS = 0.02  # for the SDK to pass a line on, either way
_DID_NOT = {"send": "sent", "broadcast": "sent", "ack": "acked", "register": "registered", "unregister": "unregistered"}


class Guichet:
    """It starts even if the office will not open, so that each call can say why."""

    def __init__(self, settings: Settings, *, brief: bool = False) -> None:
        self._settings, self._brief = settings, brief
        self._tools = brief_catalogue.TOOLS if brief else catalogue.TOOLS
        self.instructions = brief_catalogue.INSTRUCTIONS if brief else catalogue.INSTRUCTIONS
        self._office: Office | None = None
        self._resident: tuple[Resident, threading.Thread] | None = None
        self._backroom = Backroom()
        self._backroom.begin(self._open_early)

    def _open_early(self) -> None:
        try:
            self._open()
        except Problem as problem:
            failures.record(self._settings.paths, "guichet", problem)

    def _open(self) -> Office:
        if self._office is None:
            self._office = Office(self._settings)
        if self._resident is None:
            resident = Resident(self._office.reopened())
            self._resident = resident, threading.Thread(target=resident.run, daemon=True)
            self._resident[1].start()
        return self._office

    async def finish_calls(self) -> None:
        """The client has no more to ask. What it did ask is answered, unless that would take long."""
        await asyncio.sleep(HANDOVER_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._backroom.run(lambda: asyncio.sleep(0)), LAST_CALLS_SECONDS)
        await asyncio.sleep(HANDOVER_SECONDS)

    def close(self) -> None:
        """A call that is stuck is left to die with the process, which is as safe as any crash."""
        self._backroom.begin(self._close).wait(0.08)  # a client kills us 100 ms after asking

    def _close(self) -> None:
        if self._resident:
            resident, thread = self._resident
            resident.stop()
            thread.join(0.05)
            if not thread.is_alive():
                resident.office.close()
        if self._office:
            self._office.close()

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            NAME,
            version=__version__,
            instructions=self.instructions,
            on_list_tools=self.list_tools,
            on_call_tool=self.call_tool,
        )
        server.middleware.clear()  # its tracing has no collector here, and is paid for at every call
        return server

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name, tool) for name, tool in self._tools.items()])

    async def call_tool(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if request.name not in catalogue.TOOLS:
            raise MCPError(
                types.INVALID_PARAMS, f"Unknown tool {request.name[:40]!r}: use {', '.join(catalogue.TOOLS)}"
            )
        progress = relayed(context.session.report_progress)
        return await self._backroom.run(lambda: self._call(context, request, progress))

    async def _call(
        self, context: ServerRequestContext[Any], request: types.CallToolRequestParams, progress: Progress
    ) -> types.CallToolResult:
        name, given, meta = request.name, dict(request.arguments or {}), dict(context.meta or {})
        if SESSION_ARGUMENT in given:  # put there by our plugin, for a client that sends no session id
            meta[SESSION_ARGUMENT] = given.pop(SESSION_ARGUMENT)
        client = context.session.client_params
        harness = harnesses.of_client(client.client_info.name if client else "")
        clerk = None
        try:
            arguments = catalogue.checked(name, given, self._tools)
            clerk = Clerk(self._open(), Evidence(door="guichet", meta=meta))
            call = (BriefCall if self._brief else Call)(clerk, arguments, progress, harness.result_budget)
            # A harness would give its model the structured result instead of the fenced letters, or as well.
            return _answer(await getattr(call, name)(), structured=harness not in harnesses.ALL)
        except Exception as error:
            if not isinstance(error, Problem):
                failures.record(self._settings.paths, f"tool {name}", error)
            problem = error if isinstance(error, Problem) else Problem("bug", failures.describe(error))
            stored = clerk.account_for(problem) if clerk else None
            if self._brief:
                return _answer(refusal(stored or problem, _DID_NOT.get(name)), is_error=True)
            data = problems.failed({_DID_NOT[name]: False} if name in _DID_NOT else {}, stored or problem)
            if name == "ack" and isinstance(given.get("msg_id"), str):
                data.setdefault("msg_id", given["msg_id"][:200])
            return _answer(Result(data=data), is_error=True)


def _answer(result: Result, *, structured: bool = False, is_error: bool = False) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text) for text in result.texts]
    if structured and result.prose and result.data:
        return types.CallToolResult(content=content, structured_content=result.structured, is_error=is_error)
    return types.CallToolResult(content=content, is_error=is_error)


def _described(name: str, tool: catalogue.Tool) -> types.Tool:
    # No tool is destructive: nothing in the office is ever erased.
    hints: dict[str, Any] = {"read_only_hint": True} if tool.read_only else {"destructive_hint": False}
    if tool.idempotent:
        hints["idempotent_hint"] = True
    return types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(open_world_hint=False, **hints),
        _meta={"anthropic/alwaysLoad": True} if tool.always_loaded else None,
    )


def serve(settings: Settings, *, brief: bool = False) -> None:
    """Until the client goes. It never returns, as a read of stdin cannot be cancelled."""
    daemon.ignore_ctrl_z()
    asyncio.run(_serve(Guichet(settings, brief=brief)))


async def _serve(guichet: Guichet) -> None:
    loop, parent = asyncio.get_running_loop(), os.getppid()

    def leave() -> None:
        try:
            guichet.close()
        finally:
            os._exit(0)

    def check_parent() -> None:  # one of its other children may be holding our stdin open
        if os.getppid() != parent:
            leave()
        loop.call_later(ORPHAN_CHECK_SECONDS, check_parent)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, leave)
    check_parent()
    server = guichet.server()
    streams: Any = pipes.claim(guichet.finish_calls)
    try:
        async with stdio_server(*streams) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
    finally:
        leave()
