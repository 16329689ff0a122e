"""Chooses which of the scored messages fill a budget: the likeliest for their length, varied, and without repeats."""

from collections import defaultdict

import numpy as np

from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import DAY
from neotoma_core.recall.asking import Section
from neotoma_core.recall.periods import RELATIVE
from neotoma_core.recall.ranking.layout import REACHES, Floats
from neotoma_core.recall.ranking.scoring import Candidates, Survey
from neotoma_core.recall.text import repeats
from neotoma_core.recall.transcript import Message, Transcript, best_passage, least_cost, left_out_note, load, terms
from neotoma_core.results import Notice
from neotoma_core.store import Reader

_LENGTH_COST = 1.0
_CROWDING = 0.1
_ALIKE, _ALIKE_COST = 0.5, 4.0
_KEPT_FOR_EPISODES = 0.1
_SHORTEST_FOLDED = 2
_FILLER = 8.0
"""A passage that scores this far below the best has no more than 1 in 3,000 of its odds, and is left out."""
_REPLY_CROWDING = 0.2

_REASONS = (
    ("words", 0.0, "shares words with the question"),
    ("answers", 0.0, "answers a question like this one"),
    ("topic", 0.5, "is close in meaning"),
    ("like_words", 0.7, "has words of like meaning"),
    ("tells_of_date", 0.0, "tells of the time asked about"),
    ("near_date", 0.3, "was sent around the time asked about"),
    ("in_year", 0.0, "was sent in the period asked about"),
    ("speaker", 0.0, "is from the person asked about"),
    ("any_speaker", 0.0, "is from a person asked about"),
)


def choose(reader: Reader, survey: Survey, candidates: Candidates, scores: Floats, budget: int) -> Section:
    """Return the chosen messages, with notes on those that were folded or did not fit."""
    choice = _Choice(reader, survey, candidates, scores, budget)
    if "assistant" in survey.question.wants:
        choice.start_with_a_reply()
    choice.fill(leaving=int(budget * _KEPT_FOR_EPISODES))
    choice.widen()
    choice.fill(leaving=0)
    section = choice.transcript.section()
    if choice.folded:
        cause = f"Folded {counted(choice.folded, 'message')} that only repeat one shown."
        section.notes.append(Notice(code="folded", cause=cause, fix="`neotoma search` lists them all."))
    shown = {piece.entity_id for piece in section.pieces}
    if (left_out := int(survey.related.sum()) - len(shown) - choice.folded) > 0:
        section.notes.append(left_out_note(left_out))
    return section


