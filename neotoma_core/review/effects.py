"""The schema that approving a suggestion, with the owner's edits, would give."""

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model.records import type_name
from neotoma_core.model.requests import Edits, FieldEdits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import EXTERNAL_ID, Field, Schema, validated
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import label, quoted, slug
from neotoma_core.results import Suggestion
from neotoma_core.store import check_names

SCHEMA_KINDS = ("field", "type", "alias", "retype")
_LIST_TYPES = "`neotoma schema list` shows the types."


def schema_after(catalog: Catalog, card: Suggestion, edits: Edits) -> Schema:
    """Return the new version of the schema that a suggestion is about.

    An alias that is given a name or a type, and nothing to map onto, becomes a field or a type of its own.
    """
    given = edits.model_dump(exclude_none=True)
    if edits.onto is not None and (other := given.keys() - {"onto", "aliases"}):
        raise NeotomaError(f"{min(other)} does not go with onto: what is mapped onto keeps its own definition.")
    onto = edits.onto if edits.onto is not None or given.keys() - {"aliases"} else card.onto
    if card.type_definition:
        schema = _type_after(catalog, card.type_definition, edits, onto)
    elif misplaced := given.keys() & {"fields", "name_field", "keys"}:
        raise NeotomaError(f"{min(misplaced)} applies only to a new type. Leave it out.")
    else:
        schema = _field_after(catalog, card, edits, onto)
    check_names(catalog, schema)
    check_targets(catalog, schema, edits)
    return schema


def check_targets(catalog: Catalog, schema: Schema, edits: FieldEdits) -> None:
    """Refuse a ref to a type without a schema, which is most likely a slip, and would start entities of that type."""
    for target in edits.targets or ():
        if not catalog.lens(target).schema and slug(target) != schema.name:
            raise NotFound(f"There is no type {quoted(target)} to refer to.", code="no_type", fix=_LIST_TYPES)


def _field_after(catalog: Catalog, card: Suggestion, edits: Edits, onto: str | None) -> Schema:
    lens, field, name = catalog.lens(card.entity_type), card.definition or Field(), card.field or ""
    schema = catalog.schemas[lens.type]
    if card.kind == "retype":
        if onto is not None:
            raise NeotomaError(f"{name} is a field already, so it cannot be mapped onto another.")
        if card.value is not None:  # Several new choices may be approved together.
            field = schema.fields[name].model_copy(update={"choices": [*schema.fields[name].choices, card.value]})
        return evolution.with_changed_field(
            schema.model_copy(update={"fields": {**schema.fields, name: field}}), name, edits
        )
    if onto is None:
        if edits.field_type == "choice" and not edits.choices and not field.choices:
            seen = {label(str(one.value)): str(one.value).strip() for one in reversed(card.values)}
            edits = edits.model_copy(update={"choices": sorted(seen.values())})
        return evolution.with_field(schema, name, field, edits, card.keys)
    if (target := lens.require(onto).name) == EXTERNAL_ID:
        raise NeotomaError(
            f"Nothing can be mapped onto {EXTERNAL_ID}. Promote {name}, and make it a key of the schema."
        )
    return evolution.with_changed_field(schema, target, FieldEdits(aliases=[*card.keys, *(edits.aliases or ())]))


def _type_after(catalog: Catalog, draft: Schema, edits: Edits, onto: str | None) -> Schema:
    if onto is not None:
        if (target := catalog.lens(type_name(onto)).schema) is None:
            raise NotFound(f"There is no type {quoted(onto)} to map onto.", code="no_type", fix=_LIST_TYPES)
        return evolution.with_type_aliases(target, [draft.name, *(edits.aliases or ())])
    if misplaced := edits.model_dump(exclude_none=True).keys() & {
        "field_type",
        "is_list",
        "merge",
        "choices",
        "targets",
    }:
        raise NeotomaError(f"{min(misplaced)} applies to a field, and this is a type. Give it under fields.")
    schema = draft
    for key, change in (edits.fields or {}).items():
        if field := Catalog([schema]).lens(schema.name).field(key):
            schema = evolution.with_changed_field(schema, field.name, change)
        else:
            schema = evolution.with_field(schema, key, Field(), change, [key])
    data = schema.model_dump() | edits.model_dump(include={"description"}, exclude_none=True)
    data["name"] = draft.name if edits.name is None else type_name(edits.name)
    if edits.name_field is not None:
        data["name_field"], data["identity"]["by_name"] = evolution.field_name(edits.name_field), True
    elif data["name_field"] is None and (naming := [name for name in ("name", "title") if name in schema.fields]):
        data["name_field"] = naming[0]
    if edits.keys is not None:
        data["identity"]["keys"] = [evolution.field_name(key) for key in edits.keys]
    if catalog.lens(data["name"]).schema:
        cause = f"There is a type {data['name']} already. Choose another name, or map onto it."
        raise NeotomaError(cause, code="type_exists", entity_type=data["name"])
    named = validated(data, f"The schema of {data['name']}")
    return evolution.with_type_aliases(named, [draft.name, *(edits.aliases or ())])
