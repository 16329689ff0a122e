"""What a model advises on, in pages of a bounded size: for a connected assistant, and for a chat window."""

from collections.abc import Iterator
from itertools import islice

from neotoma_core.model.values.text import Json
from neotoma_core.results import ChatPrompt, Material, Suggestion
from neotoma_core.review.advice import instructions, material
from neotoma_core.review.advice.material import Item
from neotoma_core.review.advice.texts import TextPart, Texts
from neotoma_core.store import Reader

FIRST_TEXT = 100_000
"""The offset at which the texts start, whatever the length of the queue."""


def page(reader: Reader, offset: int, size: int, *, with_texts: bool = True, alone: bool = False) -> Material:
    """Return what fits in `size` characters from an offset on. A page that must stand `alone` has every outline."""
    cards, texts = material.open_cards(reader), Texts(reader)
    outlines = list(material.outlines(reader, cards))

    def queue() -> Iterator[Item | Suggestion]:
        yield from () if alone else outlines
        yield from (card for card in cards if card.origin == "rule" and not material.is_payee(card))
        yield from material.payees(reader, cards)
        yield from (card for card in cards if card.origin != "rule" and not alone)

    def stream() -> Iterator[tuple[int, Item, TextPart | None]]:
        for at, one in enumerate(islice(queue(), offset, FIRST_TEXT), offset) if offset < FIRST_TEXT else ():
            yield at, one if isinstance(one, Item) else material.of_card(reader, one), None
        for part in texts.parts(max(0, offset - FIRST_TEXT)) if with_texts else ():
            yield FIRST_TEXT + part.place, texts.item(part), part

    shown: dict[str, list[Json]] = {"schemas": [], "cards": [], "payees": [], "texts": []}
    parts, following, room = [], None, size
    for at, item, part in stream():
        if item.size > room and room < size:
            following = at
            break
        room -= item.size
        shown[item.part].append(item.data)
        parts += [part] if part else []
    # A conversation reads best in the order in which it was held.
    shown["texts"] = [data for _, data in sorted(zip(parts, shown["texts"], strict=True), key=lambda one: one[0][1:])]
    return Material(
        **shown | ({"schemas": [one.data for one in outlines]} if alone else {}),
        categories=material.categories(reader) if shown["payees"] else [],
        owner=texts.owner() if parts else None,
        read_token=texts.token(parts),
        next_offset=following,
        total_cards=len(cards),
        unread=texts.unread(),
    )


def chat_prompt(reader: Reader, offset: int, size: int, *, with_texts: bool) -> ChatPrompt:
    """Return one page as a prompt that needs nothing else."""
    shown = page(reader, offset, size, with_texts=with_texts, alone=True)
    data = shown.model_dump(include={"schemas", "cards", "categories", "payees", "owner", "texts"})
    counts = {"cards": len(shown.cards), "payees": len(shown.payees), "texts": len({one["id"] for one in shown.texts})}
    text = instructions.prompt_for(data, shown.read_token) if any(counts.values()) else ""
    return ChatPrompt(text=text, next_offset=shown.next_offset, **counts)
