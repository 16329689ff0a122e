"""Records inside a JSON object: in an array, under their ids, or some levels down."""

from collections.abc import Iterable

from neotoma_core.errors import NeedsChoice
from neotoma_core.importers.reading import Parsed
from neotoma_core.importers.tables.headers import distinct_keys, is_telling
from neotoma_core.importers.tables.json.syntax import Span, elements_at, members_at, value_at
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, label, quoted

_HOLDERS = ("data", "items", "records", "rows", "results", "result", "entries", "list", "response")
_MAX_LEVELS = 4


def unwrapped(
    document: str, at: int, name: str, lenses: list[Lens], parsed: Parsed, level: int = 0
) -> list[Span] | None:
    """Return the records that the object at a position holds, or None if it is itself the record."""
    members = list(members_at(document, at))
    if _is_keyed(members, lenses):
        return [_with_key(key, value_at(document, span.start)) for key, span in members]
    lists = [(key, span) for key, span in members if type(span.value) is list]
    arrays = [(key, span) for key, span in lists if any(type(element) is dict for element in span.value)]
    others = [key for key, span in members if type(span.value) is not list]
    is_record = any(_is_field(key, lenses) for key in others)
    if arrays:
        if not (chosen := _chosen(arrays, others, name, lenses, parsed)):
            return None
        _note(chosen[0], members, name, parsed)
        return elements_at(document, chosen[1].start)[0]
    inner = [(key, span) for key, span in members if type(span.value) is dict]
    held = [(key, span) for key, span in inner if key in _HOLDERS or any(_names_type(key, one) for one in lenses)]
    if not is_record and level < _MAX_LEVELS and len(held or inner) == 1:
        key, span = (held or inner)[0]
        if (held or len(members) == 1) and (found := unwrapped(document, span.start, name, lenses, parsed, level + 1)):
            _note(key, members, name, parsed)
            return found
    # An export of nothing, such as {"contacts": []}, is no record.
    return [] if lists and not any(span.value for _, span in lists) and not is_record else None


def with_header(spans: list[Span]) -> list[Span]:
    """Return arrays as objects, if the first names the columns of the others."""
    rows = [span.value for span in spans]
    if len(rows) < 2 or any(type(row) is not list or len(row) > len(rows[0]) for row in rows):
        return spans
    if not all(type(cell) is str for cell in rows[0]):
        return spans
    keys = distinct_keys(rows[0])
    return [span._replace(value=dict(zip(keys, span.value, strict=False))) for span in spans[1:]]


def _chosen(
    arrays: list[tuple[str, Span]], others: list[str], name: str, lenses: list[Lens], parsed: Parsed
) -> tuple[str, Span] | None:
    named = [(key, span) for key, span in arrays if len(lenses) == 1 and _names_type(key, lenses[0])]
    if (
        not named
        and len(arrays) == 1
        and (arrays[0][0] in _HOLDERS or any(_names_type(arrays[0][0], one) for one in lenses))
    ):
        # A list may have a name, but it has fewer fields than its items; an invoice has more.
        first = next(element for element in arrays[0][1].value if type(element) is dict)
        named = arrays if _fields(first, lenses) > _fields(others, lenses) else []
    if any(_is_field(key, lenses) for key in others) and (not named or "entity_type" in others):
        parsed.warnings.append(
            f"{name} was read as one record, with {quoted(arrays[0][0])} as one of its values. "
            "If that array holds the records, save it as a file of its own."
        )
        return None
    if len(named or arrays) > 1:
        keys = [key for key, _ in arrays]
        raise NeedsChoice(
            f"{name} holds several arrays of objects ({_some(keys)}).",
            fix="Pass --type with the name of one, save each as a file of its own, or put [ ] around the whole to "
            "import it as one record.",
            code="several_arrays", argument="entity_type", choices=keys, file=name,
        )  # fmt: skip
    return (named or arrays)[0]


def _note(key: str, members: list[tuple[str, Span]], name: str, parsed: Parsed) -> None:
    path = (key.encode(errors="backslashreplace").decode(), parsed.choices.get("array"))
    parsed.choices["array"] = ".".join(filter(None, path))
    if left := [other for other, _ in members if other != key]:
        parsed.warnings.append(f"{name}: the records are those in {quoted(key)}. Left in the source: {_some(left)}.")


def _is_keyed(members: list[tuple[str, Span]], lenses: list[Lens]) -> bool:
    """Tell whether an object holds nothing but records, each under its id."""
    if not members or any(type(span.value) is not dict or _is_field(key, lenses) for key, span in members):
        return False
    if len(members) == 1:
        return any(map(str.isdigit, members[0][0])) and _fields(members[0][1].value, lenses) > 0
    return bool(set.intersection(*(set(span.value) for _, span in members)))


def _with_key(key: str, span: Span) -> Span:
    if span.fault or key in span.value.values():
        return span
    spare = next((one for one in ("id", "key") if one not in span.value), "key (preserved)")
    return span._replace(value={spare: key.encode(errors="backslashreplace").decode()} | span.value)


def _fields(keys: Iterable[Json], lenses: list[Lens]) -> int:
    return max(sum(len(key) <= 100 and is_telling(key, lens) for key in keys) for lens in lenses)


def _is_field(key: str, lenses: list[Lens]) -> bool:
    return key in ("entity_type", "name", "title") or (len(key) <= 100 and any(lens.field(key) for lens in lenses))


def _names_type(key: str, lens: Lens) -> bool:
    word = label(lens.type)
    return label(key[:200]) in (word, word + "s", word + "es", word[:-1] + "ies")


def _some(keys: list[str]) -> str:
    return ", ".join(map(quoted, keys[:5])) + (f" and {len(keys) - 5:,} more" if len(keys) > 5 else "")
