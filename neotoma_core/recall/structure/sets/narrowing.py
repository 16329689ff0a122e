"""Reads the words of a set question that are no part of a schema: a name, a stored value, or words in a text."""

import re
from collections.abc import Iterable, Iterator

from neotoma_core.model.filters import Condition
from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.payments.spending import Payment, Spending
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import fold
from neotoma_core.recall.structure import lines, referents
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.sets.query import Narrowing
from neotoma_core.recall.text.words import PARTIES, singular, stem, stems, telling, tokens
from neotoma_core.store import Selection, Tracked, entity_queries, names

_MOST_READ = 50
_RUNS_ON = 5
"""A statement runs words together, so a word of this length may be the start of one."""


class Narrower:
    """Finds the members of one type for which some words stand."""

    def __init__(self, question: Question, lens: Lens) -> None:
        self._question, self._reader, self._lens = question, question.reader, lens
        self._is_payment = lens.type == PAYMENT

    def meant(self, words: list[str], field: LensField | None, kind: str | None) -> list[Narrowing]:
        """Return what some words may mean: nothing, one thing, or each of several namesakes."""
        if not kind and (valued := self.valued(words, field)):
            return [valued]
        groups: list[list[Tracked]] = []
        if not field or field.type in ("ref", "text"):
            types = [kind] if kind else (field and field.definition.targets) or self._question.records
            types = [name for name in types if name != self._lens.type or name in PARTIES]
            groups = referents.called(self._question, words, types)
        # The "cello lessons" are not all the events of whoever plays the cello.
        is_trait = groups and not kind and not self._is_payment and referents.is_trait(self._question, groups[0], words)
        if is_trait and (held := self._held(words, field)):
            return [held]
        for group in groups:
            if found := self._named(group, words, field):
                return found
        if not kind and (held := self._held(words, field)):
            return [held]
        # "The rent" is paid to the landlord whom its record names, and "the vet" to their practice.
        things = referents.things(self._question)
        nearest = (some for group in groups if (some := [one for one in group if one.lens.type in things]))
        for entity in next(nearest, []) if self._is_payment else ():
            others = [step.to for step in referents.steps(self._question, entity) if step.to.lens.type in PARTIES]
            if held := self._held(tokens(entity.name), field):
                return [held]
            if found := self._named(list(dict.fromkeys(others)), words, field):
                return [one._replace(label=f"{one.label} (for {entity.name})") for one in found]
        is_known = groups and len(groups[0]) == 1 and referents.is_called(self._question, groups[0][0], words)
        return [self._of(groups[0], set(), field)] if is_known and groups[0][0].lens.type in self._targets else []

    def valued(self, words: list[str], field: LensField | None) -> Narrowing | None:
        """Return the members of which some words are a whole value, such as a tag, a category or a role."""
        wanted, held = list(map(stem, words)), self._question.holding(words, self._lens.type)
        values = {
            (one.key, fold(one.text)): one.text
            for one in self._values(held, field)
            if len(one.text) < 80 and list(map(stem, tokens(one.text))) == wanted
            if one.key in self._lens.fields and self._lens.fields[one.key].type in ("text", "email")
            if field or one.key not in (self._lens.name_field, "description", "text", "speaker")
        }
        if not values:
            return None
        conditions = [Condition(key, "=", text) for key, text in sorted(values)]
        numbers = set[int]().union(*(self._selected([one]) for one in conditions))
        if not self._is_payment:  # Where others have the words among more, as `Team coach` has, they belong too.
            conditions += [Condition(key, ":", " ".join(words)) for key in sorted({key for key, _ in values})]
            wider = set[int]().union(*(self._selected([one]) for one in conditions))
            is_state = any(key in ("status", "state", "condition") for key, _ in values)
            numbers = numbers if is_state else wider
        unfiled = set[int]()
        if self._is_payment:
            near = held | entity_queries.sharing(self._reader, PAYMENT, "counterparty", numbers)
            unfiled = self._selected([Condition(key, "=", "") for key, _ in values], near)
        return self._narrowing(values[min(values)], numbers, ([one] for one in conditions), unfiled)

    @property
    def _targets(self) -> set[str]:
        return {target for field in self._lens.refs for target in field.definition.targets}

    def _values(self, numbers: set[int], field: LensField | None) -> Iterator[referents.Value]:
        ordered = sorted(numbers)
        for n in dict.fromkeys([*ordered[:_MOST_READ], *ordered[-_MOST_READ:]]):
            entity = self._reader.entities.candidate(n)
            named = [referents.Value(self._lens.by_name, entity.name)] if self._lens.by_name else []
            yield from (one for one in (*named, *referents.values(entity)) if not field or one.key == field.name)

    def _selected(self, where: Iterable[Condition], among: set[int] | None = None) -> set[int]:
        return Selection(self._reader, self._lens, ["".join(one) for one in where], among).numbers

    def _narrowing(
        self, label: str, numbers: set[int], ways: Iterable[list[Condition]], alike: Iterable[int] = ()
    ) -> Narrowing:
        """Return some members with the first of some ways to select them that selects no others."""
        where = next((way for way in ways if self._selected(way) == numbers), [])
        return Narrowing(label, frozenset(numbers), tuple(where), alike=frozenset(alike) - numbers)

    def _held(self, words: list[str], field: LensField | None) -> Narrowing | None:
        """Return the members that hold some words."""
        question, phrase = self._question, " ".join(words)
        numbers, starting = question.holding(words, self._lens.type), set[int]()
        if self._is_payment and len(words[-1]) >= _RUNS_ON:
            starting = question.holders("".join(words), as_start=True).get(PAYMENT, set())
        keys = {one.key for one in self._values(numbers, field) if stems(phrase) <= stems(one.text[:500])}
        forms = dict.fromkeys((phrase, singular(phrase), f"{singular(phrase)}*"))
        searchable = sorted(key for key in keys if key in self._lens.fields)
        searchable = [key for key in searchable if self._lens.fields[key].type in ("text", "ref", "email", "choice")]
        ways = [[Condition(key, ":", form)] for key in searchable for form in forms]
        if field:
            numbers = numbers & set[int]().union(*map(self._selected, ways))
        if not (numbers := numbers or (set() if field else starting)):
            return None
        return self._narrowing(phrase, numbers, ways, starting | self._of_the_same_payee(numbers))

    def _of_the_same_payee(self, numbers: set[int]) -> set[int]:
        field = self._lens.field("counterparty") if self._is_payment else None
        payees = {one.text for one in self._values(numbers, field) if one.is_ref} if field else set()
        return entity_queries.sharing(self._reader, PAYMENT, "counterparty", numbers) if len(payees) == 1 else set()

    def _named(self, group: list[Tracked], words: list[str], field: LensField | None) -> list[Narrowing]:
        """Return the members that belong to some entities: together, or apart if those are namesakes."""
        members = {one: numbers for one in group if (numbers := self._members(one, field))}
        if len(members) > 1 and not re.search(r"\b(year|last|previous|old|all|both|\d{4})\b", self._question.text):
            # Of this year's trip and last year's, "the trip" is the one that is not over.
            current = {one: members[one] for one in members if not _is_over(one)}
            members = current or members
        if not members:
            return []
        is_by_name = all(referents.is_called(self._question, one, words) for one in members)
        is_chain = self._is_payment and len(members) > 1 and self._are_branches(members, words)
        if is_by_name and not is_chain and len({one.lens.type for one in members}) < len(members):
            apart = [(one, self._of([one], numbers, field)) for one, numbers in members.items()]
            return [found._replace(label=self._told_apart(one, list(members))) for one, found in apart]
        numbers = set[int]().union(*members.values())
        is_person = is_by_name and all(one.lens.type == "contact" for one in members)
        is_attended = self._lens.type == "contact" and all(one.lens.type == "event" for one in members)
        held = set() if field or is_person or is_attended else self._question.holding(words, self._lens.type)
        found = self._of(list(members), numbers if self._is_payment else numbers | held, field)
        return [found._replace(alike=found.alike | self._unfiled(words)) if self._is_payment else found]

    def _are_branches(self, payees: dict[Tracked, set[int]], words: list[str]) -> bool:
        """Tell whether payees whose names start with some words are paid as the shops of one chain are."""
        if any(one.lens.type != "company" or tokens(one.name)[: len(words)] != words for one in payees):
            return False
        read = (map(self._reader.entities.candidate, sorted(numbers)[-_MOST_READ:]) for numbers in payees.values())
        first, *others = (Spending(map(_payment, some)) for some in read)
        return len({one.name for one in payees}) == len(payees) and all(map(first.is_like, others))

    def _told_apart(self, entity: Tracked, among: list[Tracked]) -> str:
        if sum(one.name == entity.name for one in among) == 1:
            return entity.name
        details = lines.facts(self._reader, entity, *entity.snapshot[:2], skip=[entity.lens.name_field or ""])
        telling_most = sorted(details, key=lambda one: one.name not in ("role", "company"))
        return f"{entity.name} ({telling_most[0].text if details else entity.id})"

    def _members(self, entity: Tracked, field: LensField | None) -> set[int]:
        if field and field.type == "ref":
            return self._selected([Condition(field.name, "=", entity.id)]) | self._by_text(entity, [field])
        if field:
            return self._selected([Condition(field.name, ":", entity.name)]) if telling(tokens(entity.name)) else set()
        if entity.lens.type not in referents.things(self._question):
            return referents.linked(self._question, entity, self._lens.type)
        return referents.belonging(self._question, entity, self._lens.type) | self._by_text(entity, self._lens.refs)

    def _by_text(self, entity: Tracked, fields: list[LensField]) -> set[int]:
        """Return the members whose ref holds an entity's name, but was never linked to it."""
        key = fold(entity.name)
        held = (one for one in fields if entity_queries.has_value(self._reader, self._lens.type, one.name, [key], True))
        return set[int]().union(*(self._selected([Condition(one.name, "=", entity.name)]) for one in held))

    def _unfiled(self, words: list[str]) -> set[int]:
        """Return the payments under no payee that have some words, whole or as the start of longer ones."""
        parts = [self._question.holders(word, as_start=len(word) >= _RUNS_ON).get(PAYMENT, set()) for word in words]
        numbers = set.intersection(*parts) if parts else set()
        return numbers - entity_queries.with_value(self._reader, PAYMENT, "counterparty", numbers)

    def _of(self, entities: list[Tracked], numbers: set[int], field: LensField | None) -> Narrowing:
        entity, label = entities[0], " or ".join(dict.fromkeys(one.name for one in entities))
        is_only = names.called(self._reader.entities, entity.name, sorted(self._targets) or self._question.types) == [
            entity
        ]
        fields = [field] if field else [one for one in self._lens.fields.values() if one.type in ("ref", "text")]
        ways = (
            [Condition(one.name, "=", entity.name if is_only or one.type != "ref" else entity.id)]
            for one in fields
            if (entity.lens.type in (one.definition.targets or [entity.lens.type]) if one.type == "ref" else numbers)
        )
        own = [word for word in telling(tokens(entity.name)) if len(word) > 2]
        alike = self._unfiled(own[-1:] if entity.lens.type == "contact" else own[:2]) if self._is_payment else ()
        found = self._narrowing(label, numbers, ways, alike)
        if self._is_payment:
            found = self._with_neighbours(found, entity)
        if not found.where and referents.linked(self._question, entity, self._lens.type) == numbers:
            return found._replace(linked_to=entity.id)
        return found

    def _with_neighbours(self, found: Narrowing, entity: Tracked) -> Narrowing:
        """Add what was paid to a firm's people or a person's firm, or under a shortened form of a firm's name."""
        question, candidate = self._question, self._reader.entities.candidate
        ties = entity_queries.ties(self._reader, entity.n, [name for name in PARTIES if name != entity.lens.type])
        others = [candidate(tie.n) for tie in ties if tie.relation == "company"][:_MOST_READ]
        # A friend's employer is no payee of the same kind, though a tradesman's own firm is.
        same = [one for one in others if entity.lens.type == "company" or stems(one.name) & stems(entity.name)]
        own, beside = telling(tokens(entity.name)), []
        held = set[int]().union(*(question.holding([word], "company") for word in own)) - {entity.n}
        for other in map(candidate, sorted(held)[:_MOST_READ]) if entity.lens.type == "company" else ():
            theirs = tokens(other.name)
            if set(own) < set(theirs):
                beside += [other.name] * bool(referents.linked(question, other, PAYMENT) - found.numbers)
            elif all(any(_is_shortened(word, one) or _is_shortened(one, word) for one in theirs) for word in own):
                same.append(other)
        alike = found.alike.union(*(referents.linked(question, one, PAYMENT) for one in same)) - found.numbers
        return found._replace(alike=alike, beside=tuple(beside))


def _is_shortened(short: str, word: str) -> bool:
    """Tell whether a word may be another with letters left out, as banks write them."""
    letters = iter(word)
    return len(short) > 1 and short[0] == word[0] and all(letter in letters for letter in short)


def _payment(entity: Tracked) -> Payment:
    fields = entity.snapshot.fields
    return Payment(float(str(fields.get("amount", 0))), str(fields.get("date", "")))


def _is_over(entity: Tracked) -> bool:
    return entity.lens.type == "project" and is_closed(entity.snapshot.fields.get("status"))
