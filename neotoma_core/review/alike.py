"""The conditions that catch the records which are like one record, as the start of a filing rule."""

import re

from neotoma_core.model.values.text import as_text
from neotoma_core.store import Reader, Tracked

_RUN = re.compile(r"[^\W\d_]+(?:[ '’&.-][^\W\d_]+)*")
_MOST_WORDS = 3


def conditions_like(reader: Reader, entity: Tracked) -> list[str]:
    """Return a message's speaker, or else the words of a payee or a name, as a condition."""
    observed, lens = entity.snapshot.observed, entity.lens
    if lens.type == "message" and (speaker := lens.field("speaker")) and speaker.name in observed.fields:
        return [f"{speaker.name}={as_text(observed.fields[speaker.name])}"]
    texts = [(one.name, observed.preserved.get(one.name)) for one in lens.refs if one is lens.field("counterparty")]
    for name, text in (*texts, (lens.name_field, observed.fields.get(lens.name_field or ""))):
        if type(text) is str and (runs := _RUN.findall(text.partition("*")[2]) or _RUN.findall(text)):
            return [f"{name}~~{' '.join(runs[0].lower().split()[:_MOST_WORDS])}"]
    return []
