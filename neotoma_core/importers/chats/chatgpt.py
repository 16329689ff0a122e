"""A ChatGPT export: each conversation is a tree of messages, of which one branch is the chat."""

import re
from collections.abc import Iterator
from datetime import datetime

from neotoma_core.importers.chats import turns
from neotoma_core.importers.chats.streaming import items
from neotoma_core.importers.chats.turns import Turn, first_text, list_in, moment_in, object_in, text_in
from neotoma_core.importers.reading import Format, Place, Row, Unread, Upload
from neotoma_core.model.values.text import Json, counted, quoted

_UNSAID = {
    "thoughts", "reasoning_recap", "user_editable_context", "model_editable_context", "execution_output",
    "system_error", "tether_browsing_display", "computer_output", "app_pairing_content",
}  # fmt: skip
_ENTITY = re.compile('\ue200(?:\\w*entity)\ue202\\["[^"\ue200]*",\\s*"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_LINK = re.compile("\ue200(?:url|video)\ue202([^\ue200-\ue202]*)[^\ue200\ue201]*\ue201")
_CITATION = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[\\d:]+†[^【】]*】)|[\ue200-\ue206]")
_SIGNS = (r"\A\s*[\[{]", r'"mapping"\s*:\s*\{', r'"author"\s*:\s*\{[^{]*"role"|"current_node"\s*:')


def rows(upload: Upload) -> Iterator[Row | Unread]:
    """Yield the rows of every conversation."""
    private = 0
    for number, item in enumerate(items(upload.text, "conversations"), 1):
        place = Place(f"conversation {number}", 0, 0)
        if not object_in(item).keys() & {"mapping", "title", "conversation_id"}:
            yield Unread(place, "it is not a conversation.")
        elif type(item.get("mapping") or {}) is not dict:
            yield Unread(place, "its mapping of messages is not an object.")
        else:
            private += item.get("is_do_not_remember") is True
            yield from _conversation(item, place.label)
    if private:
        chats = counted(private, "conversation")
        upload.warnings.append(f"The import includes {chats} that ChatGPT was not to remember.")


def _conversation(item: dict[str, Json], fallback: str) -> Iterator[Row | Unread]:
    nodes = {name: object_in(node) for name, node in object_in(item.get("mapping")).items()}
    title, started = first_text(item, "title"), moment_in(item.get("create_time"))
    label = quoted(title) if title else fallback
    branch = [name for name in _branch(nodes, text_in(item.get("current_node"))) if nodes[name].get("message")]
    opening = next(filter(None, (_said(object_in(nodes[name]["message"]))[0] for name in branch)), "")
    key = "chatgpt:" + (first_text(item, "conversation_id", "id") or turns.digest(started, title, opening))
    found = _turns(nodes, branch, key, label, started)
    yield from turns.conversation_rows(key, title, moment_in(item.get("update_time")), found)
    shown = set(branch)
    others = (name for name, node in nodes.items() if node.get("message") and name not in shown)
    for number, _ in enumerate(others, len(branch) + 1):
        yield Unread(Place(f"{label}, message {number}", 0, 0), turns.ABANDONED, is_meant=True)


def _branch(nodes: dict[str, dict[str, Json]], current: str) -> list[str]:
    above = {text_in(child): name for name, node in nodes.items() for child in list_in(node.get("children"))}
    parents = {name: text_in(node.get("parent")) or above.get(name, "") for name, node in nodes.items()}
    if not any(parents.values()):
        return list(nodes)
    if current not in nodes:
        times = {name: moment_in(object_in(node.get("message")).get("create_time")) for name, node in nodes.items()}
        current = turns.newest_leaf(parents, times)
    return turns.branch_to(current, parents)


def _turns(
    nodes: dict[str, dict[str, Json]], branch: list[str], key: str, label: str, at: datetime | None
) -> Iterator[Turn | Unread]:
    for number, name in enumerate(branch, 1):
        message, place = object_in(nodes[name]["message"]), Place(f"{label}, message {number}", 0, 0)
        role = first_text(message.get("author"), "role")
        if not role or type(message.get("content") or {}) is not dict:
            yield Unread(place, "it lacks an author, or its content is not an object.")
        elif role not in ("user", "assistant") or _is_hidden(message):
            yield turns.unsaid(place, role)
        else:
            # A message without a time takes that of the one before, which keeps it in its place.
            at = moment_in(message.get("create_time")) or at
            said, files = _said(message)
            said = _without_citations(said) if role == "assistant" else said
            yield Turn(f"{key}:{name}", place, role, said, at, files, moment_in(message.get("update_time")))


def _is_hidden(message: dict[str, Json]) -> bool:
    metadata = object_in(message.get("metadata"))
    return bool(
        first_text(message, "recipient") not in ("", "all")
        or first_text(message, "channel") == "analysis"
        or first_text(message.get("content"), "content_type") in _UNSAID
        or metadata.get("is_visually_hidden_from_conversation")
        or metadata.get("is_user_system_message")
    )


def _said(message: dict[str, Json]) -> tuple[str, list[str]]:
    """Return a message's text, and the names of its files."""
    content = object_in(message.get("content"))
    parts = list_in(content.get("parts")) or [content]
    files = [first_text(one, "name") for one in list_in(object_in(message.get("metadata")).get("attachments"))]
    pictures = (part for part in parts if first_text(part, "content_type") == "image_asset_pointer")
    files = files or [first_text(part, "asset_pointer").rpartition("/")[2] for part in pictures]
    return turns.joined(text_in(part) or first_text(part, "text") for part in parts), list(filter(None, files))


def _without_citations(text: str) -> str:
    """Drop citations. The placeholders for names and links stand in place of words, which stay."""
    return text if text.isascii() else _CITATION.sub("", _LINK.sub(r"\1", _ENTITY.sub(r"\1", text)))


FORMAT = Format(
    lambda file: file.has(*_SIGNS), lambda file: turns.parsed("chatgpt", file, rows(file)), turns.MAX_EXPORT
)
