"""Chooses what names the entities of a new type, its main date, and what tells its entities apart."""

from neotoma_core.model.identity import NAMING
from neotoma_core.model.schema.definition import Identity
from neotoma_core.model.values.date_roles import role_of
from neotoma_core.model.values.text import canonical, fold, label, unaccented, word_set
from neotoma_core.review.drafting.columns import Column
from neotoma_core.review.evidence import naming
from neotoma_core.review.inference.distinguishing import Described, distinguishing_fields
from neotoma_core.review.inference.name_hints import hint
from neotoma_core.store import Reader, chain

_KEY_NAMES = word_set("email isbn sku iban serial serialnumber serialno vin doi uuid")
_LABELS = word_set("name title label nom nome nombre naam namn navn nazwa titel titre titulo titolo bezeichnung")
_ASIDES = word_set("note notes comment comments remarks")
_DESCRIBED = 200
_LONGEST_NAME = 80


def name_field(entity_type: str, columns: dict[str, Column], count: int) -> str | None:
    """Return the field by which a person would know an entity: its name, else its most telling text, else its date."""
    single = {
        name: one for name, one in columns.items() if not one.field.list and one.field.type not in ("json", "ref")
    }
    if given := next((name for wanted in NAMING for name, one in single.items() if wanted in one.labels), None):
        return given
    texts = {name: one for name, one in single.items() if one.kind in ("text", "code") and one.texts}
    labelled = [name for name in texts if _LABELS & {*unaccented(name).split("_")} or name == entity_type]
    if labelled:
        return min(labelled, key=lambda name: (entity_type not in name, "_" in name))

    def merit(name: str) -> float:
        one = texts[name]
        words = sum(sum(map(str.isalpha, text)) * 2 > len(text) <= _LONGEST_NAME for text in one.texts) / len(one.texts)
        variety = len(one.texts) / len(one.seen.held)
        is_aside = name in _ASIDES or hint(name) in ("choice", "code")
        return words * (1 + variety) * len(one.holders) / count / (1 + is_aside)

    # Of equal ones, the leftmost column is the one that a table is about.
    worded = [name for name in texts if len(texts[name].holders) * 2 > count and merit(name) > 0.4]
    codes = [name for name, one in texts.items() if len(one.texts) == len(one.seen.held) > count / 2]
    return (
        max(worded, key=lambda name: round(merit(name), 1), default=None)
        or main_date(single)
        or next(iter(codes), None)
    )


def main_date(columns: dict[str, Column]) -> str | None:
    """Return the date on which a record happened, as far as the names and the number of its values show."""
    dates = [name for name, one in columns.items() if one.kind == "date" and not one.field.list]
    order = ("plain", "other", "bound", "term")
    return min(dates, key=lambda name: (order.index(role_of(name)), -len(columns[name].holders)), default=None)


def identity(reader: Reader, columns: dict[str, Column], named_by: str | None, count: int) -> Identity:
    """Return the identity under which a type's records go on matching as they did without a schema."""
    single = [name for name, one in columns.items() if not one.field.list and one.field.type != "json"]
    by_name = named_by is not None and not columns[named_by].labels.isdisjoint(NAMING)

    def is_key(name: str) -> bool:
        one = columns[name]
        said = {
            (reader.entities.candidate(row.entity).lens, canonical(row.value)) for row in one.seen.held[:_DESCRIBED]
        }
        is_unique = len(said) == len(one.seen.held[:_DESCRIBED]) and one.seen.entities * 2 > count
        if len({lens for lens, _ in said}) > 1 and len({value for _, value in said}) < len(said):
            return is_unique  # The code by which two types are known to hold one thing.
        is_listed = not _KEY_NAMES.isdisjoint(map(label, one.keys))
        return is_listed and is_unique and len(set(map(canonical, one.seen.values))) == len(one.seen.held)

    is_dated = any(role_of(name) == "plain" for name in single)
    coded = [
        name for name in single if _KEY_NAMES & columns[name].labels or (columns[name].kind == "code" and not is_dated)
    ]
    keys = [name for name in coded if name != named_by and is_key(name)]
    details = [name for name in single if by_name and name not in (named_by, *keys)]
    telling = distinguishing_fields(_described(reader, columns), details, naming(reader)) if details else []
    return Identity(keys=keys, by_name=by_name, distinguishing=telling)


def _described(reader: Reader, columns: dict[str, Column]) -> list[Described]:
    """Return some of the entities that were looked at, with their values under the names of the fields to be."""
    field_of = {key: name for name, one in columns.items() for key in one.keys}
    numbers = sorted({held.entity for one in columns.values() for held in one.seen.held})
    found = []
    for entity in map(reader.entities.candidate, numbers[:: len(numbers) // _DESCRIBED + 1]):
        values = {field_of[key]: value for key, value in entity.snapshot.preserved.items() if key in field_of}
        first = chain.payload_at(reader.db, entity.n)  # An entity's number is the position of its first entry.
        from_start = {field_of[key] for key in first.get("fields", entity.snapshot.preserved) if key in field_of}
        found.append(Described(fold(entity.name), values, from_start, entity.state.latest))
    return found
