"""The calls to make to a model: one for each card, and one for each part of a picked text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import several
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.values.text import Json, as_text, clip, quoted
from neotoma_core.results import Suggestion
from neotoma_core.review.adviser import prompts
from neotoma_core.review.adviser.replies import MAX_FIELDS, FactsAnswer, FieldAnswer, TypeAnswer, schema_of
from neotoma_core.review.evidence import samples, seen_under
from neotoma_core.review.kinds.fact import text_field
from neotoma_core.review.queue import find_all, waiting
from neotoma_core.store import Reader, Tracked, queries, window

PART = 2_000
"""The most characters of a text that one prompt holds."""

_KINDS = ("field", "alias", "type")
_NAMES = 40
_LENGTH = 60


class Call(NamedTuple):
    """A prompt, with the data in it and the ids of the entities that it quotes. A call on a text has no card."""

    subject: str
    text: str
    schema: dict[str, Json]
    data: dict[str, Json]
    entities: list[str]
    card: Suggestion | None = None
    warning: str | None = None


def plan_calls(reader: Reader, model: str, texts: Iterable[str], suggestions: Iterable[str] | None) -> list[Call]:
    """Return the calls on some cards and texts, or with neither on every card that a model has not advised on."""
    picked = {one.id: one for name in several(() if texts is None else texts) for one in _texts(reader, name)}
    if suggestions is not None:
        cards = find_all(reader, suggestions)
    else:
        cards = [] if picked else [card for card in waiting(reader) if _is_new_to(model, card)]
    if other := next((card for card in cards if card.kind not in _KINDS), None):
        raise NeotomaError(
            f"A model advises on fields, aliases and types, and {quoted(other.title)} is a {other.kind}. Omit it."
        )
    asked = [_on_type(reader, c, c.type_definition) if c.type_definition else _on_field(reader, c) for c in cards]
    return asked + [call for entity in picked.values() for call in _on_text(reader, entity)]


def _is_new_to(model: str, card: Suggestion) -> bool:
    return card.kind in _KINDS and not any((one.origin, one.by) == ("model", model) for one in card.advice)


def _texts(reader: Reader, name: str) -> list[Tracked]:
    entity = reader.live(name)
    found = [entity]
    if entity.lens.type == "conversation":
        selection = queries.select(reader, "message", [f"conversation={entity.id}"], None, 1)
        found = [reader.live(one.id) for one in queries.find(reader, selection, None, window(None, 0)).items]
    if not (found := [one for one in found if text_field(one)]):
        raise NeotomaError(f"{quoted(entity.name)} has no text to read. Pick a note, a message or a conversation.")
    return found


def _short(value: Json) -> str:
    return clip(as_text(value), _LENGTH)


def _listed(names: Iterable[str]) -> list[str]:
    return [name for name in names if len(name) <= _LENGTH][:_NAMES]


def _on_field(reader: Reader, card: Suggestion) -> Call:
    key, existing = _short(card.keys[0]), _listed(reader.catalog.schemas[card.entity_type].fields)
    data = {
        "of": card.entity_type,
        "existing": existing,
        "values": [_short(sample.value) for sample in card.samples],
        "key": key,
        "reads_as": card.definition.type if card.definition else "text",
    }
    schema = schema_of(FieldAnswer, key=[key], same_as=[None, *existing])
    entities = sorted({sample.entity_id for sample in card.samples})
    subject = f"the key {quoted(key)} of {card.entity_type}"
    return Call(subject, prompts.FIELD.filled(data), schema, data, entities, card)


def _on_type(reader: Reader, card: Suggestion, draft: Schema) -> Call:
    names, existing = _listed(draft.fields)[:MAX_FIELDS], _listed(sorted(reader.catalog.schemas))
    shown = {name: samples(reader, seen_under(reader, card, draft, name).held)[:2] for name in names}
    columns = [
        {"key": name, "reads_as": draft.fields[name].type, "values": [_short(one.value) for one in shown[name]]}
        for name in names
    ]
    data = {"existing": existing, "key": _short(draft.name), "fields": columns}
    schema = schema_of(TypeAnswer, key=[data["key"]], same_as=[None, *existing])
    listing = schema["properties"]["fields"]
    listing["maxItems"], listing["items"]["properties"]["key"] = len(names), {"enum": names or [""]}
    entities = sorted({one.entity_id for some in shown.values() for one in some})
    partly = f"The model was shown {len(names)} of the {len(draft.fields)} fields of {draft.name}."
    warning = partly if len(names) < len(draft.fields) else None
    return Call(f"the type {draft.name}", prompts.TYPE.filled(data), schema, data, entities, card, warning)


def _on_text(reader: Reader, entity: Tracked) -> Iterator[Call]:
    fields, schemas = entity.snapshot.fields, reader.catalog.schemas
    types = _listed(name for name in sorted(schemas) if reader.catalog.lens(name).by_name)
    known = {name: _listed(schemas[name].fields) for name in types}
    context: dict[str, Json] = {name: _short(fields[name]) for name in ("speaker", "sent_at", "date") if name in fields}
    if text_field(entity) == "notes":
        context["notes_on"] = _short(entity.name)
    parts = list(_parts(fields[text_field(entity) or ""]))
    for number, part in enumerate(parts, 1):
        subject = f"the {entity.lens.type} {quoted(entity.name)}"
        subject += f", part {number} of {len(parts)}" if len(parts) > 1 else ""
        data = context | {"text": part}
        text = prompts.FACTS.filled(data, known)
        yield Call(subject, text, schema_of(FactsAnswer, type=types), data | {"types": types}, [entity.id])


def _parts(text: str) -> Iterator[str]:
    """Cut a text into parts, at the end of a line or a sentence where there is one."""
    start = 0
    while len(text) - start > PART:
        breaks = (text.rfind(sign, start + PART // 2, start + PART) + 1 for sign in ("\n", ". ", "。", " "))
        end = next(filter(None, breaks), start + PART)
        yield text[start:end]
        start = end
    yield text[start:]
