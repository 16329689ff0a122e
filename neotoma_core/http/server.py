"""Serves a store on loopback until Ctrl-C or SIGTERM."""

import signal
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn

from neotoma_core.api.backups.background import backing_up
from neotoma_core.errors import NeotomaError
from neotoma_core.http.app import application
from neotoma_core.http.loopback import ADDRESS

_GRACE_SECONDS = 1
"""How long the calls that are under way may take to finish once the server is told to stop."""


def serve(path: Path, port: int, announce: Callable[[str], None]) -> None:
    """Serve a store, and give `announce` the address once calls to it are accepted."""
    with _listening(port) as listener:
        config = uvicorn.Config(
            application(path),
            ws="none",
            lifespan="on",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        server = uvicorn.Server(config)
        # Once it has shut down, uvicorn passes the signal on to the earlier handler, which must not end the process.
        handlers = {number: signal.signal(number, server.handle_exit) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            announce(f"http://{ADDRESS}:{port}")
            with backing_up(path):
                server.run([listener])
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError:
        raise NeotomaError(
            f"Port {port} is in use or reserved. Neotoma may be serving there already.",
            code="port_taken",
            fix="Stop that program, or choose another port with --port.",
            port=port,
        ) from None
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
