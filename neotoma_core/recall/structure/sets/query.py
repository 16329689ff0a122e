"""The query that a set question becomes, and the parts of it that depend on the question as a whole."""

import re
from dataclasses import dataclass, field
from datetime import date

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens
from neotoma_core.recall.periods import period_at
from neotoma_core.recall.structure.grammar import EARNING, SPENDING
from neotoma_core.store import Reader, entity_queries


@dataclass
class SetQuery:
    """The arguments of a `find`. It may run only if nothing is `unread`."""

    lens: Lens
    where: list[Condition] = field(default_factory=list)
    linked_to: str | None = None
    sort: str | None = None
    limit: int | None = None
    mentioned: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    named: list[tuple[list[str], list[Condition]]] = field(default_factory=list)
    """The words of each name that was read as a link, with the conditions that they became."""


def is_signed(reader: Reader, lens: Lens) -> bool:
    """Tell whether a type's amounts are written with a minus for money out."""
    amount = lens.fields.get("amount")
    return bool(amount and amount.type == "decimal" and entity_queries.has_negative_amount(reader, lens))


def direction(reader: Reader, lens: Lens, question: list[str], today: date) -> int:
    """Return -1 for money out and 1 for money in, unless the store writes all amounts without a sign."""
    text, words = " ".join(question), set(question)
    named = {"to", "from"} & words
    if "from" in named and period_at(question[question.index("from") + 1 :], today, "past"):
        named -= {"from", "to"} if text.count(" to ") == 1 and " to " in text.partition(" from ")[2] else {"from"}
    if re.search(r"\bto (and|or) from\b|\bfrom (and|or) to\b", text):
        return 0
    if words & EARNING or re.search(r"\b(pay|paid|sent|to) (me|us)\b|\b(get|got|been) paid", text):
        return 1
    if "from" in named and not words & {*SPENDING, "account", "transactions"}:
        return 1
    return -1 if (words & SPENDING or "to" in named) and is_signed(reader, lens) else 0
