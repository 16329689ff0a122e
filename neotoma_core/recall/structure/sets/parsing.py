"""Reads a set question as a query, word by word, so that no part of it is ignored unawares."""

import re

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.schema.lens import LensField
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import word_set
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.structure.grammar import EARNING, SPENDING, phrase
from neotoma_core.recall.structure.sets.measuring import LENGTHS_OF_TIME, Measuring, below_zero
from neotoma_core.recall.structure.sets.query import Narrowing, SetQuery, is_signed
from neotoma_core.recall.text.words import FILLER, OPEN, STOP, singular
from neotoma_core.store import entity_queries

_LATE = re.compile(r"(overdue|late|behind|(past|passed|missed) (\w+ ){0,2}?(due date|date|due|deadline)s?)\b")
_TO_DO = (["to", "do"], ["needs", "doing"], ["need", "doing"])
_FINISHED = word_set("done finished completed closed")
_UNITS = {"month": "month", "monthly": "month", "year": "year", "yearly": "year", "day": "day"}
_OR_BEYOND = {"or more": ">=", "or above": ">=", "or less": "<=", "or fewer": "<="}
_AGAINST = word_set("or than versus vs")
_UNDONE = word_set("miss missed skip skipped forget forgot forgotten")
"""Verbs that ask for what did not take place, and so cannot be passed over as others are."""
_ATTENDING = word_set("came come coming attend attended attending went invited")
_LONGEST_NAME = 6


