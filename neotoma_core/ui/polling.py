"""Lets the browser follow a thread without running the page again. assets/neotoma.js is the other half."""

import threading
from collections.abc import Callable
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route


class Polled(threading.Thread):
    """A thread whose `address` an element can have as `data-poll`. Its page is run again once the thread has ended."""

    def __init__(self, target: Callable[[], object] | None = None) -> None:
        super().__init__(target=target, name=uuid4().hex, daemon=True)
        self.address = f"/progress/{self.name}"

    def status(self) -> tuple[float | None, str]:
        """Return the share that is done, if it is known, and words for it."""
        return None, ""


async def _progress(request: Request) -> Response:
    for thread in threading.enumerate():
        if isinstance(thread, Polled) and thread.name == request.path_params["name"]:
            return JSONResponse(thread.status(), headers={"cache-control": "no-store"})
    return Response(status_code=204, headers={"cache-control": "no-store"})


ROUTE = Route("/progress/{name}", _progress)
