"""The HTTP status and the body of each refusal."""

import json
from collections.abc import Mapping

from starlette.responses import Response

from neotoma_core.errors import Busy, NeedsChoice, NeotomaError, NotFound
from neotoma_core.mcp.wording import refusal

MEANINGS = {
    400: "The request or an argument is not valid.",
    401: "The token is missing, unknown or revoked.",
    403: "The agent's access does not allow it, or the Host or Origin is foreign.",
    404: "What was named does not exist.",
    409: "It conflicts with what is stored, or a name fits several entities: `details.choices` lists them.",
    413: "The body or a value is too large.",
    503: "The store is busy, or cannot be used now.",
}

_CODES = {
    401: ("token_missing", "token_unknown"),
    403: ("foreign_origin", "read_only", "cannot_be_held", "hidden_type", "partly_hidden", "owner_only"),
    # A dropped suggestion keeps its code, but not its class.
    404: ("no_tool", "no_entity", "no_type", "no_field"),
    405: ("wrong_method",),
    409: (
        *("key_reused", "ambiguous_name", "deleted", "erased", "not_unique", "type_exists", "nothing_new"),
        *("superseded", "overtaken", "already_settled", "rejected_by_owner"),
    ),
    413: ("too_large",),
    503: (
        *("stopping", "store_moved", "disk_full", "disk_fault", "unwritable"),
        *("damaged", "needs_rebuild", "not_a_store", "newer_store"),
    ),
}
_BY_CODE = {code: status for status, codes in _CODES.items() for code in codes}
_BY_CLASS = {NotFound: 404, NeedsChoice: 409, Busy: 503}
_HEADERS: dict[int, Mapping[str, str]] = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


def status_of(error: NeotomaError) -> int:
    """Return a refusal's status, by its code or else its class."""
    return _BY_CODE.get(error.code) or next((n for kind, n in _BY_CLASS.items() if isinstance(error, kind)), 400)


def refused(error: NeotomaError, headers: Mapping[str, str] | None = None) -> Response:
    """Return the response for a refusal, whose body is what an MCP client gets as structured content."""
    status = status_of(error)
    # As ASCII, since a refusal may quote half of a character.
    return Response(json.dumps(refusal(error)), status, headers or _HEADERS.get(status), "application/json")
