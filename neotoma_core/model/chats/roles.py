"""Messages in the form that language models take them: `{"role": ..., "content": ...}`."""

from collections.abc import Mapping

from neotoma_core.model.values.text import Json, slug

SPEAKERS = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "model": "assistant"}
"""The speaker for each role that takes part in a chat. `user` is the owner."""
ROLES = frozenset({*SPEAKERS, "system", "developer", "tool", "function"})

_TEXT_PARTS = ("text", "input_text", "output_text")
_NAMING_A_SPEAKER = ("speaker", "sender", "author")


def has_role(record: Json) -> bool:
    """Tell whether an object has the role of a chat, and content or a call of tools."""
    if not isinstance(record, Mapping) or type(role := record.get("role")) is not str:
        return False
    return role.lower() in ROLES and ("content" in record or "tool_calls" in record)


def as_message(record: Json) -> Json:
    """Return such a message as a record with a speaker and a text, and anything else as it is."""
    if (type(record) is not dict and not isinstance(record, Mapping)) or type(role := record.get("role")) is not str:
        return record
    kind = record.get("entity_type")
    is_message = slug(kind[:100]) == "message" if type(kind) is str else kind is None and has_role(record)
    if not is_message or (kind is None and record.get("entity_id") not in (None, "new")):
        return record
    message = {**record, "entity_type": "message"}
    if not any(key in message for key in _NAMING_A_SPEAKER):
        message["speaker"] = SPEAKERS.get(role.lower(), role)
        del message["role"]
    if "content" in message and not {"text", "body", "other_content"} & message.keys():
        message |= _parted(message.pop("content"))
    return message


def _parted(content: Json) -> dict[str, Json]:
    """Return the texts of some content as paragraphs, and its other parts, such as pictures, as they were given."""
    if not isinstance(content, list | tuple | Mapping):
        return {} if content is None else {"text": content}
    texts, others = [], []
    for part in [content] if isinstance(content, Mapping) else content:
        is_text = isinstance(part, Mapping) and slug(str(part.get("type", "text"))[:100]) in _TEXT_PARTS
        text = part.get("text") if is_text else part
        if type(text) is str:
            texts.append(text)
        else:
            others.append(part)
    return ({"text": "\n\n".join(texts)} if texts else {}) | ({"other_content": others} if others else {})
