"""Reads a hook's input, from a client that may send too much, too little, or never close it."""

import json
import os
import queue
import threading
import time
from typing import Any

from neotoma_core.errors import NeotomaError

MAX_BYTES = 16_000_000
_WAIT_SECONDS = 2.0


def payload_from(descriptor: int) -> dict[str, Any]:
    """Return the JSON object on a stream as soon as it is whole."""
    chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # In a thread, since Windows cannot wait for a pipe with a time limit.
    threading.Thread(target=_pump, args=(descriptor, chunks), daemon=True).start()
    data, until = bytearray(), time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            chunk = chunks.get(timeout=max(until - time.monotonic(), 0.05))
        except queue.Empty:
            raise NeotomaError("The client's input did not arrive in time.", code="bad_payload") from None
        data += chunk
        if len(data) > MAX_BYTES or time.monotonic() > until + _WAIT_SECONDS:
            raise NeotomaError(f"The client's input is endless, or over {MAX_BYTES:,} bytes.", code="too_large")
        may_be_whole = not chunk or (chunks.empty() and data[-100:].rstrip().endswith(b"}"))
        if may_be_whole and (payload := _object_in(data)) is not None:
            return payload
        if not chunk:
            raise NeotomaError("The client's input is not a JSON object.", code="bad_payload")


def _pump(descriptor: int, chunks: "queue.SimpleQueue[bytes]") -> None:
    size = 0
    try:
        while chunk := os.read(descriptor, 1 << 20):
            if size <= MAX_BYTES:
                chunks.put(chunk)
            size += len(chunk)
    except OSError:
        pass
    chunks.put(b"")


def _object_in(data: bytearray) -> dict[str, Any] | None:
    try:
        found = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    return found if type(found) is dict else None
