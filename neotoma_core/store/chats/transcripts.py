"""Finds the turns of a transcript that a hook has stored already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from neotoma_core.model.chats import captured
from neotoma_core.store.chats.stored import StoredTurns, keys_of
from neotoma_core.store.query.reader import Reader

_LONGEST_ENDING = 4


class Spoken(NamedTuple):
    """A transcript's message, with the conversation under which a hook would have stored it."""

    session: str
    key: str
    speaker: str
    text: str
    at: int


def heard_already(reader: Reader, turns: Iterable[Spoken]) -> set[str]:
    """Return the keys of the turns to leave out. Each that a hook stored accounts for one, the nearest in time."""
    stored, left_out = StoredTurns(reader.db, reader.entities), set[str]()
    is_known = cache(partial(stored.was_stored, "conversation"))
    alike: dict[tuple[str, str], dict[tuple[str, ...], int]] = defaultdict(dict)
    for parts in _answers_and_prompts(one for one in turns if is_known(one.session)):
        if not any(stored.keyed("message", one.key) for one in parts):
            wording = captured.wording(parts[0].speaker, "\n".join(one.text for one in parts))
            alike[parts[0].session, wording][tuple(one.key for one in parts)] = parts[-1].at
    for (session, wording), times in alike.items():
        for key in stored.heard(session, wording):
            message = stored.keyed("message", key)
            free = [keys for keys in times if left_out.isdisjoint(keys)]
            # One with a second id is a turn that was imported first.
            if free and not (message and len(keys_of(message)) > 1):
                at = stored.time_of(message) if message else 0
                left_out.update(min(free, key=lambda keys: abs(times[keys] - at)))
    return left_out


def _answers_and_prompts(turns: Iterable[Spoken]) -> Iterator[list[Spoken]]:
    """Yield what a hook may have been given as one text: each turn, and the end or the whole of an answer in parts."""
    for (_, speaker), group in groupby(turns, lambda one: (one.session, one.speaker)):
        run = list(group)
        yield from ([one] for one in run)
        if speaker == "assistant":
            yield from (run[-size:] for size in range(2, len(run) + 1) if size <= _LONGEST_ENDING or size == len(run))
