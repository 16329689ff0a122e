"""Middleware that refuses cross-site requests and sets the content security policy."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from neotoma_core.http.loopback import is_same_origin

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; frame-ancestors 'none'; "
    "base-uri 'self'; form-action 'self'"
)


class SameOriginOnly:
    """Refuses a foreign Host or Origin before Streamlit sees it, and adds the content security policy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = POLICY
                if "/media/" in scope["path"]:  # Downloads, which a browser must not take for a page or a script.
                    MutableHeaders(scope=message)["x-content-type-options"] = "nosniff"
            await send(message)

        # Streamlit's own check comes too late: it asks the internet for this machine's address to judge an Origin.
        if scope["type"] == "lifespan" or is_same_origin(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = PlainTextResponse("Neotoma answers only its own pages, at 127.0.0.1 or localhost.", 403)
            await refusal(scope, receive, send_with_policy)
