"""Pure changes to schemas, and the difference between two versions in words."""

from collections.abc import Iterable

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import FieldEdits
from neotoma_core.model.schema.definition import Field, Schema, validated
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, label, quoted, slug

_SETTINGS = {"field_type": "type", "is_list": "list"}
_ORDERS = {True: "the day", False: "the month", None: "neither day nor month"}


def edited(field: Field, edits: FieldEdits) -> dict[str, Json]:
    """Return a field's data with edits made, dropping the settings that they make meaningless."""
    given = edits.model_dump(include=set(FieldEdits.model_fields) - {"name"}, exclude_none=True)
    data = field.model_dump() | {_SETTINGS.get(key, key): value for key, value in given.items()}
    data["aliases"] = [*field.aliases, *(edits.aliases or ())]
    if edits.field_type is None and (edits.choices or edits.targets):
        data["type"] = "choice" if edits.choices else "ref"
    if edits.is_list is None and edits.merge == "union":
        data["list"] = True
    elif edits.merge is None and data["list"] != field.list:
        data["merge"] = "union" if data["list"] else "latest"
    if data["type"] != "choice" and not edits.choices:
        data["choices"] = []
    if data["type"] != "ref" and not edits.targets:
        data["targets"] = []
    if data["type"] not in ("date", "datetime") and edits.day_first is None:
        data["day_first"] = None
    data["targets"] = [slug(target) for target in data["targets"]]
    data["synonyms"] = {choice: words for choice, words in field.synonyms.items() if choice in data["choices"]}
    keeps_default = data["type"] in (field.type, "text") and not data["list"] and type(field.default) is str
    if (data["type"], data["list"]) != (field.type, field.list) and not keeps_default:
        data["default"] = None
    if data["type"] == "choice" and data["default"] not in data["choices"]:
        data["default"] = None
    return data


def _spelt(name: str, data: dict[str, Json], spellings: Iterable[str]) -> dict[str, Json]:
    """Make a field answer to more spellings, without listing one twice."""
    aliases: dict[str, str] = {}
    for alias in (*data["aliases"], *spellings):
        aliases.setdefault(label(alias), alias)
    return data | {"aliases": [alias for key, alias in aliases.items() if key and key != label(name)]}


def field_name(given: str) -> str:
    """Return what a person typed as the name of a field."""
    if not slug(given):
        raise NeotomaError(f"{quoted(given)} cannot name a field. Use a word or two, such as shoe_size.")
    return slug(given)


def _rebuilt(schema: Schema, **parts: Json) -> Schema:
    return validated(schema.model_dump() | parts, f"The schema of {schema.name}")


def with_field(schema: Schema, name: str, field: Field, edits: FieldEdits, keys: Iterable[str] = ()) -> Schema:
    """Add a field that also answers to the keys under which its values are preserved."""
    name = field_name(name if edits.name is None else edits.name)
    if taken := Lens(schema.name, schema).field(name):
        raise NeotomaError(f"{schema.name} already has the field {taken.name}. Choose another name, or map onto it.")
    return _rebuilt(schema, fields={**schema.fields, name: _spelt(name, edited(field, edits), keys)})


def with_changed_field(schema: Schema, old: str, edits: FieldEdits) -> Schema:
    """Change a field. After a rename it answers to its old name too, so its values stay with it."""
    new = old if edits.name is None else field_name(edits.name)
    if new != old and new in schema.fields:
        raise NeotomaError(f"{schema.name} already has the field {new}. Choose another name.")
    changed = _spelt(new, edited(schema.fields[old], edits), [old])
    fields = {new if name == old else name: changed if name == old else field for name, field in schema.fields.items()}
    return _rebuilt(schema, fields=fields, **references(schema, old, new))


def without_field(schema: Schema, name: str) -> Schema:
    """Retire a field. Its values become preserved."""
    fields = {other: field for other, field in schema.fields.items() if other != name}
    return _rebuilt(schema, fields=fields, **references(schema, name, None))


def with_former_roles(schema: Schema, former: Schema, name: str) -> Schema:
    """Give a field that was retired the part in naming and identity that it had in an earlier version."""
    field, identity, rule = schema.fields[name], schema.identity.model_dump(), former.identity.recurrence
    for part in ("keys", "distinguishing"):
        if name in (had := getattr(former.identity, part)) and name not in identity[part]:
            identity[part].insert(had.index(name), name)
    if rule and name in (rule.field, rule.status) and {rule.field, rule.status} <= schema.fields.keys():
        identity["recurrence"] = identity["recurrence"] or rule.model_dump()
    names = former.name_field == name and not field.list and field.type not in ("ref", "json")
    return _rebuilt(schema, identity=identity, name_field=schema.name_field or (name if names else None))


def with_type_aliases(schema: Schema, aliases: Iterable[str]) -> Schema:
    """Make other type names mean this type."""
    names = dict.fromkeys(slug(alias) for alias in (*schema.aliases, *aliases))
    return _rebuilt(schema, aliases=[name for name in names if name != schema.name])


