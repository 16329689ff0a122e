"""Answers with one entity's field, reached through any links that the question names: `my mother's doctor's phone`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.schema.bookkeeping import OTHER_DETAILS, is_bookkeeping
from neotoma_core.model.values.statuses import is_closed
from neotoma_core.model.values.text import as_text, word_set
from neotoma_core.recall.asking import Section
from neotoma_core.recall.statuses import closed_values
from neotoma_core.recall.structure import closing, lines, referents, vocabulary
from neotoma_core.recall.structure.question import Question
from neotoma_core.recall.structure.referents import Step
from neotoma_core.recall.structure.stories import histories
from neotoma_core.recall.text.words import OPEN, PARTIES, tokens
from neotoma_core.store import Tracked, entity_queries

_BEAM, _FURTHEST, _MOST_ANSWERS = 8, 3, 3
_ENOUGH = 0.6
# What a word is worth as the name of the field asked for, of a field with no value, and of a link that is followed.
_FIELD, _EMPTY, _RELATION = 0.8, 0.5, 0.8
_HINT = 0.5
_STEP, _BACKWARDS, _UNNAMED, _ENDS_WELL = 0.1, 0.1, 0.22, 0.2
_HINTS = {
    "number": word_set("number no phone"),
    "where": word_set("address location place kept stored city"),
    "much": word_set("amount price cost fee quote quoted value premium rent"),
    "contact": word_set("phone email"),
    "when": word_set("date due expires expiry"),
}
"""Words that say only what kind of value is wanted, with the words of such fields."""


class _Path(NamedTuple):
    """Entities that lead from one that a question names to the one that it asks about, with the words they explain."""

    steps: tuple[Step, ...]
    worth: dict[str, float]
    cost: float
    last: frozenset[str]
    """The words that led to its end."""


class _Reading(NamedTuple):
    score: float
    path: _Path
    fields: list[str]
    explained: set[str]


def evidence(question: Question, budget: int) -> Section | None:
    """Return the value asked for with the way to it, if some entities account for most of the question."""
    readings = _Search(question).readings()
    if not readings:
        return None
    best = readings[0]
    needed = {word for word in question.topic if not question.is_optional(word)} | best.explained - _HINTS.keys()
    share = len(needed & best.explained) / len(needed) if needed else 0
    ends = {one.path.steps[-1].to: one for one in reversed(readings) if one.score > best.score - 1e-6}
    chosen = sorted(ends.values(), key=readings.index)
    end, is_reached = best.path.steps[-1].to, len(best.path.steps) > 1
    is_held = any(_has(end, name) for name in best.fields)
    if share < (_ENOUGH if is_held or is_reached else 1) or not (best.fields or is_reached):
        return None
    is_story = end.lens.type in histories.MATTERS and set(best.fields) <= {"status"} and not is_reached
    is_aside = not best.fields and (
        best.path.steps[0].to.lens.type not in referents.things(question) or not best.path.last
    )
    # When a series is on is not in its first start.
    is_aside |= "recurrence" in end.snapshot.fields and "start" in best.fields
    is_aside |= best.path.worth.keys() == {"my"} and (share < 1 or question.has({"who", "whose", "whoever"}))
    if is_story or is_aside or question.capitals & needed - best.explained:
        return None
    if end.lens.type not in PARTIES and histories.series(question, end, budget):
        return None
    parts: list[Section] = []
    for one in chosen[:_MOST_ANSWERS]:
        parts.append(_answer(question, one, budget - sum(len(part.text) + 2 for part in parts)))
    if rest := [one.path.steps[-1].to for one in chosen[_MOST_ANSWERS:]]:
        rows = [lines.entity_line(question.reader, one, "fits the question as well") for one in rest]
        left = budget - sum(len(part.text) + 2 for part in parts)
        parts.append(lines.fitted(lines.Heading("Others that fit as well"), rows, left // 2, ["search"]))
    section = lines.joined(parts)
    section.is_settled = share == 1 and is_held
    section.strength = share
    return section if section.pieces else None


def _has(entity: Tracked, name: str) -> bool:
    return name in entity.snapshot.fields or name in entity.snapshot.preserved or name in lines.other_details(entity)


def _suits(hint: str, entity: Tracked, name: str) -> bool:
    """Tell whether a field holds the kind of value that `number` or `when` asks for."""
    value = as_text(entity.snapshot.fields.get(name, entity.snapshot.preserved.get(name, "")))
    field = entity.lens.fields.get(name)
    if hint == "when":
        return bool(re.match(r"\d{4}-\d\d", value))
    return hint == "where" or (
        hint != "contact" and not (field and field.type == "ref") and any(map(str.isdigit, value))
    )


def _answer(question: Question, reading: _Reading, budget: int) -> Section:
    reader, (*way, end) = question.reader, reading.path.steps
    said, rows = histories.standing(question, end.to, reading.fields)
    if way:
        said += f" Through {', then '.join(step.to.name for step in way)}."
    rows += [lines.entity_line(reader, step.to, f"leads to {end.to.name}")._replace(rank=1) for step in way]
    # Whoever asks who the vet is will want more than a name.
    for step in referents.steps(question, end.to):
        if step.is_forward and step.relation in reading.fields and step.to not in (one.to for one in way):
            rows.append(lines.entity_line(reader, step.to, f"the {step.relation} of {end.to.name}")._replace(rank=2))
    head = lines.Heading(f"{lines.title(end.to)} ({end.to.lens.type})", said.strip())
    return lines.fitted(head, rows, budget, ["get", end.to.id])


class _Search:
    """A beam search for the path that explains most of a question."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._words = [word for word in question.topic if word not in _HINTS]
        self._hints = [word for word in _HINTS if word in question.words]
        self._denied = re.findall(r"\bnot (?:yet |been |be )*(\w+)", question.text)
        self._status = cache(lambda name: closed_values(question.reader, question.reader.catalog.lens(name)))
        self._described = cache(self._describe)
        is_whats = question.asked.text.lower().split()[0] not in ("what", "which")
        self._order = _inside_out(question.undated[is_whats:])

    def readings(self) -> list[_Reading]:
        """Return the paths that were tried, the best first."""
        found, paths = list[_Reading](), list(self._starts())
        for _ in range(_FURTHEST + 1):
            ranked = sorted(map(self._read, paths), key=lambda one: -one.score)
            found += ranked
            paths = [longer for one in ranked[:_BEAM] for longer in self._longer(one.path)]
        return sorted((one for one in found if one.path.worth), key=lambda one: -round(one.score, 6))

    def _describe(self, entity: Tracked) -> dict[str, float]:
        worth = referents.described(self._question, entity, self._words)
        status = entity.snapshot.fields.get("status")
        if status and not is_closed(status):
            worth |= {word: referents.WHOLE_VALUE for word in self._words if word.removesuffix("s") in OPEN}
            if str(entity.snapshot.fields.get("due_date", "9")) < str(self._question.today):
                worth |= {word: referents.WHOLE_VALUE for word in self._words if word in ("overdue", "late")}
        for word in self._denied:
            worth = self._with_denial(entity, worth, word)
        return worth

    def _with_denial(self, entity: Tracked, worth: dict[str, float], word: str) -> dict[str, float]:
        """Let `not paid` describe what has another state, and nothing that has this one."""
        if not (status := self._status(entity.lens.type)) or not (state := entity.snapshot.fields.get(status[0].name)):
            return worth
        if any(vocabulary.means(word, part) for part in tokens(as_text(state))[:1]) or is_closed(state):
            return {}
        is_state = is_closed(closing.participle(word)) or entity.lens.type in self._question.holders(word)
        return worth | {word: referents.WHOLE_VALUE} if is_state and word in self._words else worth

    def _starts(self) -> Iterator[_Path]:
        question, reader = self._question, self._question.reader
        types = [name for name in question.records if name not in (PAYMENT, "note")]
        found = referents.candidates(question, self._words, types)
        kinds = [kind[0] for word in self._words if (kind := vocabulary.type_at([word], question.type_words))]
        if question.has(("owe", "owes")):
            kinds += ["invoice", *question.holders("unpaid")]
        kinds += [name for word in self._denied for name in question.holders(word) if self._status(name)]
        of_type = {name: entity_queries.some(reader, name, _BEAM * 5) for name in kinds if name in types}
        found += [reader.entities.candidate(n) for numbers in of_type.values() for n in numbers]
        for entity in dict.fromkeys(found):
            worth = self._described(entity)
            is_sole = len(of_type.get(entity.lens.type, ())) == 1
            if any(value >= referents.WHOLE_VALUE for value in worth.values()) or len(worth) > 1 or is_sole:
                # An event or a task only speaks of the things in its title.
                cost = 0.3 * (entity.lens.type not in referents.things(question))
                yield _Path((Step(entity, "", True),), worth, cost, frozenset(worth))
        if question.owner and question.has({"i", "we", "my", "our"}):
            yield _Path((Step(question.owner, "", True),), {"my": 0.2}, 0, frozenset())

    def _longer(self, path: _Path) -> Iterator[_Path]:
        end = path.steps[-1].to
        if not self._hints and path.worth.keys() >= set(self._words) and len(path.steps) > 1:
            return
        for step in referents.steps(self._question, end):
            if any(step.to is one.to for one in path.steps):
                continue
            holder = end if step.is_forward else step.to
            named = dict.fromkeys(self._naming(vocabulary.field_words(holder.lens, step.relation)), _RELATION)
            new = named | self._described(step.to)
            is_unnamed = not new.keys() - path.worth.keys() and not named
            # Another licence of the same holder is not the one that was named, though it has a word of the question.
            if not named and step.to.lens.type not in PARTIES and step.to.lens.type == path.steps[0].to.lens.type:
                continue
            cost = _STEP + _BACKWARDS * (not step.is_forward) + _UNNAMED * is_unnamed
            # The owner's own contact is a start only for what is called theirs.
            if not is_unnamed or path.worth.keys() != {"my"}:
                yield _Path(
                    (*path.steps, step), new | path.worth, path.cost + cost, frozenset(() if is_unnamed else new)
                )

    def _naming(self, parts: set[str]) -> set[str]:
        return {word for word in self._words if any(vocabulary.means(word, part) for part in parts)}

    def _read(self, path: _Path) -> _Reading:
        """Score a path together with the fields of its end that the remaining words ask for."""
        end, asked = path.steps[-1].to, dict[str, dict[str, float]]()
        own = (*end.lens.fields, *end.snapshot.preserved, *lines.other_details(end))
        for name in dict.fromkeys(own):
            if name in (end.lens.by_name, OTHER_DETAILS, "name") or (is_bookkeeping(name) and name in end.lens.fields):
                continue
            parts, worth = vocabulary.field_words(end.lens, name), _FIELD if _has(end, name) else _EMPTY
            words = dict.fromkeys(self._naming(parts) - path.worth.keys(), worth)
            if worth == _EMPTY and len(words) < len(
                set(vocabulary.name_words(name)) - _HINTS["number"] - _HINTS["when"]
            ):
                continue
            for hint in self._hints:
                is_usual = _HINTS[hint] & parts and _has(end, name)
                if is_usual or ((words or (hint == "when" and name != "birthday")) and _suits(hint, end, name)):
                    words[hint] = worth * _HINT
            if words:
                asked[name] = words
        ranked = sorted(asked, key=lambda name: -sum(asked[name].values()))
        first = asked[ranked[0]] if ranked else {}
        # A second field counts for little, so that "the doctor's phone" is not read as the doctor and the phone.
        others = {word for name in ranked for word in asked[name]} - first.keys() - _HINTS.keys()
        fields = [name for name in ranked if asked[name] == first or others & asked[name].keys()]
        head = next((word for word in reversed(self._order) if word in path.worth), "")
        score = sum(path.worth.values()) + sum(first.values()) + 0.2 * len(others) - path.cost
        return _Reading(score + _ENDS_WELL * (head in path.last), path, fields, {*path.worth, *first, *others})


def _inside_out(words: list[str]) -> list[str]:
    """Return words in the order in which links are followed: `the vet of my dog` as `my dog the vet`."""
    parts = re.split(r"\b(?:of|for|who|that|at)\b", " ".join(words))
    asked_for = words[1:2] if words[:1] in (["which"], ["what"]) else []
    return [*(word for part in reversed(parts) for word in part.split()), *asked_for]