class Parser(Measuring):
    """Takes the words of a question about one type from left to right. The type's own words are blank."""

    def parse(self) -> SetQuery:
        """Return the query that the words spell out."""
        steps = (self._period, self._number, self._state, self._grouping, self._field, self._currency, self._order)
        while self.at < len(self.words):
            words = self.words[self.at :]
            self.at += next(filter(None, (step(words) for step in (*steps, self._small))), 0) if words[0] else 1
            self.at += self._name() if self.words[self.at :] == words else 0
        self._close_field()
        query = self.query
        query.where += [Condition(name, "=", "|".join(choices)) for name, choices in self.choices.items()]
        query.unread += ["not"] * self.negated
        self._settle_figure()
        query.sort = query.sort or (query.dated.name if query.dated else None)
        if query.passed_over and not query.names and (query.operation != "list" or not query.where):
            # Without them, the figure would be that of the whole type.
            query.unread, query.passed_over = [*query.unread, *query.passed_over], []
        return query

    def _number(self, words: list[str]) -> int:
        operator, used = phrase(words, grammar.COMPARISONS)
        rest = [(at, word) for at, word in enumerate(words) if at >= used and word not in grammar.CURRENCIES]
        if not rest or not grammar.NUMBER.fullmatch(rest[0][1]) or self.negated:
            return 0
        bounds, used = [(operator or "=", rest[0][1])], rest[0][0] + 1
        if operator == "between":
            if len(rest) < 3 or rest[1][1] != "and" or not grammar.NUMBER.fullmatch(rest[2][1]):
                return 0
            bounds, used = [(">=", rest[0][1]), ("<=", rest[2][1])], rest[2][0] + 1
        elif at := next((at for at in (used, used + 1) if phrase(words[at:], _OR_BEYOND)[0]), 0):
            bounds, used = [(_OR_BEYOND[" ".join(words[at : at + 2])], rest[0][1])], used + 2
            words = [*words[: used - 2], *words[at : at + 2], *words[used - 2 : at], *words[at + 2 :]]  # The unit last.
        field, following = self.field, self._field_at(words[used:])
        if field not in self.numeric:
            if following and following[0] in self.numeric:
                field, used = following[0], used + following[1]
            elif operator and self.numeric and (not field or field.type != "text"):
                field = self._measure()
            else:
                return 0
            self._close_field()
        assert field
        is_out = False
        if self.lens.type == PAYMENT and field.name == "amount" and not rest[0][1].startswith("-"):
            if not self.query.sign and self.question.has({"payments", "charges"}) and is_signed(self.reader, self.lens):
                self.query.sign = -1
            is_out = self.query.sign < 0
        for word in words[:used]:
            self._currency([word])
        conditions = [Condition(field.name, sign, number.replace(",", "")) for sign, number in bounds]
        self._add(*(map(below_zero, conditions) if is_out else conditions))
        return used

    def _state(self, words: list[str]) -> int:
        if self.lens.type == "event" and words[0] in ("left", "remaining"):
            return 0
        named = self.field if self.field and self.field.definition.choices else None
        choice = vocabulary.choice_at(words, [named] if named else list(self.lens.fields.values()))
        # Beside another choice, "open" is one too, and not all that is unfinished.
        is_paired = choice and (choice[0].name in self.choices or self._is_joined(words, choice[0]))
        is_literal = choice and choice[1] == words[0] and (named or words[0] != "open" or is_paired)
        late = _LATE.match(" ".join(words)) if "due_date" in self.lens.fields and not is_literal else None
        is_late = bool(late)
        is_open = words[0] in (*OPEN, "owes") or words[:2] in _TO_DO or (words[0] == "active" and not choice)
        status = closed_values(self.reader, self.lens) if (is_open or is_late) and not is_literal else None
        if (is_late or (status and (status[1] or not choice))) and not self.negated:
            self.query.where += not_closed(self.reader, self.lens)
            self.query.where += [Condition("due_date", "<", str(self.query.as_of or self.question.today))] * is_late
            self.field = None if status and self.field is status[0] else self.field
            return len(late[0].split()) if late else 2 if words[:2] in _TO_DO else 1
        is_undone = not choice and self.negated and is_closed(words[0]) and closed_values(self.reader, self.lens)
        if is_undone and (words[0] in _FINISHED or not self.narrower.valued(words[:1], None)):
            self.query.where, self.negated = [*self.query.where, *not_closed(self.reader, self.lens)], False
            return 1
        if not choice or (status and status[1]) or (words[0] in ("scheduled", "booked") and choice[1] != words[0]):
            return 0
        field, value, used = choice
        if self.negated:
            self.query.where.append(Condition(field.name, "!=", value))
        else:
            self.choices.setdefault(field.name, []).append(value)
        following = vocabulary.field_at(words[used:], self.lens)
        self.field = None if named else self.field
        # "Not done or cancelled" denies both.
        if words[used : used + 1] in (["or"], ["nor"]) and vocabulary.choice_at(words[used + 1 :], [field]):
            return used + 1
        self.negated = False
        return used + (following[1] if following and following[0] is field else 0)

    @staticmethod
    def _is_joined(words: list[str], field: LensField) -> bool:
        return words[1:2] in (["and"], ["or"], ["nor"]) and bool(vocabulary.choice_at(words[2:], [field]))

    def _grouping(self, words: list[str]) -> int:
        """Read `by category`, `each month`, and `most` in `where did I spend most`."""
        used = words[0] in ("by", "per", "each", "every") or (words[0] == "a" and self.query.operation != "list")
        word = "".join(words[used : used + 1])
        is_which = self.words[: self.at][-1:] in (["which"], ["what"]) and self.question.has({"most", "least"})
        if word in _UNITS and self.query.dated and (is_which or used != word.endswith("ly")):
            self.query.by = f"{self.query.dated.name}:{_UNITS[word]}"
            # "What do I spend a month" asks for a usual month.
            if words[0] in ("a", "per") and self.query.operation == "sum" and self.question.has({"do", "does"}):
                self.query.operation = "average"
            return used + 1
        if is_which and (named := vocabulary.field_at(words, self.lens)) and named[0].type in ("ref", "text", "choice"):
            self.query.by = named[0].name
            is_counted = self.words[-1:] == [""] or not self.numeric
            self.query.operation = "count" if is_counted else "sum"
            return named[1]
        field = vocabulary.field_at(words[1:], self.lens) if used and words[0] != "a" else None
        if field and not field[0].list and self.query.operation != "list" and field[0] not in self.numeric:
            self.query.by = field[0].name
            return 1 + field[1]
        if words[0] not in ("most", "least") or phrase(words, grammar.ORDERS)[0] or words[1:2] in (["i"], ["we"]):
            return 0
        if self.lens.type == PAYMENT and not self.query.by:
            is_kind = not self.question.has({"who", "where", "shop", "payee"})
            if group := (is_kind and self.lens.field("category")) or self.lens.field("counterparty"):
                self.query.by, self.query.operation = group.name, "sum"
        self.query.order = words[0] if self.query.by else self.query.order
        return int(bool(self.query.by))

    def _field_at(self, words: list[str]) -> tuple[LensField, int] | None:
        found = vocabulary.field_at(words, self.lens)
        if found or not words or words[0] in STOP or words[0] in self.question.capitals:
            return found
        like = vocabulary.fields_like(words[0], self.lens)
        return (like[0], 1) if like and (len(like) == 1 or like[0] in (*self.numeric, *self.lens.dated)) else None

    def _field(self, words: list[str]) -> int:
        found = self._field_at(words)
        if not found or words[0] == "about" or (self.lens.type == PAYMENT and words[0] in SPENDING):
            return 0
        field, used = found
        # "How much have I quoted" asks for the quotes, whatever their state.
        is_summed = field in self.numeric and words[0] in self.question.verbs and self.query.operation == "sum"
        if used == 1 and not is_summed and (words[0] in ("total", "number") or self.narrower.valued(words[:1], None)):
            return 0
        self._close_field()
        self.field = field
        self.query.mentioned.append(field.name)
        is_mine = words[0] in self.question.verbs and not {"i", "we"}.isdisjoint(self.words[: self.at][-3:])
        if is_mine and self.question.owner and field.type in ("ref", "text"):  # "Which licences do I hold?"
            self._refer(self.question.owner.name.lower().split(), field, only_if_any=True)
            self.field = None
        return used

    def _currency(self, words: list[str]) -> int:
        """Read a currency. It is a condition only where there are several, since many amounts name none."""
        word = words[0].removesuffix("s") if words[0].removesuffix("s") in grammar.CURRENCIES else words[0]
        is_code = len(word) == 3 and entity_queries.has_value(self.reader, self.lens.type, "currency", [word])
        if not (is_code or word in grammar.CURRENCIES) or self.negated:
            return 0
        held = [code.upper() for code in entity_queries.values(self.reader, self.lens.type, "currency", limit=20)]
        codes = [word.upper()] if is_code else grammar.CURRENCIES[word].split()
        code = next((code for code in codes if code in held), codes[0])
        if held and held != [code]:
            self._add(Condition("currency", "=", code))
        return 1

    def _small(self, words: list[str]) -> int:
        word, owner = words[0], self.question.owner
        if word in _UNDONE and word in self.question.verbs and not self.narrower.valued([word], None):
            self.query.unread.append(word)
            return 1
        if words[:2] in (["other", "than"], ["leaving", "out"], ["not", "counting"], ["not", "including"]):
            self.negated = True
            return 2
        if self.question.is_comparing and word in (*grammar.COMPARING, "than") and self.query.operation != "list":
            return int(self.question.has(_AGAINST))
        if word in grammar.NEGATIONS:
            if self.field and self.field.type == "boolean":
                self._close_field()
            self.negated = not self.negated
            return 1
        if word in ("me", "us") and self.field and self.field.type == "ref":
            # Whatever is in the owner's store was sent to them, whether or not it says so.
            if self.field.name != "recipients":
                self.query.unread += [word] * (not owner or self.negated)
                self._add(Condition(self.field.name, "=", owner.id if owner else ""))
            self.field = None
        if self.lens.type == "message" and word in ("from", "by", "to"):
            self.field = self.lens.field("recipients" if word == "to" else "sent_by")
        is_verb = self.lens.type == PAYMENT and word in (*SPENDING, *EARNING, "bill", "bills")
        is_verb |= self.lens.type == "message" and word in grammar.WRITING
        is_verb |= self.lens.type == "event" and word in grammar.OCCASIONS
        is_verb |= word in ("value", "long") and self.query.operation != "list" and bool(self.numeric)
        is_verb |= word in ("cost", "costs") and len(self.numeric) == 1
        is_joining = word == "or" and (bool(self.query.names) or self.words[: self.at][-1:] == [""])
        return int(word in FILLER or word in grammar.TITLES or word in grammar.FIGURES or is_verb or is_joining)

    def _name(self) -> int:
        """Take the longest run of words that is a name or a value, or else give up on one word."""
        question, words = self.question, self.words[self.at : self.at + _LONGEST_NAME]
        words = words[: words.index("")] if "" in words else words
        word, is_optional = words[0], question.is_optional(words[0])
        if (word in grammar.IDLE and word not in question.capitals) or (is_optional and self.lens.type == PAYMENT):
            if valued := self.narrower.valued([word], None):
                self._narrow([valued])
            return 1
        for length in range(len(words), 0, -1):
            run = [one for one in words[:length] if one not in FILLER]
            if words[length - 1] in FILLER or not all(any(map(str.isalnum, one)) for one in run):
                continue
            if not grammar.JOINTS.isdisjoint(words[1:length]) and not self._is_a_name(words[:length]):
                continue
            rest = self.words[self.at + length :]
            if self.lens.type == "contact" and _ATTENDING.intersection(self.words[: self.at][-3:]):
                # Whoever has a word of the event in their notes did not thereby come to it.
                if self._refer(run, None, "event", only_if_any=True):
                    return length
                if self.words[: self.at][-1:] != ["from"]:
                    continue
            kind, following = vocabulary.type_at(rest, question.type_words), vocabulary.field_at(rest, self.lens)
            if kind and self._refer(run, None, kind[0]):
                return length + kind[1]
            if following and self._refer(run, following[0]):
                return length + following[1]
            if field := self.field or self._party(rest):
                speaker = self.lens.field("speaker") if field.name == "sent_by" else None
                if self._refer(run, field, only_if_any=bool(speaker)) or (speaker and self._refer(run, speaker)):
                    self.field = None
                    return length
            if not (field and self.lens.type == "message") and self._refer(run, None):
                return length
        if not self.negated and (opposite := self._opposite(word)):
            self._add(opposite)
        elif not is_optional:
            is_needed = word in question.capitals or word in STOP or not word.isalpha()
            is_needed |= grammar.is_object(self.words, self.at) or singular(word) in question.records
            is_counted = self.words[: self.at][-1:] == ["many"]
            is_needed |= is_counted and (singular(word) in question.type_words or word in LENGTHS_OF_TIME)
            (self.query.unread if is_needed or self.negated else self.query.passed_over).append(word)
        return 1

    def _party(self, rest: list[str]) -> LensField | None:
        """Tell whether someone wrote or was written to: `Ana sent` or `I sent Ana`."""
        if self.lens.type != "message":
            return None
        if not grammar.WRITING.isdisjoint(rest[:1]) or self.words[self.at + 1 : self.at + 2] == [""]:
            return self.lens.field("sent_by") if self.question.capitals & {self.words[self.at]} else None
        return self.lens.field("recipients") if grammar.WRITING & set(self.words[: self.at][-1:]) else None

    def _opposite(self, word: str) -> Condition | None:
        """Return the condition for a word such as `unread` or `unassigned`, which denies a value or a field."""
        if not word.startswith("un") or len(rest := word[2:]) < 3:
            return None
        if choice := vocabulary.choice_at([rest], list(self.lens.fields.values())):
            return Condition(choice[0].name, "!=", choice[1])
        if field := vocabulary.field_at([rest, "to"], self.lens):
            return Condition(field[0].name, *(("!=", "true") if field[0].type == "boolean" else ("=", "")))
        valued = self.narrower.valued([rest], None)
        return _denied(valued.where[0]) if valued and valued.where else None

    def _refer(
        self, words: list[str], field: LensField | None, kind: str | None = None, *, only_if_any: bool = False
    ) -> bool:
        meanings = self.narrower.meant(words, field, kind)
        if only_if_any and not any(one.numbers for one in meanings):
            return False
        return bool(meanings) and self._narrow(meanings)

    def _narrow(self, meanings: list[Narrowing]) -> bool:
        names, (one, *others) = self.query.names, meanings
        if self.negated:
            numbers = one.numbers.union(*(other.numbers for other in others))
            where = () if others else tuple(map(_denied, one.where))
            meanings, self.negated = [Narrowing(f"not {one.label}", numbers, where, is_negated=True)], False
        elif names and self.question.is_comparing and _AGAINST.intersection(self.words[: self.at][-3:]):
            names[-1] += meanings
            return True
        elif names and (joint := next((w for w in self.words[: self.at][-3:] if w in ("and", "or")), None)):
            (last, *more) = names[-1]
            # No payment is to both Ana and Bo, though a meeting may be with both.
            if joint == "or" or (last.numbers.isdisjoint(one.numbers) and self.lens.type == PAYMENT):
                if more or others:
                    return False
                numbers, label = last.numbers | one.numbers, f"{last.label} {'nor' if last.is_negated else 'or'} "
                alike = (last.alike | one.alike) - numbers
                names[-1] = [Narrowing(label + one.label, numbers, alike=alike, is_negated=last.is_negated)]
                return True
        names.append(meanings)
        return True


def _denied(condition: Condition) -> Condition:
    return condition._replace(operator=f"!{condition.operator}")
