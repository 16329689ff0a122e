"""The part of reading a set question that concerns periods and order."""

import re
from datetime import date, timedelta

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.date_roles import meaning_of, role_of
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.recall.periods import COUNTS, Lean, span_in
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.structure import closing, grammar, vocabulary
from neotoma_core.recall.structure.grammar import phrase
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets import in_force
from neotoma_core.recall.structure.sets.query import IN_FORCE, Narrowing, SetQuery, direction, is_signed
from neotoma_core.recall.text.words import CHAT, OPEN, STOP, tokens
from neotoma_core.store import Selection, entity_queries, versions

_MOST_READ, _MOST_REPLAYED = 20, 2_000
_ADDING = frozenset(("add", "added", "create", "created", "save", "saved"))


class Timing:
    """The parser's state, and its steps for `before Friday` and `the last three`."""

    def __init__(self, question: Question, lens: Lens, words: list[str]) -> None:
        self.question, self.reader, self.lens = question, question.reader, lens
        self.can_close = lens.type not in (PAYMENT, "event") and bool(closed_values(self.reader, lens))
        self.words = [closing.participle(w) if self.can_close and w in question.verbs else w for w in words]
        self.query, self.at = SetQuery(lens, grammar.operation(question.text)), 0
        self.field: LensField | None = None
        """The field that was named last and has no condition yet."""
        self.negated = False
        self.placed: set[str] = set()
        self.choices: dict[str, list[str]] = {}
        self.numeric = [one for one in lens.fields.values() if one.type in ("integer", "decimal") and not one.list]
        usual = (lens.field(name) for name in ("date", "due_date", *lens.telling_dates, *(f.name for f in lens.dated)))
        self.query.dated = next((one for one in usual if one in lens.dated and one and one.name != "birthday"), None)
        if self.query.dated and self.query.dated.name == "date" and not self._has_values(self.query.dated):
            own = (one for one in lens.dated if meaning_of(one.name) == "happens" and self._has_values(one))
            self.query.dated = next(own, self.query.dated)
        self.query.sign = direction(question, lens) if lens.type == PAYMENT else 0
        is_state = question.has({*OPEN, "overdue", "blocked"}) and lens.type != PAYMENT
        is_then = question.lean == "past" and question.day and (is_state or not self.query.dated)
        if any(word == "due" or self._dates(word) for word in words):
            return
        if is_then and (is_state or not self._closing or not (question.span and question.span.first)):
            self.query.as_of = question.day
        elif any(map(_opens_a_term, lens.dated)) and lens.happens_on in (None, *map(_opens_a_term, lens.dated)):
            self.query.in_force_on = question.day or question.today
            self.query.versions = versions.in_force(self.reader, lens.type, self.query.in_force_on)

    @property
    def _closing(self) -> list[str]:
        """The words such as `finished` and `paid`, unless they are denied."""
        words = self.words if self.can_close and "due" not in self.words else []
        return [word for at, word in enumerate(words) if is_closed(word) and "not" not in words[:at][-3:]]

    def _has_values(self, field: LensField) -> bool:
        return bool(entity_queries.values(self.reader, self.lens.type, field.name, limit=1))

    def _lean(self, field: LensField | None) -> Lean:
        """Return the question's tense. Without one, a type that has nothing ahead is asked about its past."""
        if self.lens.type in (PAYMENT, *CHAT):
            return "past"
        is_log = field and self.lens.type != "event" and meaning_of(field.name) == "happens"
        if self.question.lean != "near" or not field or not is_log:
            return self.question.lean
        ahead = Selection(self.reader, self.lens, [f"{field.name}>{self.question.today}"], None)
        return "near" if ahead.numbers else "past"

    def _dates(self, word: str) -> list[LensField]:
        return [one for one in vocabulary.fields_like(word, self.lens) if one in self.lens.dated]

    def _is_a_name(self, words: list[str]) -> bool:
        hits = entity_queries.holding(self.reader, words, self.question.records, _MOST_READ, in_name=True)
        return any(" ".join(words) in " ".join(tokens(hit.name)) for hit in hits)

    def _add(self, *conditions: Condition) -> None:
        self.query.where += conditions
        self.field = None

    def _close_field(self) -> None:
        """Read a field that got no value: `with a birthday`, `without an email`, `expired` or a yes-or-no field."""
        if field := self.field:
            is_past = field in self.lens.dated and any(w.endswith("ed") and field in self._dates(w) for w in self.words)
            if field.type == "boolean":
                self._add(Condition(field.name, "!=" if self.negated else "=", "true"))
            elif is_past and not self.negated:
                self._add(Condition(field.name, "<=", str(self.question.today)))
            elif self.negated or (self.question.has({"with", "have", "has", "due"}) and field not in self.numeric):
                self._add(Condition(field.name, "=" if self.negated else "!=", ""))
            self.field, self.negated = None, False

    def _period(self, words: list[str]) -> int:
        field = self.field if self.field in self.lens.dated else self.query.dated
        # In "over 2000" and "year 2020" the number is no period.
        is_compared = words[0] in grammar.COMPARISONS and words[0] != "between"
        if (is_compared or self.field in self.numeric) and grammar.NUMBER.fullmatch("".join(words[is_compared:][:1])):
            return 0
        if not (span := span_in(words, self.question.today, self.question.lean)) or span.start:
            return 0
        lean = self._lean(field)
        span = span_in(words, self.question.today, lean) or span
        first, after, _, used = span
        may_be_name = used == 1 or (used == 2 and words[0] in ("from", "for", "by"))
        if may_be_name and entity_queries.holding(self.reader, words[used - 1 : used], ["contact"], 1, in_name=True):
            return 0  # Jan, April and June are people too.
        if self.query.as_of or self._in_force():
            return used
        if words[0] == "before" and after == self.question.today and words[1].endswith("day") and lean != "past":
            # On a Friday, "before Friday" looks a week ahead.
            after = (span_in(["before", "next", words[1]], self.question.today, lean) or span).after
        is_joined = after and words[used : used + 1] in (["and"], ["or"])
        more = span_in(["in", *words[used + 1 :]], self.question.today, lean) if is_joined else None
        if more and not more.start:
            # "In March and April" is one stretch; periods with a gap between them are no single query.
            field, after, used = field if more.first == after else None, more.after, used + more.stop
        if self._closing and self.field not in self.lens.dated and not self.negated and (field or not more):
            field = next((one for word in self._closing for one in self._dates(word)), None)
            if not field and self._closed_between(first, after):
                return used
        if field and field.name == "due_date" and field is not self.field and self.question.verbs & _ADDING:
            field = None
        if not field or not self._bound(field, first, after, " ".join(words[:used])):
            self.query.unread += words[:used]
        return used

    def _in_force(self) -> bool:
        """Narrow to what holds on the day asked about, where a type's dates are those of a term."""
        reader, query, day = self.reader, self.query, self.query.in_force_on
        if not day or len(numbers := query.select(reader, []).numbers) > _MOST_REPLAYED:
            return False
        lapsed = frozenset(n for n in numbers if in_force.is_out(reader, reader.entities.candidate(n), day))
        query.names += [[Narrowing(IN_FORCE, lapsed, is_negated=True)]] * bool(lapsed)
        query.asks_in_force = True
        return True

    def _closed_between(self, first: date | None, after: date | None) -> bool:
        """Narrow to what was closed in a period, as its history shows, unless there is too much to read."""
        reader, query = self.reader, self.query
        closed = query.select(reader, []).numbers - query.select(reader, not_closed(reader, self.lens)).numbers
        if len(closed) > _MOST_REPLAYED:
            return False
        days = {n: found[1] for n in closed if (found := closing.closed_on(reader, reader.entities.candidate(n)))}
        within = frozenset(n for n, day in days.items() if (first or date.min) <= day < (after or date.max))
        query.names.append([Narrowing("closed in the period", within)])
        query.first, query.after, query.dated, query.undated = first, after, None, len(closed) - len(days)
        return True

    def _until_now(self) -> None:
        """Leave out the events that are still to come, where a question counts those that have been."""
        query, today = self.query, self.question.today
        is_behind = self.question.lean == "past" or self.question.has({"had", "far"})
        if query.dated and query.operation == "count" and is_behind and not (query.order or query.first or query.after):
            query.where.append(Condition(query.dated.name, "<", str(today + timedelta(days=1))))

    def _bound(self, field: LensField, first: date | None, after: date | None, said: str) -> bool:
        name, query = field.name, self.query
        if self.negated:
            return False
        if self.field is not field:
            self._close_field()
        if name == "birthday" and first and after and not re.search(r"\d{4}", said):
            days = (after - first).days
            if days != 1 and not (first.day == after.day == 1 and days < 32):
                return False
            self._add(Condition(name, "~", f"{first:-%m-%d}" if days == 1 else f"{first:-%m-}"))
            return True
        if first and after and name in self.placed:
            return False
        self.placed |= {name} if first and after else set()
        self._add(*(Condition(name, sign, str(day)) for sign, day in ((">=", first), ("<", after)) if day))
        query.dated, query.first, query.after = field, first or query.first, after or query.after
        query.sort = query.sort or name
        return True

    def _order(self, words: list[str]) -> int:
        count, query = _count(words[:1]), self.query
        way, used = phrase(words[bool(count) :], grammar.ORDERS)
        if words[0] in ("most", "least") and words[1:2] in (["i"], ["we"]):  # "The most I have spent."
            way, used, query.operation = "largest" if words[0] == "most" else "smallest", 1, "list"
        elif words[0] in ("left", "remaining") and self.lens.type == "event":
            way, used = "ahead", 1
        if not way or self.lens.type == "contact" or self.negated:
            return 0
        if words[used:] and words[used].isalpha() and words[used] not in STOP and self._is_a_name(words[: used + 1]):
            return 0  # First aid, or Last Mile Couriers.
        count = count or _count(words[used : used + 1])
        if way in ("largest", "smallest"):
            if not (measure := self._measure()):
                return 0
            if self.lens.type == PAYMENT and not query.sign and is_signed(self.reader, self.lens):
                if not self.question.has({"payment", "payments", "charge", "charges", "purchase"}):
                    return 0
                query.sign = -1
            query.sort = "-" * ((way == "largest") != (query.sign < 0)) + measure.name
            query.mentioned.append(measure.name)
        else:
            named = [one for word in self.words for one in self._dates(word)]
            if not (dated := next(iter(named), query.dated)):
                return 0
            # What expires first has not expired yet.
            way = "next" if way == "first" and named and self.question.lean != "past" else way
            name, signs = dated.name, {"next": ">=", "ahead": ">=", "behind": "<", "last": "<="}
            query.where += [Condition(name, signs[way], str(self.question.today))] if way in signs else []
            query.sort = f"-{name}" if way in ("last", "behind") else name
            if way != "behind" and self.lens.type == "task" and not any(map(is_closed, self.words)):
                query.where += not_closed(self.reader, self.lens)
        kinds = [word for word in self.question.words if vocabulary.type_at([word], self.question.type_words)]
        is_plural = any(word.endswith("s") for word in kinds)
        query.order = way
        query.limit = count or (None if is_plural or way in ("ahead", "behind") else 1)
        return used + bool(count)

    def _measure(self) -> LensField | None:
        """Return the number that the question is about: the one that it names, the amount, or else the first."""
        named = (one for word in self.question.words for one in vocabulary.fields_like(word, self.lens))
        if found := next((one for one in named if one in self.numeric), None):
            return found
        for word, parts in grammar.MEASURES.items():
            fitting = (one for part in parts for one in self.numeric if part in vocabulary.name_words(one.name))
            if word in self.question.words and (found := next(fitting, None)):
                return found
        amount = self.lens.field("amount")
        if amount in self.numeric:
            return amount
        self.query.other_measures = self.numeric[1:]
        return next(iter(self.numeric), None)


def _opens_a_term(field: LensField) -> str | None:
    """Return the name of a field such as `valid_from`, which says from when values hold."""
    return field.name if meaning_of(field.name) == "begins" and role_of(field.name) == "term" else None


def _count(words: list[str]) -> int:
    """Return the small number that one word is, or 0."""
    word = "".join(words)
    return int(word) if re.fullmatch("[0-9]{1,3}", word) else COUNTS.index(word) if word in COUNTS else 0
