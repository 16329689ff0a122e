"""The reference MCP memory server's memory.jsonl: entities, their observations as notes, and relations as links."""

import hashlib
import re
from collections.abc import Iterator

from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import (
    Format,
    Join,
    Parsed,
    Place,
    Row,
    Unread,
    Upload,
    Warnings,
)
from neotoma_core.importers.tables.json.syntax import is_remark, skip_space, value_at
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import Json, as_text, canonical, clip, counted, label, quoted
from neotoma_core.model.values.types import elements

_NAME = "mcp-memory"
# Only types that a name alone describes. The rest are free text, and a type for each would flood the review queue.
_SURE = {
    **dict.fromkeys(("person", "people", "contact", "individual"), "contact"),
    **dict.fromkeys(("company", "organization", "organisation"), "company"),
    "project": "project",
}
_KEYS = {"entity": {"name", "entityType", "observations"}, "relation": {"from", "to", "relationType"}}
_LONG_ENTITY = re.compile(r'\s*\{\s*"type":\s*"entity",\s*"name":\s*"[^\n]{0,1000}?",\s*"entityType":')
_SHOWN = 20


def _fits(upload: Upload) -> bool:
    if '"entityType"' not in upload.start and '"relationType"' not in upload.start:
        return False
    lines = re.split(r"[\r\n]+", upload.start, maxsplit=20)[:20]
    if not lines[0].lstrip().startswith("{") and upload.suffix != "jsonl":
        return False
    if lines[0].strip() in ("{", "[") or lines[0].rstrip().endswith("["):  # Other JSON, which wraps such objects.
        return False
    return bool(_LONG_ENTITY.match(lines[0])) or any(map(_is_whole, lines))


def _is_whole(line: str) -> bool:
    try:
        item = value_at(line, skip_space(line, 0)).value
    except ValueError:
        return False
    return type(item) is dict and any(item.get("type") == kind and keys <= item.keys() for kind, keys in _KEYS.items())


def _word(value: Json) -> str:
    """Return a name or a type exactly as given, or nothing if it is missing."""
    return as_text(value) if type(value) in (str, int) and as_text(value).strip() else ""


def _objects(line: str, place: Place) -> Iterator[dict[str, Json] | Unread]:
    """Yield a line's objects. Files have no final newline, so two that were joined share a line."""
    at = skip_space(line, 0)
    while at < len(line):
        try:
            span = value_at(line, at)
        except ValueError:
            yield Unread(place, "it is not whole JSON. Mend the line, and import the file again.")
            return
        at, item = skip_space(line, span.end), span.value
        if span.fault:
            yield Unread(place, span.fault)
        elif type(item) is dict and item.get("type") in ("entity", None) and _word(item.get("name")):
            yield item | {"type": "entity"}
        elif type(item) is dict and _word(item.get("from")) and _word(item.get("to")):
            yield item | {"type": "relation"}
        else:
            yield Unread(place, "it is neither an entity with a name nor a relation with two ends.")


def _items(text: Text) -> Iterator[tuple[dict[str, Json] | Unread, Place]]:
    for number, line in enumerate(text.lines(), 1):
        if not is_remark(line):
            place = Place(f"line {number}", number, number)
            yield from ((item, place) for item in _objects(line, place))


def _key(*parts: str) -> str:
    # A hash, since names that differ only in case or spacing are different entities.
    return f"{_NAME}:{hashlib.sha256(canonical(parts).encode()).hexdigest()[:24]}"


class _Graph:
    """Turns a file's lines into rows. A name's first line decides its type, which later lines cannot change."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._types: dict[str, str] = {}

    def rows(self, text: Text, warnings: Warnings) -> Iterator[Row | Join | Unread]:
        for item, place in _items(text):
            if isinstance(item, Unread):
                yield item
            elif item["type"] == "entity":
                yield from self._entity(item, place)
        undefined = []
        for item, place in _items(text):
            if not isinstance(item, Unread) and item["type"] == "relation":
                for name in (_word(item["from"]), _word(item["to"])):
                    if name not in self._types:
                        undefined.append(name)
                        yield Row(self._record(name, ""), place, {}, is_extra=True)
                yield self._relation(item, place)
        if undefined:
            shown = ", ".join(map(quoted, undefined[:_SHOWN])) + " and more" * (len(undefined) > _SHOWN)
            warnings.append(f"Kept as notes, {counted(len(undefined), 'name')} that only relations mention: {shown}.")

    def _id(self, name: str) -> str:
        return _key(self._types[name], name)

    def _record(self, name: str, kind: str) -> dict[str, Json]:
        entity_type = self._types.setdefault(name, _SURE.get(label(kind), "note"))
        record: dict[str, Json] = {"entity_type": entity_type, "external_id": self._id(name)}
        if entity_type != "note":
            return record | {"name": name}
        return record | {"title": name} | ({"tags": [kind]} if kind else {})

    def _entity(self, item: dict[str, Json], place: Place) -> Iterator[Row]:
        name, kind = _word(item["name"]), _word(item.get("entityType"))
        yield Row(self._record(name, kind), place, {})
        said = [as_text(one) for one in elements(item.get("observations")) if one is not None]
        if kind and self._types[name] not in ("note", _SURE.get(label(kind))):
            said.append(f"Also of the type {kind}")
        yield from (self._note(name, one, place) for one in dict.fromkeys(said) if one.strip())

    def _note(self, name: str, said: str, place: Place) -> Row:
        record = {"entity_type": "note", "external_id": _key("observation", name, said), "about": [self._id(name)]}
        return Row(record | {"title": f"{clip(name, 80)}: {clip(said, 80)}", "text": said}, place, {})

    def _relation(self, item: dict[str, Json], place: Place) -> Row | Join:
        source, target = _word(item["from"]), _word(item["to"])
        relation = _word(item.get("relationType")) or "related to"
        if source == target:  # No link joins an entity to itself.
            return self._note(source, f"{relation} {target}", place)
        # Under a field's name, a link would replace that field's value or be refused for its target's type.
        if self._catalog.lens(self._types[source]).field(relation):
            relation = f"has {relation}"
        return Join(self._id(source), relation, self._id(target), place)


def _read(upload: Upload) -> Parsed:
    parsed = upload.parsed(_NAME, _Graph(upload.catalog).rows(upload.text, upload.warnings))
    if given := upload.options.entity_type:
        upload.warnings.append(f"{upload.name} gives its own types, so {given} was not used.")
    return parsed


FORMAT = Format(_fits, _read)
