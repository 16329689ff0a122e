"""A turn of a chat that a hook captures: what of it was really said, and the ids by which a transcript finds it."""

import re
from hashlib import sha256

from neotoma_core.model.chats.masking import masked
from neotoma_core.model.values.text import clip

OWN_TAG = "neotoma_memory"
"""The tag around whatever Neotoma adds to a chat."""
_TAGS = (
    r"command-\w+|local-command-\w+|bash-\w+|ide_\w+|system-reminder|task-notification|user-prompt-submit-hook"
    rf"|teammate-message|hook_context|{OWN_TAG}"
)
# Only at the start of a line, since a person may well write about such a tag.
_INSERTED = re.compile(rf"(?ms)^(?:[ \t]*<({_TAGS})(?: [^<>\n]*)?>.*?(?:</\1>|\Z))+\n?")
_OWN = re.compile(rf"(?s)<{OWN_TAG}>\n.*?(?:</{OWN_TAG}>|\Z)")
_EDITOR_CONTEXT = re.compile(r"(?s)\A\s*# .*?\n#+ My request for Codex:\s*")
_MARK = ":heard:"


def typed(text: str) -> str:
    """Return a prompt without what a client or a hook has put into it."""
    rest = without_own(_EDITOR_CONTEXT.sub("", _INSERTED.sub("", text)))
    return text if rest == text else rest.strip()


def without_own(text: str) -> str:
    """Return a text without what Neotoma added to the chat."""
    return _OWN.sub("", text)


def wording(speaker: str, text: str) -> str:
    """Return what a turn has in common with its copy in a transcript, which may be spaced otherwise or unmasked."""
    return sha256("".join([speaker, ":", *masked(text).split()]).encode(errors="replace")).hexdigest()[:24]


def stand_in_title(text: str) -> str:
    """Return the title that a conversation without one takes from its first message."""
    return clip(text, 60)


def turn_id(conversation: str, said: str, count: int) -> str:
    """Return the `external_id` of the turn in which a conversation has some `wording` for the `count`th time."""
    return f"{conversation}{_MARK}{said}:{count}"


def is_turn_id(key: str) -> bool:
    """Tell whether a hook gave an `external_id`."""
    return _MARK in key
