"""How a merge is worded, also where both sides have one name."""

from collections.abc import Iterator

from neotoma_core.model.ids import is_entity_id
from neotoma_core.model.schema.bookkeeping import is_bookkeeping
from neotoma_core.model.values.text import Json, as_text, clip, fold, label, quoted
from neotoma_core.model.values.types import elements
from neotoma_core.results import Mention
from neotoma_core.store import Reader, Tracked, value_queries


def logged(keep: Tracked | Mention, drop: Tracked | Mention) -> str:
    """Return a title for the log. It holds no value, which would outlast the erasing of one of two namesakes."""
    kept, dropped = quoted(keep.name), quoted(drop.name)
    return f"Merge {dropped} into {kept}" if dropped != kept else f"Merge the two named {kept}"


def offered(reader: Reader, keep: Tracked, drop: Tracked) -> str:
    """Return a card's title, which says of two namesakes what tells them apart."""
    if (name := quoted(keep.name)) != quoted(drop.name):
        return logged(keep, drop)
    kept, dropped = next(pair for pair in _descriptions(reader, keep, drop) if fold(pair[0]) != fold(pair[1]))
    return f"Merge {name} ({dropped}) into {name} ({kept})"


def _descriptions(reader: Reader, one: Tracked, other: Tracked) -> Iterator[tuple[str, str]]:
    """Yield ways to describe both, the most telling first: a value, the source, a value that one lacks, their age."""
    lens = one.lens
    first, second = (side.snapshot.preserved | side.snapshot.fields for side in (one, other))
    names = [name for name in dict.fromkeys((*lens.keys, *lens.telling, *first, *second)) if not is_bookkeeping(name)]

    def values(name: str) -> tuple[str, str]:
        return _value(reader, name, first.get(name)), _value(reader, name, second.get(name))

    yield from (values(name) for name in names if name in first and name in second)
    yield str(value_queries.source_at(reader, one.n)), str(value_queries.source_at(reader, other.n))
    yield from map(values, names)
    yield ("the older", "the newer") if one.n < other.n else ("the newer", "the older")


def _value(reader: Reader, name: str, value: Json) -> str:
    if value is None:
        return f"no {label(name)}"
    texts = [as_text(one) for one in elements(value)]
    targets = reader.names(filter(is_entity_id, texts))
    return f"{label(name)} {clip(', '.join(targets.get(one, one) for one in texts), 40)}"
