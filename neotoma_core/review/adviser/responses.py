"""Reads what a model's server sends back: a completion, a list of models, or an error in any provider's form."""

import re
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

import orjson

from neotoma_core.model.values.text import Json, as_text

Problem: TypeAlias = Literal[
    "redirect", "moderation", "credit", "key", "rate", "model", "context", "address", "request", "server"
]

_SIGNS: tuple[tuple[Problem, tuple[int, ...], str], ...] = (
    ("moderation", (), r"moderation|flagged|content[_ ](filter|policy|management)"),
    ("credit", (402,), "insufficient_quota|credit balance"),
    ("rate", (429,), ""),
    ("key", (401, 403), r"api[_ ]?key|authorization header"),
    ("model", (404,), r"model_not_found|(invalid|unknown|not a valid) model"),
    ("context", (413,), r"context[_ ](length|size|window)|prompt is too long"),
)
"""Each problem's statuses, and its words for providers that send another status. The first that fits holds."""


class ServerError(Exception):
    """An error that a server sent. `message` is for people; `complaint` adds its parameter, code and details."""

    def __init__(self, status: int, error: Json) -> None:
        parts = error if isinstance(error, dict) else {"message": error}
        message = parts.get("message") or parts.get("detail") or ""
        if isinstance(message, list):  # A validator's findings, each of which repeats the whole request as `input`.
            message = [[one.get("loc"), one.get("msg")] for one in message if isinstance(one, dict)]
        self.status, self.message = status, as_text(message)
        details = parts.get("metadata")
        # OpenRouter keeps the provider's own words in `raw`. What it flagged is the owner's text, and no evidence.
        passed_on = details.get("raw") if isinstance(details, dict) else None
        told = (parts.get("param"), message, parts.get("code"), parts.get("type"), passed_on)
        self.complaint = " ".join(as_text(one) for one in told if one)

    @property
    def problem(self) -> Problem:
        if 300 <= self.status < 400:
            return "redirect"
        for problem, statuses, words in _SIGNS:
            if self.status in statuses or (words and re.search(words, self.complaint, re.IGNORECASE)):
                return problem
        return "server" if self.status >= 500 else "request" if self.status >= 400 else "address"


class Completion(NamedTuple):
    """A model's answer. `refusal` has the words with which it, or a filter, declined to give one."""

    text: str
    is_cut_off: bool
    is_only_thinking: bool
    refusal: str | None


def body_of(status: int, content: bytes) -> Json:
    """Return a response's JSON, or None if it has none. An error is raised, even one that came with status 200."""
    try:
        body = orjson.loads(content)
    except ValueError:
        body = None
    first = body[0] if isinstance(body, list) and body else body  # Gemini wraps its error in an array.
    error = None
    with suppress(LookupError, TypeError, AttributeError):
        error = first.get("error") or first["choices"][0].get("error")
    if status >= 300:
        raise ServerError(status, error or first or content[:500].decode(errors="replace"))
    if error:
        code = error.get("code") if isinstance(error, dict) else None
        raise ServerError(code if isinstance(code, int) and code >= 400 else status, error)
    return body


def completion_in(body: Json) -> Completion | None:
    """Return the completion in a response, or None if it is not one."""
    with suppress(LookupError, TypeError, AttributeError):
        choice = body["choices"][0]
        message, ended = choice["message"], choice.get("finish_reason")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        thinking = message.get("reasoning_content") or message.get("reasoning") or ""
        is_cut_off = ended == "length"
        # LM Studio can file a whole structured answer as reasoning.
        if not text.strip() and not is_cut_off:
            text = thinking
        never_began = (bool(thinking) and not text.strip()) or ("<think" in text and "</think" not in text)
        filtered = "a content filter stopped it" if ended in ("content_filter", "refusal") else None
        if isinstance(text, str):
            refusal = as_text(message["refusal"]) if message.get("refusal") else filtered
            return Completion(text, is_cut_off, is_cut_off and never_began, refusal)
    return None


def models_in(body: Json) -> list[str] | None:
    """Return the names in a list of models, or None if it is not one."""
    with suppress(LookupError, TypeError):
        # With no model pulled, Ollama's list is null.
        listed = body if isinstance(body, list) else body["data"] or []
        return sorted({one["id"] for one in listed if isinstance(one["id"], str)}, key=str.casefold)
    return None
