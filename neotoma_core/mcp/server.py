"""The MCP server: it serves the tools over stdio, and records each write under its client's name."""

import gc
import threading
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import orjson
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from neotoma_core.api import queueing
from neotoma_core.api.following import working_off
from neotoma_core.api.memory import Memory
from neotoma_core.cancelling import cancelled_by
from neotoma_core.errors import NeotomaError
from neotoma_core.mcp import pipes, reading, recalling, reviewing, tidying, writing
from neotoma_core.mcp.arguments import plain_schema
from neotoma_core.mcp.replies import Reply, paged_for
from neotoma_core.mcp.tool import Tool
from neotoma_core.mcp.wording import INSTRUCTIONS, refusal
from neotoma_core.model.history import agent_name
from neotoma_core.model.values.text import Json, quoted

_ALLOCATIONS_A_COLLECTION = 20_000


def _file_at(path: Path) -> tuple[int, int] | None:
    """Return a file's device and inode, which change if another file replaces it."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_dev, found.st_ino


class Service:
    """Runs tools on a store. With `many_clients`, not even a slow read holds up another call."""

    def __init__(self, path: Path, *, read_only: bool, many_clients: bool = False) -> None:
        self._path, self._read_only, self._many_clients = path, read_only, many_clients
        writers = () if read_only else (*writing.TOOLS, reviewing.suggest)
        self.tools = {tool.name: tool for tool in (*writers, *recalling.TOOLS, *reading.TOOLS, reviewing.review)}
        # A timeline, like recall and the brief, may be slow, as it puts late observations in order.
        self._quick = {tool.name for tool in reading.TOOLS if tool is not reading.timeline}
        self._writers = {tool.name for tool in writers}
        # Writes that wait for the lock must not use up the threads of the reads.
        self._write_threads = anyio.CapacityLimiter(8)
        self._open: dict[tuple[str, bool, bool], Memory] = {}
        self._turn = threading.Lock()
        self._file = _file_at(path)

    def call(self, actor: str, name: str, arguments: dict[str, Json], arrival: queueing.Call | None = None) -> Reply:
        """Run one tool as an agent. A write that outwaits another is queued."""
        if (tool := self.tools.get(name)) is None:
            note = " This server is read-only." if self._read_only else ""
            raise NeotomaError(
                f"There is no tool {quoted(name)}.{note} The tools are: {', '.join(self.tools)}.", code="no_tool"
            )
        call = tool.takes.read(arguments)
        # SQLite would go on with the old file, and confirm writes that nobody else will ever see.
        if _file_at(self._path) != self._file:
            raise NeotomaError(
                f"{self._path} was moved, removed or replaced while this server was running. Nothing was read or "
                "stored. Ask the owner to check the file and restart this client.",
                code="store_moved",
            )
        # Reads have connections of their own, so that they go on while a write waits for the lock.
        key = (actor, name in self._writers, name in self._quick)
        with self._turn:
            memory = self._open.get(key) or self._open.setdefault(key, Memory(self._path, actor))
        with queueing.allowed(arrival := arrival or queueing.Call()):
            reply = tool.run(memory, call)
        return writing.as_queued(reply) if arrival.is_queued else reply

    async def answer(self, actor: str, name: str, arguments: dict[str, Json]) -> Reply:
        """Run one tool without holding up other requests. A write that is cancelled meanwhile commits nothing."""
        call = partial(self.call, actor, name, arguments, queueing.Call())
        if name in self._quick and not self._many_clients:
            return call()
        given_up, threads = threading.Event(), self._write_threads if name in self._writers else None
        with cancelled_by(given_up):
            try:
                return await anyio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=threads)
            finally:
                given_up.set()

    def close(self) -> None:
        """Close the store."""
        for memory in self._open.values():
            memory.close()


def _described(tool: Tool) -> types.Tool:
    # Definitions take room in every conversation, so a reply's keys and the hints that go without saying are left out.
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=plain_schema(tool.takes),
        output_schema={"type": "object"},
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect == "removes",
            open_world_hint=False,
        ),
    )


def _client_name(context: ServerRequestContext[Any]) -> str:
    client = context.session.client_params
    return client.client_info.name if client else ""


def build(service: Service, actor_of: Callable[[ServerRequestContext[Any]], str]) -> Server[Any]:
    """Return a server for a service. `actor_of` tells which agent a request comes from."""

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in service.tools.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            with paged_for(_client_name(context)):
                reply = await service.answer(actor_of(context), params.name, params.arguments or {})
        except NeotomaError as error:
            reply = refusal(error)
            text = types.TextContent(type="text", text=reply["message"])
            return types.CallToolResult(content=[text], structured_content=reply, is_error=True)
        prose = service.tools[params.name].prose
        text = types.TextContent(type="text", text=prose(reply) if prose else orjson.dumps(reply).decode())
        return types.CallToolResult(content=[text], structured_content=reply)

    async def list_prompts(context: ServerRequestContext[Any], params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[tidying.PROMPT] if "suggest" in service.tools else [])

    async def get_prompt(
        context: ServerRequestContext[Any], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        return tidying.asked_for(params.name)

    server: Server[Any] = Server(
        "neotoma",
        version=version("neotoma"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    server.middleware.clear()  # The SDK's tracing, which nothing here collects.
    return server


def serve(path: Path, *, actor: str | None, read_only: bool) -> None:
    """Serve until the client closes standard input. Without an actor, each write bears its client's name."""
    service = Service(path, read_only=read_only)
    server = build(service, lambda context: agent_name(actor or _client_name(context)))

    async def run() -> None:
        # Given no streams, the SDK reads a private copy of standard input. On Windows, loading numpy
        # deadlocks while a thread reads the original.
        async with stdio_server(**pipes.streams()) as (requests, answers):
            await server.run(requests, answers, server.create_initialization_options())

    # The SDK's many classes stay for good, and collections would walk them again and again.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    try:
        with working_off(path):
            anyio.run(run)
    finally:
        service.close()
