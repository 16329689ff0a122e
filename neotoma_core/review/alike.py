"""The conditions that catch the records which are like one record, as the start of a filing rule."""

from neotoma_core.model.values.text import as_text
from neotoma_core.review import filing_matches
from neotoma_core.review.filing.words import first_part, split, written
from neotoma_core.store import Reader, Tracked

_MOST_WORDS = 3


def conditions_like(reader: Reader, entity: Tracked) -> list[str]:
    """Return a message's speaker, what a filing card would catch a payee by, or else the first words of a name."""
    observed, lens = entity.snapshot.observed, entity.lens
    if lens.type == "message" and (speaker := lens.field("speaker")) and speaker.name in observed.fields:
        return [f"{speaker.name}={as_text(observed.fields[speaker.name])}"]
    if lens.type == "transaction" and (where := filing_matches.conditions_of_line(reader, entity.n)):
        return list(where)
    name = observed.fields.get(lens.name_field or "")
    words = first_part(split(name))[:_MOST_WORDS] if type(name) is str else ()
    return [f"{lens.name_field}:{written(words)}"] if words else []
