"""Middleware that refuses cross-site requests and sets the content security policy."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; font-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:; frame-ancestors 'none'; "
    "base-uri 'self'; form-action 'self'"
)

# Any port will do: a tunnel may show the server under another one, and the Origin must still match it.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?")


class SameOriginOnly:
    """Refuses a foreign Host or Origin before Streamlit sees it, and adds the content security policy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = POLICY
            await send(message)

        # Streamlit's own check comes too late: it asks the internet for this machine's address to judge an Origin.
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = PlainTextResponse("Neotoma answers only its own pages, at 127.0.0.1 or localhost.", 403)
            await refusal(scope, receive, send_with_policy)


def _is_own(headers: Headers) -> bool:
    hosts = [host.lower() for host in headers.getlist("host")]
    if len(hosts) != 1 or not _LOOPBACK.fullmatch(hosts[0]):
        return False
    return all(origin.lower() == f"http://{hosts[0]}" for origin in headers.getlist("origin"))
