"""All messages and documents in chat order, as arrays: who spoke when, in which turn, sitting and conversation."""

from collections import defaultdict
from datetime import date
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from neotoma_core.model.values.times import DAY, from_micros
from neotoma_core.recall.transcript import MESSAGE, words
from neotoma_core.store import Reader, messages, queries

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_HOUR = DAY // 24
_SITTING_PAUSE = 6 * _HOUR
_TURN_PAUSE = _HOUR // 4
_LONGEST_TURN = 5
REACHES = (2, 5, 12)
ASSISTANTS = ("assistant", "ai", "bot", "chatgpt", "claude")


class Layout:
    """A message's *place* is its index in every array here.

    A sitting is a run of a conversation's messages without a long pause. A turn is a burst from one speaker, and
    distances count turns, so that they mean the same whether people write a paragraph or a line at a time.
    """

    def __init__(self, reader: Reader) -> None:
        found = messages.columns(reader)
        numbers, chats, times, lengths = (np.fromstring(column, dtype=np.int64, sep=",") for column in found[:4])
        order = np.lexsort((numbers, times, chats))
        self.size = len(order)
        self.numbers, self.times = numbers[order], times[order]
        self.lengths = lengths[order].astype(np.float64)
        self._places = np.full(int(numbers.max(initial=0)) + 2, -1, dtype=np.int64)
        self._places[self.numbers] = np.arange(self.size)

        codes = {name: code for code, name in enumerate(dict.fromkeys(found.speakers))}
        self.speaker_names = list(codes)
        self.speakers = np.fromiter(map(codes.__getitem__, found.speakers), np.int64, self.size)[order]
        self.speakers_by_word: dict[str, list[int]] = defaultdict(list)
        for name, code in codes.items():
            for word in dict.fromkeys(words(name.partition("@")[0])):
                self.speakers_by_word[word].append(code)

        pauses = np.diff(self.times, prepend=0)
        opens_chat = np.diff(chats[order], prepend=-1) != 0
        opens_sitting = opens_chat | (pauses > _SITTING_PAUSE)
        opens_turn = opens_sitting | (pauses > _TURN_PAUSE) | (np.diff(self.speakers, prepend=-1) != 0)
        in_burst = np.arange(self.size) - np.flatnonzero(opens_turn)[np.cumsum(opens_turn) - 1]
        opens_turn |= in_burst % _LONGEST_TURN == 0
        self.chats, self.sittings, self.turns = (np.cumsum(o) - 1 for o in (opens_chat, opens_sitting, opens_turn))
        self.turn_starts = np.append(np.flatnonzero(opens_turn), self.size)
        self.turn_sittings = self.sittings[opens_turn]
        self.turn_lengths = self.by_turn(self.lengths)
        bounds = np.append(self.turns[opens_sitting], len(self.turn_sittings))
        self.first_turns, self.end_turns = bounds[self.turn_sittings], bounds[self.turn_sittings + 1]
        every = np.arange(len(self.turn_sittings))
        self._spans = {
            reach: (np.maximum(every - reach, self.first_turns), np.minimum(every + reach + 1, self.end_turns))
            for reach in REACHES
        }
        self.window_lengths = self.windows(self.turn_lengths)
        # With counts, since the plain form loads numpy's masked arrays, which takes longer than this.
        pairs, _ = np.unique(self.chats[opens_turn] * len(codes) + self.speakers[opens_turn], return_counts=True)
        self.chat_sizes = np.bincount(pairs // max(len(codes), 1))
        self.assistants = [code for name, code in codes.items() if name.lower() in ASSISTANTS]
        self.by_assistant: Flags = np.isin(self.speakers, self.assistants)
        self.with_assistant = self.chats_with(self.by_assistant)
        self.document_types = messages.document_types(reader)

        utc_days, inverse = np.unique(self.times // DAY, return_inverse=True)
        offsets = [reader.zone.utcoffset(from_micros(int(day) * DAY + DAY // 2)) for day in utc_days]
        shifts = np.array([int(offset.total_seconds()) * 10**6 if offset else 0 for offset in offsets], dtype=np.int64)
        self.days = (self.times + shifts[inverse]) // DAY + date(1970, 1, 1).toordinal()

    def places(self, numbers: Ints) -> Ints:
        """Return the places of some entities, with -1 for each that is no message."""
        return self._places[np.minimum(numbers, len(self._places) - 1)]

    def by_turn(self, values: Floats) -> Floats:
        """Return the sum of the messages' values in each turn."""
        return np.bincount(self.turns, values).astype(np.float64, copy=False)

    def windows(self, of_turns: Floats) -> dict[int, Floats]:
        """Return, for each reach, the sum over the turns that near to each turn in its sitting."""
        running = np.concatenate(([0.0], np.cumsum(of_turns)))
        return {reach: running[end] - running[start] for reach, (start, end) in self._spans.items()}

    def beside(self, of_turns: Floats, step: int) -> Floats:
        """Return for each turn the value of the one some steps on, or 0 where the sitting has none."""
        other = np.arange(len(of_turns)) + step
        return np.where((other >= self.first_turns) & (other < self.end_turns), np.roll(of_turns, -step), 0.0)

    def turn(self, turn: int, step: int = 0) -> range:
        """Return the places of the turn some steps from one, if its sitting has such a turn."""
        if not self.first_turns[turn] <= turn + step < self.end_turns[turn]:
            return range(0)
        return range(self.turn_starts[turn + step], self.turn_starts[turn + step + 1])

    def chats_with(self, spoke: Flags) -> Flags:
        """Say of each message whether its conversation has one of the flagged messages."""
        return np.isin(self.chats, self.chats[spoke], kind="table")


_latest: tuple[object, Layout] | None = None


def layout_of(reader: Reader) -> Layout:
    """Return the layout, which is made again only after a message or a document may have changed."""
    global _latest
    stamps = map(queries.stamps(reader).get, (MESSAGE, *messages.document_types(reader)))
    key, latest = (reader.db.path, reader.zone.key, *stamps), _latest
    if latest is None or latest[0] != key:
        latest = _latest = key, Layout(reader)
    return latest[1]
