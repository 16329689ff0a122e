"""Lists as agents send them: as JSON text, and with only the elements that are new."""

from collections.abc import Mapping
from contextlib import suppress

from neotoma_core.model.records import JSON_DECODER, Draft, plain
from neotoma_core.model.schema.lens import UNKNOWN, Lens, Reading
from neotoma_core.model.values.text import Json


def with_lists_read(draft: Draft, lens: Lens) -> Draft:
    """Return a record with a list wherever it gives a list field the JSON text of one. The text is kept as typed."""
    lists = {}
    for key, field in lens.plan(tuple(draft.fields)):
        if field and field.list and type(text := draft.fields[key]) is str and text.lstrip().startswith("["):
            with suppress(ValueError, RecursionError):
                lists[key] = JSON_DECODER.decode(text)
    if not lists:
        return draft
    typed = {**{key: draft.fields[key] for key in lists}, **draft.notes.get("typed", {})}
    fields = draft.fields | {key: plain(value, key) for key, value in lists.items()}
    return draft._replace(fields=fields, notes=draft.notes | {"typed": typed})


def adding_keys(reading: Reading, held: Mapping[str, Json]) -> list[str]:
    """Return the unknown keys of an agent's record whose values add to what an entity preserves under them."""
    return [key for key, (new, reason) in reading.preserved.items() if reason == UNKNOWN and _adds(new, held.get(key))]


def _adds(new: Json, held: Json) -> bool:
    if type(new) is not list:
        return type(held) is list and type(new) is str
    if len(new) > 1 and all(type(one) in (int, float) for one in new):
        # Coordinates or dimensions are one value, of which the next has as many parts.
        return held is not None and not (type(held) is list and len(held) == len(new))
    return bool(new)
