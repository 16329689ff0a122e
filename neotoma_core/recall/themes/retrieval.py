"""The `themes` strategy: from the nearest facts up to their themes, then down to whole messages."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from neotoma_core.recall import similar, transcript
from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.embeddings import vectors
from neotoma_core.recall.text.repeats import is_repeat
from neotoma_core.recall.themes import browsing
from neotoma_core.recall.themes.sentences import Sentence, asks, statements
from neotoma_core.recall.transcript import Message, Transcript
from neotoma_core.results import Notice
from neotoma_core.store import Reader, theme_tables

Key = TypeVar("Key")

_NEAREST, _THEMES, _FACTS = 40, 5, 20
_USUAL_BUDGET = 4000
_LARGEST_SCALE = 25
_MESSAGES_A_FACT = 25
_CHUNK = 40
_COVERAGE = 0.7


@dataclass(eq=False)
class Near:
    """A fact that is near the question. One that is not consolidated yet has no id, and is a theme of its own."""

    sentence: Sentence | None
    relevance: float
    latest: Message
    messages: set[int]
    id: int | None = None
    theme: int | None = None

    def note(self, message: Message) -> None:
        """Take note of a message that states the fact."""
        self.messages.add(message.number)
        self.latest = max(self.latest, message, key=lambda one: (one.sent_at, one.number))


def evidence(reader: Reader, asked: Asked, budget: int) -> Section:
    """Return the messages behind a diverse choice of the facts nearest to a question."""
    scale = min(max(1, round(budget / _USUAL_BUDGET)), _LARGEST_SCALE)
    wanted = set(transcript.terms(asked.text))
    near = _nearest_facts(reader, _scores(reader, asked, scale * _NEAREST * _MESSAGES_A_FACT), wanted, scale * _NEAREST)
    chosen = _top_down(reader, near, scale)
    named = browsing.labels(reader, {fact.theme for fact in near if fact.theme})
    episodes = theme_tables.episodes_of(reader.db, (fact.latest.number for fact in near))
    kept, offered, sought = Transcript(reader, budget), {}, frozenset(wanted)

    @cache
    def shown(message: Message) -> Message:
        return transcript.best_passage(message, sought)

    def offer(message: Message, reason: str, remark: str = "") -> None:
        offered[message.number] = message
        if kept.add(message, reason, remark):
            wanted.difference_update(transcript.terms(f"{message.speaker} {message.text}"))

    def offer_fact(fact: Near) -> None:
        message, episode = shown(fact.latest), episodes.get(fact.latest.number, [])
        reason = f'states a fact of the theme "{named[fact.theme]}"' if fact.theme else "is near the question"
        offer(message, reason, f" (said {len(fact.messages):,} times)" if len(fact.messages) > 1 else "")
        if asks(message.text) and message in kept and message.number in episode:
            for reply in transcript.load(reader, episode[episode.index(message.number) + 1 :][:1]):
                offer(shown(reply), "answers a message that was chosen")

    for fact in chosen:
        offer_fact(fact)
    for fact in chosen:
        whole = [m for m in map(shown, transcript.load(reader, episodes.get(fact.latest.number, []))) if m not in kept]
        adds = any(not wanted.isdisjoint(transcript.terms(message.text)) for message in whole)
        if adds and shown(fact.latest) in kept and sum(map(kept.cost, whole)) <= kept.room:
            for message in whole:
                offer(message, "is in an episode that covers more of the question")
    for fact in near:
        offer_fact(fact)
    section = kept.section()
    if left_out := sum(message not in kept for message in offered.values()):
        section.notes.append(transcript.left_out_note(left_out))
    if any(fact.latest.number not in episodes for fact in near):
        cause = "Some of these messages have no themes yet."
        section.notes.append(Notice(code="not_consolidated", cause=cause, fix="Run `neotoma consolidate`."))
    section.notes += vectors.notes(reader, asked.settings)
    return section


def _scores(reader: Reader, asked: Asked, limit: int) -> dict[int, float]:
    """Return messages by their match of words and of meaning, each scaled to the best, in equal shares."""
    words, meaning = similar.by_words(reader, asked.text, limit), similar.by_meaning(reader, asked, limit)
    embedded = vectors.covered(reader, asked.settings, list(words))
    best = max(words.values(), default=0.0) or 1.0
    scores = {number: score / best * (0.5 if number in embedded else 1) for number, score in words.items()}
    low, high = min([*meaning.values(), 1.0]), max(meaning.values(), default=0.0)
    for number, cosine in meaning.items():
        scores[number] = scores.get(number, 0.0) + 0.5 * ((cosine - low) / (high - low) if high > low else 1)
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def _nearest_facts(reader: Reader, scores: dict[int, float], wanted: set[str], limit: int) -> list[Near]:
    """Walk down the messages, taking the sentence of each that matches best, until there are enough facts."""
    numbers = list(scores)
    near: list[Near] = []
    by_key: dict[int, list[Near]] = {}
    for start in range(0, len(numbers), _CHUNK):
        chunk = numbers[start : start + _CHUNK]
        stored = {(told.message, told.start): told for told in theme_tables.tellings(reader.db, "message", chunk)}
        for message in transcript.load(reader, chunk):
            sentence = _matching(statements(message, reader.zone), message, wanted)
            alike = by_key.setdefault(sentence.key, []) if sentence else []
            fact = next(
                (f for f in alike if f.sentence and sentence and is_repeat(f.sentence.text, sentence.text)), None
            )
            if fact is None:
                if len(near) == limit:
                    continue
                near.append(fact := Near(sentence, scores[message.number], message, set()))
                alike.append(fact)
            fact.note(message)
            if sentence and (told := stored.get((message.number, sentence.start))):
                fact.id, fact.theme = told.fact, told.theme
        if len(near) == limit:
            break
    _add_other_tellings(reader, near)
    return near


def _add_other_tellings(reader: Reader, near: list[Near]) -> None:
    by_id = {fact.id: fact for fact in near if fact.id}
    latest = {}
    for told in theme_tables.tellings(reader.db, "fact", by_id):
        by_id[told.fact].messages.add(told.message)
        latest[told.fact] = told.message
    for number, message in zip(latest, transcript.load(reader, latest.values()), strict=True):
        by_id[number].note(message)


def _matching(sentences: list[Sentence], message: Message, wanted: set[str]) -> Sentence | None:
    """Return the statement with most of the question's terms, unless the match lies in the message's other parts."""
    best = max(sentences, key=lambda one: (len(wanted.intersection(one.terms)), len(one.terms)), default=None)
    if (
        best
        and wanted.isdisjoint(transcript.terms(best.text))
        and not wanted.isdisjoint(transcript.terms(message.text))
    ):
        return None
    return best


def _top_down(reader: Reader, near: list[Near], scale: int) -> list[Near]:
    """Choose themes, and then facts within them, that cover the nearest facts and their neighbours."""
    by_id = {fact.id: fact for fact in near if fact.id}
    neighbours = {fact: [fact] for fact in near}
    for one, other in theme_tables.related(reader.db, by_id):
        if other in by_id:
            neighbours[by_id[one]].append(by_id[other])
    themes: dict[int | Near, list[Near]] = {}
    for fact in near:
        themes.setdefault(fact.theme or fact, []).append(fact)
    covers = {key: [other for fact in facts for other in neighbours[fact]] for key, facts in themes.items()}
    picked = _greedy(covers, {key: facts[0].relevance for key, facts in themes.items()}, scale * _THEMES)
    within = {fact: fact.relevance for key in picked for fact in themes[key]}
    # The nearest fact leads, so that no budget is too small for it.
    return list(dict.fromkeys([*near[:1], *_greedy(neighbours, within, scale * _FACTS)]))


def _greedy(covers: Mapping[Key, list[Near]], relevance: Mapping[Key, float], limit: int) -> list[Key]:
    """Pick by 0.7 of the relevance that is newly covered and 0.3 of the pick's own."""
    left = {key: list(dict.fromkeys(covers[key])) for key in relevance}
    covered: set[Near] = set()
    picked: list[Key] = []
    while left and len(picked) < limit:
        gains = {key: sum(fact.relevance**2 for fact in facts if fact not in covered) for key, facts in left.items()}
        most = max(gains.values()) or 1.0
        _, _, best = max(
            (_COVERAGE * gain / most + (1 - _COVERAGE) * relevance[key], -place, key)
            for place, (key, gain) in enumerate(gains.items())
        )
        picked.append(best)
        covered.update(left.pop(best))
    return picked
