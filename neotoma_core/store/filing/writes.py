"""Adds, changes and removes filing rules."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model import filters, ids
from neotoma_core.model.entries.filing import FilingRule
from neotoma_core.model.filing.conditions import Test
from neotoma_core.model.filing.rules import Reading, read_value, settable
from neotoma_core.model.filters import Condition, Where
from neotoma_core.model.records import checked_text, draft_of, plain
from neotoma_core.model.requests import FieldEdits
from neotoma_core.model.schema import evolution
from neotoma_core.model.schema.definition import Field, Schema
from neotoma_core.model.schema.lens import Catalog, Lens, LensField
from neotoma_core.model.values.text import Json, label, quoted
from neotoma_core.model.values.types import FieldType, elements, is_blank
from neotoma_core.store.projections.tables import Role
from neotoma_core.store.query import names
from neotoma_core.store.query.reader import Reader
from neotoma_core.store.write import schemas
from neotoma_core.store.write.recorder import Recorder
from neotoma_core.store.write.writer import Writer

MAX_LENGTH = 10_000
_FIELD_TYPES: dict[type, FieldType] = {bool: "boolean", int: "integer", float: "decimal", dict: "ref"}


class NewRule(NamedTuple):
    """A rule as it is asked for. A ref's value is an id, a name, or a record that is stored in the same change."""

    type: str
    where: Where
    values: Mapping[str, Json]
    replaces: int | None = None
    advised: int | None = None


def standing(catalog: Catalog, given: object) -> Reading:
    """Return the rule that an id stands for."""
    number = ids.number_of(given, "rul")
    for rules in catalog.rules.values():
        if number in rules.readings:
            return rules.readings[number]
    raise ids.missing("rul", ids.rule_id(number))


def edited(catalog: Catalog, given: object, where: Where, values: Mapping[str, Json] | None) -> NewRule:
    """Return the next version of a rule. What is not given stays."""
    rule = standing(catalog, given).rule
    return NewRule(
        rule.type, rule.where if where is None else where, rule.values if values is None else values, rule.number
    )


def add(writer: Writer, rules: Iterable[NewRule]) -> list[int]:
    """Log rules, with the targets and the fields that they need, and apply them. Return their numbers."""
    writer.author.must_own("make a filing rule")
    writer.flush()
    grown, numbers = dict[str, Schema](), []
    for rule in rules:
        lens = Reader(writer.db, writer.author.zone).lens(rule.type)
        given = _given(rule.values)
        for key, value in given.items():
            if lens.schema and not Lens(lens.type, schema := grown.get(lens.type, lens.schema)).field(key):
                grown[lens.type] = evolution.with_field(schema, key, _field_for(value), FieldEdits())
        lens = Lens(lens.type, grown.get(lens.type, lens.schema))
        values = {settable(lens, key).name: _value(writer, lens.require(key), value) for key, value in given.items()}
        where, refs = _conditions(writer, lens, rule.where)
        if rule.replaces:  # A condition that stays means the same entity, whatever that is called now.
            refs |= {
                text: one for text, one in standing(writer.catalog, rule.replaces).rule.refs.items() if text in where
            }
        more: dict[str, Json] = {"refs": refs, "rule": rule.replaces, "advised": rule.advised}
        entry = FilingRule(type=lens.type, where=where, values=values, **{k: v for k, v in more.items() if v})
        seq = writer.add(entry)
        numbers.append(rule.replaces or seq)
    if grown:
        schemas.apply(writer, [(schema, "Added for a filing rule") for schema in grown.values()])
    else:
        writer.adopt_schemas()
    return numbers


def remove(writer: Writer, given: object) -> None:
    """End a rule. The values that it gave go with it."""
    writer.author.must_own("remove a filing rule")
    rule = standing(writer.catalog, given).rule
    writer.add(FilingRule(type=rule.type, rule=rule.number))
    writer.adopt_schemas()


def _given(values: object) -> dict[str, Json]:
    if not isinstance(values, Mapping) or not values:
        raise NeotomaError("A rule sets at least one field, such as category to Groceries.", code="bad_rule")
    given = {checked_text(key, "A field's name"): plain(value, str(key)) for key, value in values.items()}
    for key, value in given.items():
        if not elements(value) or any(one is None or is_blank(one) for one in elements(value)):
            raise NeotomaError(f"The rule gives {key} no value. A rule fills fields, and clears none.", code="bad_rule")
    if len(set(map(label, given))) < len(given):
        raise NeotomaError("The rule sets one field twice. Give it one value.", code="bad_rule")
    return given


def _field_for(value: Json) -> Field:
    first = elements(value)[0]
    field_type = "ref" if ids.is_entity_id(str(first)) else _FIELD_TYPES.get(type(first), "text")
    return Field(type=field_type, list=type(value) is list)


def _value(writer: Writer, field: LensField, given: Json) -> Json:
    if field.type != "ref":
        return read_value(field, given, writer.author.zone)
    targets = [_target(writer, field, one) for one in elements(given)]
    return read_value(
        field, targets if type(given) is list else targets[0], writer.author.zone, {t: t for t in targets}
    )


def _target(writer: Writer, field: LensField, given: Json) -> str:
    types = [writer.catalog.lens(name).type for name in field.definition.targets]
    if type(given) is dict:
        draft = draft_of(given, writer.author.zone, writer.recorded_at, {})
        result, _ = Recorder(writer).observe(draft)
        given = result["id"]
    target = names.live(names.resolve(writer.db, writer.entities, given, types))
    if types and target.lens.type not in types:
        cause = f"{field.name} leads to a {' or '.join(types)}, and {quoted(target.name)} is a {target.lens.type}."
        raise NeotomaError(cause, code="bad_rule", field=field.name)
    return target.id


def _conditions(writer: Writer, lens: Lens, where: Where) -> tuple[list[str], dict[str, str]]:
    """Return conditions as texts, and the entity that each equality on a ref stands for."""
    texts, refs = [], {}
    for condition in filters.parse(where):
        text, field = _as_text(condition), lens.field(condition.field)
        if field is None and not _is_preserved(writer, lens, condition.field):
            lens.require(condition.field)
        test = Test(condition, lens, writer.author.zone)
        if field and field.type == "ref" and test.operator == "=" and condition.text:
            said = filters.spellings(condition.text, field)[0]
            found = names.by_id_or_name(writer.db, writer.entities, said, field.definition.targets)
            if len(found) == 1 or ids.is_entity_id(said):
                refs[text] = (found[0] if found else names.resolve(writer.db, writer.entities, said)).id
        texts.append(text)
    if not texts:
        raise NeotomaError("A rule needs a condition, such as description:corner shop.", code="bad_rule")
    if sum(map(len, texts)) > MAX_LENGTH:
        raise NeotomaError(f"A rule's conditions have at most {MAX_LENGTH:,} characters. Split it.", code="bad_rule")
    return list(dict.fromkeys(texts)), refs


def _as_text(condition: Condition) -> str:
    """Return a condition as text that is read the same again."""
    field, operator, text = condition
    written = f"{field}{operator}{' ' if text[:1] in ('=', '~') else ''}{text}"
    if filters.parse([written]) != [condition._replace(field=field.strip())]:
        raise NeotomaError(f"A condition cannot name {quoted(field)}. Leave out its signs.", code="bad_condition")
    return written


def _is_preserved(writer: Writer, lens: Lens, key: str) -> bool:
    held = writer.db.column("select name from slots where type = ? and role = ?", (lens.type, Role.PRESERVED))
    return label(key) in map(label, held)
