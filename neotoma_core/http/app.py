"""The routes, and what runs for as long as they are served."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

import orjson
from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from neotoma_core.api.following import following
from neotoma_core.api.memory import Memory
from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.http import bodies, openapi
from neotoma_core.http.gate import Gate
from neotoma_core.http.openapi import PREFIX
from neotoma_core.http.statuses import refused
from neotoma_core.mcp.server import Service, build
from neotoma_core.model.values.text import Json


def application(path: Path) -> Starlette:
    """Return the app that serves a store."""
    # The owner's Memory only checks tokens. Every tool runs under the token's agent.
    owner = Memory(path)
    service = Service(owner.path, read_only=False, many_clients=True)
    # Without sessions every request bears its token, so nothing that is open outlives a revoked one.
    mcp = StreamableHTTPSessionManager(
        build(service, _agent_of), json_response=True, stateless=True, max_request_body_size=bodies.MAX_BYTES
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        """Run, from before the first request until after the last, all that works beside the routes."""
        with owner, closing(service), following(owner.path):
            async with mcp.run():
                yield

    async def call(request: Request) -> Response:
        if request.query_params:
            raise NeotomaError("Arguments go in the JSON body, not in the address.", code="bad_argument")
        return _json(await service.answer(request.state.agent, request.path_params["tool"], request.state.arguments))

    async def describe(request: Request) -> Response:
        return _json(openapi.document(service.tools.values(), f"http://{request.headers['host']}"))

    return Starlette(
        routes=[
            Route(f"{PREFIX}/openapi.json", describe),
            Route(f"{PREFIX}/{{tool}}", call, methods=["POST"]),
            Route("/mcp", StreamableHTTPASGIApp(mcp), methods=["POST"]),
        ],
        middleware=[Middleware(Gate, tokens=owner.tokens)],
        exception_handlers={NeotomaError: _refusal, HTTPException: _no_route},
        lifespan=lifespan,
    )


def _agent_of(context: ServerRequestContext[Any]) -> str:
    assert context.request is not None
    return str(context.request.state.agent)


def _json(data: Json) -> Response:
    return Response(orjson.dumps(data), media_type="application/json", headers={"Cache-Control": "no-store"})


async def _refusal(request: Request, error: Any) -> Response:
    return refused(error)


async def _no_route(request: Request, error: Any) -> Response:
    routes = f"This server takes POST {PREFIX}/TOOL, GET {PREFIX}/openapi.json, and POST /mcp."
    if error.status_code == 405:
        return refused(NeotomaError(routes, code="wrong_method"), error.headers)
    return refused(NotFound(routes, code="no_route"))
