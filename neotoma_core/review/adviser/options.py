"""The options of a request to a model, and which to go without when a server refuses it."""

import re
from collections.abc import Set

from neotoma_core.model.values.text import Json

_MAX_TOKENS = 4_000
_MAX_WITH_THINKING = 16_000

_NAMED_BY = {
    "reasoning_effort": r"reasoning[_. ]effort|reasoning is|\bthink(ing)?\b",
    "temperature": "temperature",
    "max_tokens": "max_?(output_?)?tokens",
    "max_completion_tokens": "max_?(completion|output)_?tokens",
    "response_format": "response[_ ]?(format|schema|mime)|json[_ ]schema|structured output|grammar",
}
"""How servers speak of each option. A gateway passes on the words of the service behind it."""

_LIMITS = {"max_tokens", "max_completion_tokens"}
GUESSES: tuple[Set[str], ...] = (
    {"reasoning_effort"},
    {"temperature"},
    _LIMITS,
    {"response_format"},
    _NAMED_BY.keys() - {"response_format"},
    _NAMED_BY.keys(),
)
"""What to leave out, in turn, for a server that does not say what it refuses."""


def options_for(schema: dict[str, Json], without: Set[str]) -> dict[str, Json]:
    """Return the options that ask for a repeatable answer in a schema, less some."""
    limit = {"max_completion_tokens": _MAX_WITH_THINKING} if "max_tokens" in without else {"max_tokens": _MAX_TOKENS}
    # OpenAI enforces only a schema that is closed, and refuses to be strict about any other.
    is_closed = schema.get("additionalProperties") is False
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": is_closed, "schema": schema}}
    # Thinking is switched off, since it can fill a small context before the answer starts.
    wanted = {"reasoning_effort": "none", "temperature": 0, **limit, "response_format": shape}
    return {name: value for name, value in wanted.items() if name not in without}


def named_in(complaint: str, sent: Set[str]) -> str | None:
    """Return the option that a server's complaint names first, among those that it was sent."""
    found = [(hit.start(), name) for name in sent if (hit := re.search(_NAMED_BY[name], complaint, re.IGNORECASE))]
    return min(found)[1] if found else None
