"""Reads a set question as the arguments of `find`, word by word, so that no part of it is ignored."""

from neotoma_core.model.filters import Condition
from neotoma_core.model.schema.lens import LensField
from neotoma_core.recall.periods import period_at
from neotoma_core.recall.statuses import closed_values, not_closed
from neotoma_core.recall.structure import grammar, vocabulary
from neotoma_core.recall.structure.grammar import EARNING, SPENDING, phrase
from neotoma_core.recall.structure.sets import referents
from neotoma_core.recall.structure.sets.query import SetQuery, is_signed
from neotoma_core.recall.structure.sets.timing import Timing
from neotoma_core.recall.words import FILLER, OPEN
from neotoma_core.store import Tracked, entity_queries


class Parser(Timing):
    """Takes the words of a question about one type from left to right. The type's own words are blank."""

    def parse(self) -> SetQuery:
        """Return the query that the words spell out."""
        steps = (self._period, self._number, self._state, self._field, self._currency, self._order, self._small)
        while self.at < len(self.words):
            self.at += next(filter(None, (step(self.words[self.at :]) for step in steps)), 0) or self._name()
        self._close_field()
        query = self.query
        query.where += [Condition(name, "=", "|".join(choices)) for name, choices in self.choices.items()]
        if self.sign:
            query.where.append(Condition("amount", "<" if self.sign < 0 else ">", "0"))
        if self.negated:
            query.unread.append("not")
        query.where = list(dict.fromkeys(query.where))
        query.sort = query.sort or (self.dated.name if self.dated and self.lens.type != "contact" else None)
        return query

    def _number(self, words: list[str]) -> int:
        operator, used = phrase(words, grammar.COMPARISONS)
        rest = [(at, word) for at, word in enumerate(words) if at >= used and word not in ("€", "$", "£")]
        if not rest or not grammar.NUMBER.fullmatch(rest[0][1]) or self.negated:
            return 0
        bounds, used = [(operator or "=", rest[0][1])], rest[0][0] + 1
        if operator == "between":
            if len(rest) < 3 or rest[1][1] != "and" or not grammar.NUMBER.fullmatch(rest[2][1]):
                return 0
            bounds, used = [(">=", rest[0][1]), ("<=", rest[2][1])], rest[2][0] + 1
        elif more := phrase(words[used:], {"or more": ">=", "or above": ">=", "or less": "<=", "or fewer": "<="})[0]:
            bounds, used = [(more, rest[0][1])], used + 2
        numeric = [field for field in self.lens.fields.values() if field.type in ("integer", "decimal")]
        field, following = self.field, vocabulary.field_at(words[used:], self.lens)
        if field not in numeric:
            if following and following[0] in numeric:
                field, used = following[0], used + following[1]
            elif operator and self.lens.field("amount") in numeric and (not field or field.type != "text"):
                field = self.lens.field("amount")
            else:
                return 0
            self._close_field()
        assert field
        if self.lens.type == "transaction" and field.name == "amount" and not rest[0][1].startswith("-"):
            if not self.sign and {"payments", "charges"} & set(self.all) and is_signed(self.reader, self.lens):
                self.sign = -1
            if self.sign < 0:
                bounds = [(sign.translate(str.maketrans("<>", "><")), f"-{number}") for sign, number in bounds]
        for word in words[:used]:
            self._currency([word])
        self._add(*(Condition(field.name, sign, number.replace(",", "")) for sign, number in bounds))
        return used

    def _state(self, words: list[str]) -> int:
        named = self.field if self.field and self.field.definition.choices else None
        choice = vocabulary.choice_at(words, [named] if named else list(self.lens.fields.values()))
        # Beside another choice, "open" is one too, and not all that is unfinished.
        is_paired = choice and (choice[0].name in self.choices or self._is_joined(words, choice[0]))
        is_literal = choice and choice[1] == words[0] and (named or words[0] != "open" or is_paired)
        is_late = words[0] in ("overdue", "late") and "due_date" in self.lens.fields and not is_literal
        is_open = words[0] in OPEN or words[:2] == ["to", "do"] or (words[0] in ("active", "running") and not choice)
        status = closed_values(self.reader, self.lens) if (is_open or is_late) and not is_literal else None
        if (is_late or (status and (status[1] or not choice))) and not self.negated:
            self.query.where += not_closed(self.reader, self.lens)
            self.query.where += [Condition("due_date", "<", str(self.asked.today))] * is_late
            self.field = None if status and self.field is status[0] else self.field
            return 2 if words[0] == "to" else 1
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

    def _field(self, words: list[str]) -> int:
        found = vocabulary.field_at(words, self.lens)
        if not found or (found[1] == 1 and words[0] in ("total", "number")):
            return 0
        self._close_field()
        self.field = found[0]
        self.query.mentioned.append(found[0].name)
        return found[1]

    def _currency(self, words: list[str]) -> int:
        code = grammar.CURRENCIES.get(
            words[0].removesuffix("s"), words[0] if words[0] in ("eur", "usd", "gbp") else None
        )
        if not code or "currency" not in self.lens.fields or self.negated:
            return 0
        if entity_queries.values(self.reader, self.lens.type, "currency", limit=1):
            self._add(Condition("currency", "=", code.upper()))
        return 1

    def _small(self, words: list[str]) -> int:
        word = words[0]
        if word in ("not", "no", "neither", "without", "except", "excluding"):
            if self.field and self.field.type == "boolean":
                self._close_field()
            self.negated = not self.negated
            return 1
        if word in ("me", "us") and self.field and self.field.type == "ref":
            if not self.asked.settings.owner_id or self.negated:
                self.query.unread.append(word)
            self._add(Condition(self.field.name, "=", self.asked.settings.owner_id or ""))
        if self.lens.type == "message" and word in ("from", "by", "to"):
            self.field = self.lens.field("recipients" if word == "to" else "speaker")
        is_verb = self.lens.type == "transaction" and word in SPENDING | EARNING
        return int(not word or word in grammar.IDLE or is_verb)

    def _name(self) -> int:
        """Take the longest run of words that is a name or a value, or else give up on one word."""
        words = self.words[self.at : self.at + 6]
        words = words[: words.index("")] if "" in words else words
        if self.at and self.words[self.at - 1] in grammar.BEFORE_A_TIME and period_at(words, self.asked.today, "past"):
            # A period that became no condition is not Will May.
            self.query.unread.append(words[0])
            return 1
        for length in range(len(words), 0, -1):
            if words[length - 1] in FILLER or not all(any(map(str.isalnum, word)) for word in words[:length]):
                continue
            rest = self.words[self.at + length :]
            kind, following = vocabulary.type_at(rest, self.known), vocabulary.field_at(rest, self.lens)
            if kind and self._refer(words[:length], None, kind[0]):
                return length + kind[1]
            if following and self._refer(words[:length], following[0]):
                return length + following[1]
            if self.field and self._refer(words[:length], self.field):
                self.field = None
                return length
            if not (self.field and self.lens.type == "message") and self._refer(words[:length], None):
                return length
        if not self.negated and (opposite := referents.opposite(self.reader, self.lens, words[0])):
            self._add(opposite)
        else:
            self.query.unread.append(words[0])
        return 1

    def _refer(self, words: list[str], field: LensField | None, kind: str | None = None) -> bool:
        types = sorted({*self.known.values()} - {"message"})
        found = referents.meant(self.reader, self.lens, words, field, kind, types, self.all)
        if isinstance(found, Tracked):
            if self.query.linked_to or self.negated:
                return False
            self.query.linked_to = found.id
            return True
        if not found:
            return False
        field = self.lens.fields[found[0].field]
        signs = ("=", "~") if field.type == "ref" else ("=",)
        is_second = not field.list and any(
            one.field == field.name and one.operator in signs for one in self.query.where
        )
        if is_second or (self.negated and found[0].operator == "~"):
            return False
        if field.type == "ref" and not self.negated:
            self.query.named.append((words, found))
        self.query.where += [found[0]._replace(operator="!=")] if self.negated else found
        self.negated = False
        return True
