"""Middleware that admits a request only from this computer, with a token and with a JSON body."""

import asyncio
from contextlib import suppress

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from neotoma_core.api.parts.tokens import Tokens
from neotoma_core.errors import NeotomaError
from neotoma_core.http import bodies
from neotoma_core.http.loopback import is_same_origin
from neotoma_core.http.statuses import refused

_STOPPING = "The server stopped before it could answer. Send the call again, with the same idempotency_key if any."


class Gate:
    """Gives the routes `request.state.agent` and `.arguments`, and cancels a call whose client hangs up."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            with suppress(ClientDisconnect):
                body = await self._admit(Request(scope, receive))
                await self._until_hung_up(scope, body, receive, send)
        except NeotomaError as error:
            await refused(error)(scope, receive, send)
        except asyncio.CancelledError:  # The server has waited long enough for this call, and is ending.
            await refused(NeotomaError(_STOPPING, code="stopping"))(scope, receive, send)

    async def _admit(self, request: Request) -> bytes:
        if not is_same_origin(request.headers):
            cause = "Neotoma answers only at 127.0.0.1 or localhost, and not to the pages of other sites."
            raise NeotomaError(cause, code="foreign_origin")
        self._agent(request)
        body = await bodies.received(request)
        request.state.arguments = await anyio.to_thread.run_sync(bodies.parsed, body)
        # Again, since the token may have been revoked while the body arrived.
        request.state.agent = self._agent(request)
        return body

    def _agent(self, request: Request) -> str:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            cause = "Every call needs the header Authorization: Bearer TOKEN. A token in the address does not count."
            raise NeotomaError(cause, code="token_missing", fix="The owner makes one with `neotoma token add NAME`.")
        if (token := self._tokens.check(secret.strip())) is None:
            cause = "This token was revoked, or is not one of this store's."
            raise NeotomaError(cause, code="token_unknown", fix="The owner makes one with `neotoma token add NAME`.")
        return token.name

    async def _until_hung_up(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def watch() -> None:
            # With the body read, all that is left to receive is the end of the exchange.
            await receive()
            group.cancel_scope.cancel()

        async with anyio.create_task_group() as group:
            group.start_soon(watch)
            await self._app(scope, replay, send)
            group.cancel_scope.cancel()
