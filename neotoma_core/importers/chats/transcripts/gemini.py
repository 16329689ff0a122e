"""A Gemini CLI transcript: a log of messages and changes to them, one object in early versions, or a saved chat."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.transcripts import lines
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in
from neotoma_core.importers.reading import Format, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json

_SPEAKERS = {"user": "user", "gemini": "assistant", "model": "assistant"}
# Only at the start of a line, since a person may well write about such a tag.
_INJECTED = re.compile(
    r"(?ms)^(?:[ \t]*<((?:hook|session|loaded)_context|state_snapshot|scratchpad)>.*?(?:</\1>|\Z))+"
    r"|^--- Content from referenced files ---.*"
)
_NOTICES = (
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Please continue.",
)
_SET_REPLIES = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")
_SESSION = r'\A\s*\{(?=[^{]*"sessionId"\s*:)[^{]*"(?:projectHash|startTime)"\s*:'
_OWN = r'"projectHash"\s*:|"type"\s*:\s*"gemini"'
_REORDERED = (r"\A\s*\{", r'"sessionId"\s*:', r'"projectHash"\s*:', r'"type"\s*:\s*"gemini"')
_SAVED = r'\A\s*(?:\{[^\[{]{0,100}"history"\s*:\s*)?\[\s*\{\s*(?:"role"\s*:\s*"user"\s*,\s*)?"parts"\s*:\s*\['


def _said(speaker: str, message: dict[str, Json]) -> str:
    # `displayContent` is the prompt as typed, before files were pasted in for its @names.
    content = message.get("displayContent") or message.get("content") or message.get("parts")
    parts = [part for part in list_in(content) or [content] if not object_in(part).get("thought")]
    texts = [text_in(part) or text_in(object_in(part).get("text")) for part in parts]
    if speaker == "assistant":
        return "" if (said := "".join(texts)) in _SET_REPLIES else said
    return _INJECTED.sub("", turns.joined(text for text in texts if not text.startswith(_NOTICES))).strip()


class _Session:
    """A session's messages once every change is applied. What compression drops was still said."""

    def __init__(self) -> None:
        self.header: dict[str, Json] = {}
        self.messages: dict[str, Turn] = {}
        self.left: list[Unread] = []

    def apply(self, place: Place, record: dict[str, Json]) -> None:
        """Take in one record."""
        if "type" in record or "role" in record:
            self._add(place, record)
            return
        if not record or place.line:
            self.left.append(Unread(place, turns.NOT_SAID if record else lines.BROKEN, is_meant=bool(record)))
        if target := first_text(record, "$rewindTo"):
            for name in list(dropwhile(lambda name: name != target, self.messages)):
                self.left.append(Unread(self.messages.pop(name).place, turns.ABANDONED, is_meant=True))
        elif patch := object_in(record.get("$patch")):
            for update in map(object_in, (patch, *list_in(patch.get("updates")))):
                old = self.messages.get(first_text(update, "id"))
                # Other patches shorten a text to save the model's room.
                if old and old.speaker and (said := _said(old.speaker, update)).startswith(old.text):
                    self.messages[old.key] = old._replace(text=said)
        else:
            self._set(place, object_in(record.get("$set")) or record)

    def _set(self, place: Place, values: dict[str, Json]) -> None:
        self.header |= values | {"sessionId": first_text(self.header, "sessionId") or values.get("sessionId")}
        listed = list_in(values.get("messages"))
        known = {(one.speaker, one.text) for one in self.messages.values()} if listed else set()
        for number, message in enumerate(map(object_in, listed), 1):
            speaker = _SPEAKERS.get(first_text(message, "type"), "")
            # A history that is written anew may give old messages new ids.
            if first_text(message, "id") not in self.messages and (speaker, _said(speaker, message)) not in known:
                self._add(place if place.line else Place(f"message {number}", 0, 0), message)

    def _add(self, place: Place, message: dict[str, Json]) -> None:
        name = first_text(message, "id") or str(len(self.messages))
        speaker = _SPEAKERS.get(role := first_text(message, "type", "role"), "")
        if not speaker and not (unread := turns.unsaid(place, role)).is_meant:
            self.left.append(unread)
            return
        # A message is written again whenever it changes.
        if old := self.messages.get(name):
            self.left.append(Unread(old.place, "a later line repeats it.", is_meant=True))
        said = _said(speaker, message) if speaker else ""
        sent_at = old.sent_at if old else moment_in(message.get("timestamp"))
        self.messages[name] = Turn(name, place, speaker, said or (old.text if old else ""), sent_at)

    def rows(self) -> Iterator[Row | Unread]:
        """Yield the session as one conversation. A saved chat has no id, and is known by its opening."""
        opening = [one.text for one in self.messages.values() if one.text][:2]
        key = f"gemini-cli:{first_text(self.header, 'sessionId') or turns.digest(*opening)}"
        title, ended = first_text(self.header, "summary"), moment_in(self.header.get("lastUpdated"))
        yield from turns.conversation_rows(key, title, ended, self._turns(key))
        yield from self.left

    def _turns(self, key: str) -> Iterator[Turn | Unread]:
        at = moment_in(self.header.get("startTime"))
        for turn in self.messages.values():
            at = turn.sent_at or at
            if not turn.text or self.header.get("kind") == "subagent":
                yield Unread(turn.place, lines.SUBAGENT if turn.text else turns.NOT_SAID, is_meant=True)
            else:
                yield turn._replace(key=f"{key}:{turn.key}", sent_at=at, session=key)


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield a transcript's rows."""
    session, first = _Session(), next(lines.records(upload.text), (None, {}))[1]
    if "sessionId" in first and "messages" not in first:
        found = lines.records(upload.text)
    else:
        listed = map(object_in, items(upload.text, "history"))
        found = ((Place(f"message {number}", 0, 0), one) for number, one in enumerate(listed, 1))
    for place, record in found:
        session.apply(place, record)
    yield from session.rows()


FORMAT = Format(
    lambda upload: upload.has(_SESSION, _OWN) or upload.has(*_REORDERED) or upload.has(_SAVED, r'"role"\s*:\s*"model"'),
    lambda upload: turns.parsed("gemini-cli", upload, rows(upload)),
)