def with_spellings_of(schema: Schema, other: Schema) -> Schema:
    """Make each field answer to the free aliases that the field of its name has in another schema."""
    for name, field in other.fields.items():
        lens = Lens(schema.name, schema)
        if name in schema.fields and (free := [alias for alias in field.aliases if not lens.field(alias)]):
            schema = with_changed_field(schema, name, FieldEdits(aliases=free))
    return schema


def references(schema: Schema, old: str, new: str | None) -> dict[str, Json]:
    """Return a schema's naming and identity with one field renamed, folded or gone."""

    def moved(name: str | None) -> str | None:
        return new if name == old else name

    identity = schema.identity.model_dump()
    for part in ("keys", "distinguishing"):
        identity[part] = list(dict.fromkeys(filter(None, map(moved, identity[part]))))
    if rule := identity["recurrence"]:
        rule |= {"field": moved(rule["field"]), "status": moved(rule["status"])}
        identity["recurrence"] = rule if rule["field"] and rule["status"] else None
    return {"identity": identity, "name_field": moved(schema.name_field)}


def kind_of(field: Field) -> str:
    """Return a field's type in words, such as `list of ref to contact`."""
    targets = f" to {' or '.join(field.targets)}" if field.targets else ""
    return f"{'list of ' if field.list else ''}{field.type}{targets}"


def reads_alike(one: Field, other: Field) -> bool:
    """Tell whether two definitions make the same of the same values."""
    ignored = {"description", "aliases"}
    return one.model_dump(exclude=ignored) == other.model_dump(exclude=ignored)


def diff(old: Schema | None, new: Schema) -> list[str]:
    """Say how a schema differs from the one before, a line a difference."""
    if old is None:
        fields = ", ".join(f"{name} ({kind_of(field)})" for name, field in new.fields.items())
        created = f"Created the type {new.name}" + (f" with {fields}" if fields else "")
        return [created, *_list_diff(new.name, "type alias", [], new.aliases)]
    old_lens, new_lens = Lens(old.name, old), Lens(new.name, new)
    lines, successors = [], set()
    for name, field in old.fields.items():
        lens_field = new_lens.field(name) or next(filter(None, map(new_lens.field, field.aliases)), None)
        if lens_field is None or (lens_field.name != name and lens_field.name in old.fields):
            lines.append(f"Folded {name} into {home.name}" if (home := new_lens.field(name)) else f"Retired {name}")
            continue
        successors.add(lens_field.name)
        lines += [f"Renamed {name} to {lens_field.name}"] if lens_field.name != name else []
        lines += _field_diff(lens_field.name, field, lens_field.definition, {name, lens_field.name})
    for name, field in new.fields.items():
        also = f", also read from {', '.join(field.aliases)}" if field.aliases else ""
        order = "" if field.day_first is None else f", with {_ORDERS[field.day_first]} first"
        lines += [] if name in successors else [f"Added {name} ({kind_of(field)}){also}{order}"]
    lines += _list_diff(new.name, "type alias", old.aliases, new.aliases)
    renamed = {name: lens_field.name for name in old.fields if (lens_field := new_lens.field(name))}
    naming = [renamed.get(name, name) for name in old_lens.marked], renamed.get(old.name_field or "")
    if naming != (list(new_lens.marked), new.name_field) or old.identity.by_name != new.identity.by_name:
        lines.append("Changed how entities are named or matched")
    if old.description != new.description:
        lines.append(f"Described {new.name} as {quoted(new.description)}")
    return lines


def _field_diff(name: str, old: Field, new: Field, names: set[str]) -> list[str]:
    lines = [f"Changed {name} from {kind_of(old)} to {kind_of(new)}"] if kind_of(old) != kind_of(new) else []
    if old.merge != new.merge:
        lines.append(f"Changed the policy of {name} from {old.merge} to {new.merge}")
    lines += _list_diff(name, "alias", *([a for a in field.aliases if a not in names] for field in (old, new)))
    if old.type == new.type:
        lines += _list_diff(name, "choice", old.choices, new.choices)
        lines += [f"Changed the synonyms of {name}"] if old.synonyms != new.synonyms else []
    if old.day_first != new.day_first and new.type in ("date", "datetime"):
        lines.append(f"Read {name} with {_ORDERS[new.day_first]} first")
    if old.default != new.default:
        lines.append(f"Changed the default of {name} to {'none' if new.default is None else quoted(new.default)}")
    if old.description != new.description:
        lines.append(f"Described {name} as {quoted(new.description)}")
    return lines


def _list_diff(owner: str, what: str, old: list[str], new: list[str]) -> list[str]:
    added = [f"Added the {what} {one} to {owner}" for one in new if one not in old]
    return added + [f"Removed the {what} {one} from {owner}" for one in old if one not in new]
