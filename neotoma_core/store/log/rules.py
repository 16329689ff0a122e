"""The filing rules in the log, and the entities that they name."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import orjson

from neotoma_core.model import filters
from neotoma_core.model.filing.rules import Rule, Rules, Target
from neotoma_core.model.ids import entity_ids_in
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.times import zone_named
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.projections.tables import EXISTS, LIVE

# Each rule's last version that stands, for as long as its first does.
_STANDING = (
    "select rule, payloads.seq, body, zone from filing_rules join payloads using (seq) join changes on id = change"
    " where payloads.seq in (select max(filing_rules.seq) from filing_rules join changes on id = change"
    " where not undone group by rule having min(filing_rules.seq) = rule) order by rule"
)

Rows = tuple[tuple[int, int, str, str], ...]


class _Parsed(NamedTuple):
    """The rules, the ids in them, and the types whose entities' names their conditions read."""

    rules: list[Rule]
    ids: set[str]
    named_types: set[str]


def added_to(schemas: Catalog, db: Database) -> Catalog:
    """Return a catalog whose lenses have the rules in force. It is the same object while nothing they read changes."""
    if not (rows := db.memo.get("rules", lambda: tuple(db.execute(_STANDING)))):
        return schemas
    parsed = _parsed(schemas, rows)
    targets = db.execute(
        f"select a.id, b.id, b.type, b.status = {LIVE} from entities a"
        f" join entities b on b.id = coalesce(a.survivor, a.id) where a.id in {IN_LIST}",
        (listed(parsed.ids),),
    )
    names = f"select id, name from entities where {EXISTS} and type in {IN_LIST}"
    return _with_rules(schemas, rows, frozenset(targets), frozenset(db.execute(names, (listed(parsed.named_types),))))


def fields_set(db: Database, entity_type: str) -> set[str]:
    """Return the fields that any version of a type's rules sets, unless it is undone."""
    sql = (
        "select given.key from filing_rules join payloads using (seq) join changes on changes.id = change,"
        " json_each(body, '$.values') given where not undone and json_extract(body, '$.type') = ?"
    )
    return set(db.column(sql, (entity_type,)))


@lru_cache(maxsize=8)
def _parsed(schemas: Catalog, rows: Rows) -> _Parsed:
    rules, ids = [], set[str]()
    for number, seq, body, zone in rows:
        if "values" in (data := orjson.loads(body)):
            where, refs = tuple(data["where"]), data.get("refs", {})
            rules.append(Rule(number, seq, data["type"], where, data["values"], refs, zone_named(zone)))
            ids.update(entity_ids_in(body))
    return _Parsed(rules, ids, {name for rule in rules for name in _named_types(schemas, rule)})


def _named_types(schemas: Catalog, rule: Rule) -> Iterable[str]:
    for text, condition in zip(rule.where, filters.parse(rule.where), strict=True):
        field = schemas.lens(rule.type).field(condition.field)
        if field and field.type == "ref" and condition.text and text not in rule.refs:
            by_name = (name for name in schemas.schemas if schemas.lens(name).by_name)
            yield from (schemas.lens(name).type for name in field.definition.targets or by_name)


@lru_cache(maxsize=8)
def _with_rules(
    schemas: Catalog, rows: Rows, targets: frozenset[tuple[str, str, str, int]], names: frozenset[tuple[str, str]]
) -> Catalog:
    catalog, by_type = Catalog(schemas.schemas.values()), dict[str, list[Rule]]()
    for rule in _parsed(schemas, rows).rules:
        by_type.setdefault(catalog.lens(rule.type).type, []).append(rule)
    leads, called = {one: Target(end, kind, bool(is_live)) for one, end, kind, is_live in targets}, dict(names)
    for name, rules in by_type.items():
        catalog.rules[name] = catalog.lens(name).rules = Rules(rules, catalog.lens(name), leads, called)
    return catalog
