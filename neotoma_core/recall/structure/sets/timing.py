"""The part of reading a set question that concerns periods and order."""

import re
from datetime import timedelta

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.recall.asking import Asked
from neotoma_core.recall.periods import COUNTS, Lean, Period, period_at
from neotoma_core.recall.statuses import not_closed
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.structure.grammar import phrase
from neotoma_core.recall.structure.sets.query import SetQuery, direction, is_signed
from neotoma_core.recall.words import CHAT, tokens
from neotoma_core.store import Reader, entity_queries


class Timing:
    """The parser's state, and its steps for `before Friday` and `the last three`."""

    def __init__(self, reader: Reader, asked: Asked, lens: Lens, words: list[str], known: dict[str, str]) -> None:
        self.reader, self.asked, self.lens, self.words, self.known = reader, asked, lens, words, known
        self.query, self.at = SetQuery(lens), 0
        self.all = tokens(asked.text)
        self.field: LensField | None = None
        """The field that was named last and has no condition yet."""
        self.negated = False
        self.placed: set[str] = set()
        self.choices: dict[str, list[str]] = {}
        self.dated = next(filter(None, map(lens.field, ("date", "due_date"))), None)
        self.dated = self.dated if self.dated in lens.dated else next(iter(lens.dated), None)
        self.sign = direction(reader, lens, self.all, asked.today) if lens.type == "transaction" else 0

    def _add(self, *conditions: Condition) -> None:
        self.query.where += conditions
        self.field = None

    def _close_field(self) -> None:
        """Read a field that got no value: `with a birthday`, `without an email`, or a yes-or-no field."""
        if field := self.field:
            if field.type == "boolean":
                self._add(Condition(field.name, "!=" if self.negated else "=", "true"))
            elif self.negated or {"with", "have", "has", "due"} & set(self.all):
                self._add(Condition(field.name, "=" if self.negated else "!=", ""))
            self.field, self.negated = None, False

    def _period(self, words: list[str]) -> int:
        edge, used = phrase(words, grammar.EDGES)
        field = self.field if self.field in self.lens.dated else self.dated
        is_counting = self.field and self.field.type in ("integer", "decimal")
        if not field or (
            (words[0] == "over" or is_counting) and grammar.NUMBER.fullmatch("".join(words[used : used + 1]))
        ):
            return 0
        if (ending := phrase(words[used:], {"the end of": "end", "end of": "end"})[1]) and edge != "since":
            edge, used = ("after" if edge == "after" else "by"), used + ending
        is_past = self.lens.type in ("transaction", *CHAT) or edge == "since" or grammar.PAST & set(self.all)
        lean: Lean = "past" if is_past else "future" if {"will", "upcoming"} & set(self.all) else "near"
        period = period_at(words[used:], self.asked.today, lean)
        if not period:
            return 0
        may_be_name = period.length == 1 and words[used].isalpha() and (not edge or words[0] in ("from", "for", "by"))
        if may_be_name and entity_queries.holding(self.reader, [words[used]], ["contact"], 1, in_name=True):
            return 0  # Jan, April and June are people too.
        if edge == "before" and period.first == self.asked.today and words[used].endswith("day") and not is_past:
            # On a Friday, "before Friday" looks a week ahead.
            period = period_at(["next", words[used]], self.asked.today, lean) or period
        start, used = used, used + period.length
        if words[0] in ("between", "from") and words[used : used + 1] in (["and"], ["to"], ["until"]):
            if not (end := period_at(words[used + 1 :], period.first, "future")):
                return 0
            if not {"today", "yesterday", "tomorrow", "last", "this", "next"}.isdisjoint(words[used + 1 :][:2]):
                end = period_at(words[used + 1 :], self.asked.today, lean) or end
            elif end.after - period.first > timedelta(days=366) or end.after <= period.first:
                period = period_at(words[start:], end.first, "past") or period
            period, used = period._replace(after=end.after), used + 1 + end.length
        elif edge in ("in", None) and words[used : used + 1] in (["and"], ["or"]):
            # "In March and April" is one stretch; periods with a gap between them are no single query.
            if (end := period_at(words[used + 1 :], self.asked.today, lean)) and end.first == period.after:
                period, used = period._replace(after=end.after), used + 1 + end.length
            elif end:
                return 0
        return used if self._bound(field, edge or "in", period, " ".join(words[:used])) else 0

    def _bound(self, field: LensField, edge: str, period: Period, said: str) -> bool:
        name, (first, after, _) = field.name, period
        if self.field is not field:
            # When a task was done, or an invoice paid, is in no field; nor does a contact "in March" mean a birthday.
            is_about_closing = self.lens.type not in ("transaction", "event") and any(map(is_closed, self.all))
            if self.negated or name == "birthday" or (is_about_closing and "due" not in self.all):
                return False
            self._close_field()
        elif self.negated:
            return False
        if name == "birthday" and edge == "in" and not re.search(r"\d{4}", said):
            days = (after - first).days
            if days != 1 and not (first.day == after.day == 1 and days < 32):
                return False
            self._add(Condition(name, "~", f"{first:-%m-%d}" if days == 1 else f"{first:-%m-}"))
            return True
        bounds = {"before": [("<", first)], "by": [("<", after)], "after": [(">=", after)], "since": [(">=", first)]}
        if edge == "in" and name in self.placed:
            return False
        self.placed |= {name} if edge == "in" else set()
        self._add(*(Condition(name, sign, str(day)) for sign, day in bounds.get(edge, [(">=", first), ("<", after)])))
        self.query.sort = self.query.sort or name
        return True

    def _order(self, words: list[str]) -> int:
        count = _count(words[:1])
        way, used = phrase(words[bool(count) :], grammar.ORDERS)
        if not way or self.lens.type == "contact" or self.negated:
            return 0
        count = count or _count(words[used : used + 1])
        if way in ("largest", "smallest"):
            if "amount" not in self.lens.fields:
                return 0
            if self.lens.type == "transaction" and not self.sign and is_signed(self.reader, self.lens):
                if {"payment", "payments", "charge", "charges"}.isdisjoint(self.all):
                    return 0
                self.sign = -1
            self.query.sort = "-amount" if (way == "largest") != (self.sign < 0) else "amount"
        elif not self.dated:
            return 0
        else:
            name, signs = self.dated.name, {"next": ">=", "ahead": ">=", "behind": "<", "last": "<="}
            self.query.where += [Condition(name, signs[way], str(self.asked.today))] if way in signs else []
            self.query.sort = f"-{name}" if way in ("last", "behind") else name
            if way != "behind" and self.lens.type in ("event", "task") and not any(map(is_closed, self.all)):
                self.query.where += not_closed(self.reader, self.lens)
        is_plural = any(word.endswith("s") and vocabulary.type_at([word], self.known) for word in self.all)
        self.query.limit = count or (None if is_plural or way in ("ahead", "behind") else 1)
        return used + bool(count)


def _count(words: list[str]) -> int:
    """Return the small number that one word is, or 0."""
    word = "".join(words)
    return int(word) if re.fullmatch("[0-9]{1,3}", word) else COUNTS.index(word) if word in COUNTS else 0
