"""Reads a request's body as JSON: within a limit, strictly, and without rounding a number."""

from typing import NoReturn

import orjson
from starlette.requests import Request

from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import JSON_DECODER, check_size
from neotoma_core.model.values.text import Json, quoted

MAX_BYTES = 4 * 2**20


async def received(request: Request) -> bytes:
    """Return a request's body. One that is too large is refused before the rest of it arrives."""
    if int(request.headers.get("content-length", 0)) > MAX_BYTES:
        _too_large()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            _too_large()
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if body and kind != "application/json":
        cause = f"The body must be JSON, sent with Content-Type: application/json, not {quoted(kind)}."
        raise NeotomaError(cause, code="bad_content_type", content_type=kind)
    return bytes(body)


def _too_large() -> NoReturn:
    cause = f"The body has more than {MAX_BYTES:,} bytes. Nothing was stored; send it in smaller calls."
    raise NeotomaError(cause, code="too_large", limit=MAX_BYTES)


def parsed(body: bytes) -> dict[str, Json]:
    """Return the object that a body spells. No body is an empty one."""
    try:
        text = body.decode("utf-8-sig") or "{}"
        # This parser refuses NaN and lone surrogates, and the next one keeps every digit.
        check_size(orjson.loads(text), "it")
        given = JSON_DECODER.decode(text)
    except (ValueError, NeotomaError) as error:
        raise NeotomaError(f"The body is not valid JSON in UTF-8: {error}", code="bad_json") from None
    if not isinstance(given, dict):
        raise NeotomaError('The body must be one JSON object, such as {"question": "Who is Ana?"}.', code="bad_json")
    return given
