"""The calls to a model that reads much at once: whole types beside every outline, payees, and many texts."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import Suggestion
from neotoma_core.review.advice import instructions, material
from neotoma_core.review.advice.material import Item
from neotoma_core.review.advice.texts import Texts
from neotoma_core.review.adviser.calls import Call
from neotoma_core.store import Reader

SIZE = 8_000
"""The characters of cards or texts in one prompt, so that the answer fits in a reply. A type is never split."""

ANSWER: dict[str, Json] = {
    "type": "object",
    "properties": {"suggestions": {"type": "array", "items": {"type": "object"}}},
    "required": ["suggestions"],
}


def is_whole(call: Call) -> bool:
    """Tell whether a call is answered with a batch of suggestions."""
    return call.schema is ANSWER


def on_queue(reader: Reader, model: str) -> Iterator[Call]:
    """Yield the calls on the types and the payees that have a card which a model has not advised on."""

    def is_new(card: Suggestion) -> bool:
        return not any((one.origin, one.by) == ("model", model) for one in card.advice)

    cards = material.open_cards(reader)
    outlines = list(material.outlines(reader, cards))
    on_schema = (card for card in cards if card.origin == "rule" and (card.definition or card.type_definition))
    by_type = (list(group) for _, group in groupby(on_schema, lambda card: card.entity_type))
    for items in _packed([material.of_card(reader, one) for one in some] for some in by_type if any(map(is_new, some))):
        types = dict.fromkeys(one.data["entity_type"] for one in items)
        yield _call(f"the type{'s' * (len(types) > 1)} {', '.join(types)}", [*outlines, *items])
    advised = {key for c in cards if c.filing and not is_new(c) for key in (c.id, c.filing.target) if key}
    for items in _packed([one] for one in material.payees(reader, cards) if one.data.get("id") not in advised):
        yield _call(counted(len(items), "payee"), items, categories=material.categories(reader))


def on_texts(reader: Reader, texts: Texts, numbers: set[int]) -> Iterator[Call]:
    """Yield the calls on some texts that no model has read, in the order in which they were stored."""
    outlines = list(material.outlines(reader, material.open_cards(reader)))
    parts = sorted((one for one in texts.parts() if one.number in numbers), key=lambda one: one[1:])
    for items in _packed([texts.item(part)] for part in parts):
        yield _call(counted(len({one.data["id"] for one in items}), "text"), [*outlines, *items], owner=texts.owner())


def _packed(groups: Iterable[list[Item]]) -> Iterator[list[Item]]:
    items, room = list[Item](), SIZE
    for group in groups:
        if (size := sum(one.size for one in group)) > room and items:
            yield items
            items, room = [], SIZE
        items, room = items + group, room - size
    if items:
        yield items


def _call(subject: str, items: list[Item], **more: Json) -> Call:
    data: dict[str, Json] = {}
    for one in items:
        data.setdefault(one.part, []).append(one.data)
    entities = sorted({*(entity for one in items for entity in one.entities), *entity_ids_in(str(more))})
    return Call(subject, instructions.prompt_for(data | more), ANSWER, data, entities)
