"""The query that a set question becomes, and the parts of it that depend on the question as a whole."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.recall.structure.grammar import EARNING, SPENDING, Operation
from neotoma_core.recall.structure.question import Question
from neotoma_core.store import AsOf, Reader, Selection, Tracked, ValuesInForce, entity_queries, midnight, queries

IN_FORCE = "those in force"


class Narrowing(NamedTuple):
    """The entities that some words stand for, with the arguments of `find` that select just those, if any do.

    `alike` look as if they belonged too, as a statement's line that has a shop's name and is filed under no payee.
    `beside` names the other payees whose names have the same words and more.
    """

    label: str
    numbers: frozenset[int]
    where: tuple[Condition, ...] = ()
    linked_to: str | None = None
    alike: frozenset[int] = frozenset()
    beside: tuple[str, ...] = ()
    is_negated: bool = False


@dataclass
class SetQuery:
    """A type, conditions on it, and what to do with its members. It may run only if nothing is `unread`."""

    lens: Lens
    operation: Operation = "list"
    where: list[Condition] = field(default_factory=list)
    names: list[list[Narrowing]] = field(default_factory=list)
    """For each name in the question, the things that it may mean."""
    measure: LensField | None = None
    other_measures: list[LensField] = field(default_factory=list)
    """The other numbers that may be meant, where the question names none."""
    by: str | None = None
    dated: LensField | None = None
    first: date | None = None
    after: date | None = None
    as_of: date | None = None
    in_force_on: date | None = None
    versions: list[Tracked] = field(default_factory=list)
    """The entities that have several versions, each as the one in force on that day has it."""
    asks_in_force: bool = False
    """Whether the question's period was read as that day."""
    undated: int = 0
    """How many were closed at a time that is not known, where that time is asked about."""
    sign: int = 0
    sort: str | None = None
    limit: int | None = None
    order: str = ""
    """Which members are wanted, such as the `last` or the `largest`."""
    doubted: list[str] = field(default_factory=list)
    """The verbs that nothing ties to the type, where that was guessed from a unit alone."""
    mentioned: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """Words that were not understood, and that the query may do without."""

    @property
    def narrowings(self) -> list[Narrowing]:
        """The first meaning of each name."""
        return [meanings[0] for meanings in self.names]

    @property
    def conditions(self) -> list[Condition]:
        """All that `find` can be told."""
        signed = [Condition("amount", "<" if self.sign < 0 else ">", "0")] * bool(self.sign)
        return list(dict.fromkeys([*self.where, *self.named, *signed]))

    @property
    def named(self) -> list[Condition]:
        """The conditions for which the names stand."""
        return [one for name in self.narrowings for one in name.where]

    @property
    def linked_to(self) -> str | None:
        """The entity to which members are linked."""
        return next((one.linked_to for one in self.narrowings if one.linked_to), None)

    @property
    def matching(self) -> list[Narrowing]:
        """The names that no argument of `find` expresses."""
        return [one for one in self.narrowings if not one.where and one.linked_to != (self.linked_to or "")]

    def select(self, reader: Reader, where: Iterable[Condition] | None = None) -> Selection:
        """Return the members, or those under other conditions."""
        texts = ["".join(one) for one in (self.conditions if where is None else where)]
        then = self.as_of and midnight(reader, self.as_of + timedelta(days=1)) - 1
        as_of = AsOf(reader, then, None) if then else None
        if self.versions:
            among = queries.select(reader, self.lens.type, [], self.linked_to, 1).numbers if self.linked_to else None
            values = ValuesInForce(AsOf(reader, None, None), self.lens.type, self.versions)
            selection = Selection(reader, self.lens, texts, among, values)
        else:
            selection = queries.select(reader, self.lens.type, texts, self.linked_to, 1, as_of=as_of)
        if not self.matching:
            return selection
        numbers = set(selection.numbers)
        for one in self.matching:
            numbers = numbers - one.numbers if one.is_negated else numbers & one.numbers
        return Selection(reader, self.lens, None, numbers, selection.past)


def is_signed(reader: Reader, lens: Lens) -> bool:
    """Tell whether a type's amounts are written with a minus for money out."""
    amount = lens.fields.get("amount")
    return bool(amount and amount.type == "decimal" and entity_queries.has_negative_amount(reader, lens))


def direction(question: Question, lens: Lens) -> int:
    """Return -1 for money out and 1 for money in, unless the store writes all amounts without a sign."""
    text, words = " ".join(question.undated), set(question.undated)
    out = -is_signed(question.reader, lens)
    # What another earns may have been paid by the owner, or into a shared account.
    if re.search(r"\bto (and|or) from\b|\bfrom (and|or) to\b|\b(did|does|has) (?!i |we )(\w+ ){1,3}earn", text):
        return 0
    if re.search(r"\b(from|off|costs?|charged?) (me|us)\b|\b(went|gone|go|goes|going) (on|out|to)\b", text):
        return out
    paid_by_another = r"\b(did|has|have) (?!i |we |you )(\w+ ){1,4}?(?<!been )(pay|paid)\b(?! to| for)"
    if words & EARNING or re.search(
        r"\b(pay|paid|sent|send|to) (me|us)\b|\b(i|we) (\w+ ){0,2}(get|got|been|getting) paid", text
    ):
        return 1
    # The period has the "in" of "what came in last month".
    if re.search(r"\b(came|come|comes|coming) in\b", question.text) or re.match(f"how much {paid_by_another}", text):
        return 1
    if re.search(r"^how much (?!(i|we|have|has|had) )(\w+ ){1,4}(has|have) paid\b(?! to)", text):
        return 1
    if "from" in words and not words & {*SPENDING, "account", "transactions"}:
        return 1
    return out if words & SPENDING or "to" in words else 0
