"""The conditions that catch the records which are like one record, as the start of a filing rule."""

import re
from collections.abc import Iterable

from neotoma_core.model.values.text import as_text, fold
from neotoma_core.store import Reader, Tracked, filing_queries

_WORD = r"[^\W\d_]+(?:['’&][^\W\d_]+)*"
_RUN = re.compile(rf"{_WORD}(?:[ .-]{_WORD})*")
_MOST_WORDS = 3


def conditions_like(reader: Reader, entity: Tracked) -> list[str]:
    """Return a message's speaker, or else the words of a payee or a name, as a condition."""
    observed, lens = entity.snapshot.observed, entity.lens
    if lens.type == "message" and (speaker := lens.field("speaker")) and speaker.name in observed.fields:
        return [f"{speaker.name}={as_text(observed.fields[speaker.name])}"]
    payee = lens.field("counterparty")
    for name, held in ((payee and payee.name, observed.preserved), (lens.name_field, observed.fields)):
        if name and type(text := held.get(name)) is str and _RUN.search(text):
            return [f"{name}:{_name_in(fold(text), filing_queries.texts_held(reader, lens, name))}"]
    return []


def _name_in(text: str, others: Iterable[str]) -> str:
    """Return the first words of a line, after a processor's star and after any prefix that other lines go without."""
    runs = [re.findall(_WORD, run) for run in _RUN.findall(text.partition("*")[2]) or _RUN.findall(text)]
    starts = [run[place:] for run in runs[:2] for place in range(len(run))]
    openings = {tuple(re.findall(_WORD, other)[:2]) for other in others}
    begun = {opening[:1] for opening in openings}
    # One word in common may be chance, unless all that stands before it is a short code.
    is_code = len(runs[0]) == 1 and len(runs[0][0]) <= 4
    known = (
        words
        for place, words in enumerate(starts[1:], 1)
        if tuple(words[:2]) in openings or (is_code and place == 1 and (words[0],) in begun)
    )
    return " ".join(next(known, runs[0])[:_MOST_WORDS])