class _Choice:
    def __init__(self, reader: Reader, survey: Survey, candidates: Candidates, scores: Floats, budget: int) -> None:
        self._reader, self._survey, self._candidates = reader, survey, candidates
        self._messages = [one.message for one in candidates.excerpts]
        self._terms = [one.terms for one in candidates.traits]
        self.transcript = Transcript(reader, budget)
        self.folded = 0
        self._chosen: list[int] = []
        self._costs = np.array(list(map(least_cost, self._messages)))
        # A long message costs more, but its odds grow with its length only so far: past that it would never be shown.
        self._worth = scores - _LENGTH_COST * np.log(self._costs.clip(40, 600))
        self._sittings = survey.layout.sittings[candidates.places]
        self._crowding, self._likeness = np.zeros(len(scores)), np.zeros(len(scores))
        self._is_reply, self._replies = survey.layout.by_assistant[candidates.places], 0
        self._open = scores > scores.max() - _FILLER
        self._sizes = np.array([len(stems) for stems in self._terms])
        self._users: dict[str, list[int]] = defaultdict(list)
        for index, stems in enumerate(self._terms):
            for stem in stems:
                self._users[stem].append(index)

    def start_with_a_reply(self) -> None:
        """Take the assistant's best passage, even if the owner's own words match better."""
        if (fitting := self._open & self._is_reply & (self._costs <= self.transcript.room)).any():
            self._take(int(np.where(fitting, self._worth, -np.inf).argmax()))

    def fill(self, leaving: int) -> None:
        """Take the best message again and again, marking down those that are like it or from its sitting."""
        while (fitting := self._open & (self._costs <= self.transcript.room)).any():
            worth = self._worth - _CROWDING * np.log1p(self._crowding) - _ALIKE_COST * self._likeness
            worth -= _REPLY_CROWDING * self._replies * self._is_reply
            index = int(np.where(fitting, worth, -np.inf).argmax())
            if self._chosen and self.transcript.room - self._costs[index] < leaving:
                return
            self._take(index)

    def _take(self, index: int) -> None:
        self._open[index] = False
        users = np.array([user for stem in self._terms[index] for user in self._users[stem]], dtype=np.int64)
        shared = np.bincount(users, minlength=len(self._sizes))
        overlap = shared / np.maximum(self._sizes + self._sizes[index] - shared, 1)
        message = self._messages[index]
        same = [i for i in np.flatnonzero(self._open & (overlap > 0.2)) if self._repeats(message, self._messages[i])]
        reason, remark = self._reason(index), ""
        if same:
            reason, remark = f"{reason}; {counted(len(same), 'repeat')} folded", f" (said {len(same) + 1} times)"
            # The last telling stands for all, or a value that was changed and changed back would end on the wrong one.
            message = max((message, *(self._messages[i] for i in same)), key=lambda one: one.sent_at)
        if not self.transcript.add(message, reason, remark):
            return
        self._chosen.append(int(self._candidates.places[index]))
        self._open[same] = False
        self.folded += len(same)
        self._crowding += self._sittings == self._sittings[index]
        self._replies += self._is_reply[index]
        # The same words with another figure are a value that changed, and no near repeat.
        figures = self._candidates.traits[index].figures
        is_same_value = [not figures or one.figures <= figures for one in self._candidates.traits]
        self._likeness = np.maximum(self._likeness, (overlap - _ALIKE) * is_same_value)

    def _repeats(self, one: Message, other: Message) -> bool:
        """Say whether one speaker said a thing twice. `Yes, I do` and `I ran today` mean something new each time."""
        if one.speaker != other.speaker or one.number == other.number or not repeats.is_repeat(one.text, other.text):
            return False
        if RELATIVE.search(one.text) and abs(one.sent_at - other.sent_at) > DAY // 24:
            return False
        return len(terms(one.text)) >= _SHORTEST_FOLDED

    def _reason(self, index: int) -> str:
        features = self._candidates.features
        reasons = [text for name, floor, text in _REASONS if name in features and features[name][index] > floor]
        if self._is_reply[index] and features["turn_before"][index] > 0:
            reasons.append("replies to a message that matches")
        elif not features["words"][index] and features[f"window_{REACHES[1]}"][index] > 0:
            reasons.append("is near a message that matches")
        return "; ".join(reasons) or "is from an exchange that bears on the question"

    def widen(self) -> None:
        """Add the exchange around a chosen message, if it has a term of the question that no chosen message has."""
        layout, matches = self._survey.layout, self._survey.matches
        for term in sorted(matches.uses, key=lambda term: -matches.rarity[term]):
            places, counts = matches.uses[term]
            if not self._chosen or any(place in places for place in self._chosen):
                continue
            places = places[(counts >= 1) & self._survey.related[places]]
            for chosen in self._chosen[:3]:
                turn = int(layout.turns[chosen])
                episode = [place for step in range(-2, 3) for place in layout.turn(turn, step)]
                if any(place in places for place in episode) and self._add_whole(episode):
                    break

    def _add_whole(self, episode: list[int]) -> bool:
        places = [place for place in episode if place not in self._chosen and self._survey.related[place]]
        wanted = self._survey.question.terms
        messages = [best_passage(one, wanted) for one in load(self._reader, self._survey.layout.numbers[places])]
        if sum(map(self.transcript.cost, messages)) > self.transcript.room:
            return False
        for message in messages:
            self.transcript.add(message, "completes an exchange that covers more of the question")
        self._chosen += places
        self._open &= ~np.isin(self._candidates.places, places)
        return True
