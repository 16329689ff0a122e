"""What each client gives a hook, and what it takes back."""

import json
import re
from typing import Any, NamedTuple

from neotoma_core.clients.catalog import Occasion, hooks_of
from neotoma_core.errors import NeotomaError
from neotoma_core.model.chats import captured

MAX_TEXT = 1_000_000

_NO_ANSWER = ("[no response text]", "(no content)")
_CLOSING = re.compile(rf"(?i)<(?=/?\s*{captured.OWN_TAG})")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Event(NamedTuple):
    """One call of a hook. A chat in an editor may have several `folders`."""

    occasion: Occasion
    conversation: str
    text: str
    folders: list[str]
    turn: str


def event_of(client: str, payload: dict[str, Any]) -> Event | None:
    """Return the event that a payload tells of, unless there is nothing to do for it."""
    hooks, name = hooks_of(client), _text(payload, "hook_event_name")
    if not name:
        raise _lacks("hook_event_name")
    occasion = next((one for one, called in hooks.events.items() if called == name), None)
    # Cursor runs Claude Code's hooks beside its own, and a subagent's prompts are not the owner's.
    if not occasion or (client != "cursor" and "cursor_version" in payload) or payload.get("agent_id"):
        return None
    session, text = _text(payload, "conversation_id") or _text(payload, "session_id"), ""
    if occasion != "start":
        key = "prompt" if occasion == "prompt" else hooks.answer
        if not 0 < len(session) <= 200:
            raise _lacks("id of a session")
        # An answer is missing where a turn ends on a tool's call.
        if type(payload.get(key)) is not str and (occasion == "prompt" or payload.get(key) is not None):
            raise _lacks(key)
        if len(text := _text(payload, key)) > MAX_TEXT:
            raise NeotomaError(f"A turn of over {MAX_TEXT:,} characters was not stored.", code="too_large")
        text = captured.typed(text) if occasion == "prompt" else captured.without_own(text)
        if not text.strip() or text in _NO_ANSWER:
            return None
    roots = payload.get("workspace_roots")
    folders = [*(roots if type(roots) is list else ()), payload.get("cwd")]
    named = [_whole(one) for one in folders if type(one) is str and 0 < len(one) <= 4096]
    turn = _text(payload, "turn_id") or _text(payload, "generation_id")
    return Event(occasion, f"{client}:{session}", text, named, turn)


def reply(client: str, occasion: Occasion | None, context: str = "") -> str:
    """Return what a hook prints: one JSON object that lets the client go on, with any context to add."""
    answer: dict[str, Any] = {"continue": True} if client == "cursor" and occasion in ("prompt", None) else {}
    if context and occasion:
        wrapped = f"<{captured.OWN_TAG}>\n{_CLOSING.sub('‹', context)}\n</{captured.OWN_TAG}>"
        if client == "cursor":
            answer["additional_context"] = wrapped
        else:
            event = hooks_of(client).events[occasion]
            answer["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": wrapped}
    return json.dumps(answer)


def _text(payload: dict[str, Any], key: str) -> str:
    return _whole(value) if type(value := payload.get(key)) is str else ""


def _whole(text: str) -> str:
    return _HALF_CHARACTER.sub("\ufffd", text)


def _lacks(what: str) -> NeotomaError:
    return NeotomaError(f"The client's input has no {what}.", code="bad_payload")
