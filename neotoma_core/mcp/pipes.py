"""Streams for the SDK's stdio transport that need no threads. Its own add about a fifth to a quick call."""

import os
import stat
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio

_CHUNK = 1 << 16


async def _lines(pipe: int) -> AsyncIterator[str]:
    parts: list[bytes] = []
    while True:
        await anyio.wait_readable(pipe)
        if not (chunk := os.read(pipe, _CHUNK)):
            break
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join((*parts, end)).decode(errors="replace")
            parts.clear()
        parts.append(rest)
    if last := b"".join(parts):
        yield last.decode(errors="replace")


class _Output:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        os.set_blocking(pipe, False)

    async def write(self, text: str) -> None:
        left = memoryview(text.encode())
        while left:
            try:
                left = left[os.write(self._pipe, left) :]
            except BlockingIOError:
                await anyio.wait_writable(self._pipe)

    async def flush(self) -> None:
        """Nothing is buffered."""


def streams() -> dict[str, Any]:
    """Return the arguments of `stdio_server`: none for files, a terminal or Windows, which cannot be waited on."""
    modes = [os.fstat(number).st_mode for number in (0, 1)]
    if sys.platform == "win32" or not all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes):
        return {}
    # As the SDK does, keep the pipes for the protocol: a stray read gets nothing, and a stray print goes to stderr.
    requests, replies = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return {"stdin": _lines(requests), "stdout": _Output(replies)}
