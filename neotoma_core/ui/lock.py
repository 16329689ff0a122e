"""The optional lock on the pages: a secret link gives a browser a cookie, without which every request is refused."""

import html
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

_PARAMETER = "key"
_LOCKED = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>Locked · Neotoma</title>
<body style="font: 1.05rem/1.5 system-ui, sans-serif; max-width: 34rem; margin: 18vh auto; padding: 0 1.5rem">
<h1>This memory is locked</h1>
<p>If it is yours, open the link that <code>neotoma ui --lock</code> printed in its terminal.
Each start makes a new link, and the earlier ones stop working.</p>
<p>If it is someone else's, run <code>neotoma ui</code> for your own.</p>
"""

# In memory only, since other users can read a process's arguments, and its children inherit its environment.
_secret: str | None = None


@contextmanager
def locked(url: str) -> Iterator[tuple[str, str]]:
    """Lock the pages that this process serves at an address during a block.

    Give the link that opens them, and the address of a private file that leads to it. A browser is started with
    that, since its arguments show in the process list.
    """
    global _secret
    _secret = secrets.token_urlsafe(32)
    link = f"{url}/?{_PARAMETER}={_secret}"
    try:
        with TemporaryDirectory(prefix="neotoma-") as folder:
            (file := Path(folder, "open.html")).touch(0o600)
            file.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={html.escape(link)}">', "utf-8")
            yield link, file.as_uri()
    finally:
        _secret = None


class KeyHoldersOnly:
    """While the pages are locked, lets only the browsers through that have opened the link."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._secret = app, _secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if self._secret is None or scope["type"] == "lifespan" else _answer(scope, self._secret)
        if answer is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            answer.headers["cache-control"] = "no-store"
            await answer(scope, receive, send)


def _answer(scope: Scope, secret: str) -> Response | None:
    """Return the lock's own answer to a request, or None if it may pass."""
    request = HTTPConnection(scope)
    # All ports of a host share their cookies, and two stores may be served at once.
    cookie = f"neotoma-{scope['server'][1]}"
    if scope["path"] == "/" and _fits(request.query_params.get(_PARAMETER), secret):
        opened = RedirectResponse("/", 303)
        # A strict cookie would be withheld on the way in from the private file. The guard refuses other sites.
        opened.set_cookie(cookie, secret, httponly=True, samesite="lax")
        return opened
    return None if _fits(request.cookies.get(cookie), secret) else HTMLResponse(_LOCKED, 403)


def _fits(given: str | None, secret: str) -> bool:
    return given is not None and secrets.compare_digest(given.encode(errors="replace"), secret.encode())
