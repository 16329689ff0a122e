"""The filing rules in force, with how many entities each one files."""

from neotoma_core.model import ids
from neotoma_core.model.filing.rules import Reading, Rule
from neotoma_core.model.values.text import canonical
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import FilingRule
from neotoma_core.store.log import chain
from neotoma_core.store.projections import refiling
from neotoma_core.store.query.reader import Reader


def every(reader: Reader, entity_type: str | None = None) -> list[FilingRule]:
    """Return the rules of a type, or of all, oldest first."""
    only = None if entity_type is None else reader.lens(entity_type).type
    of_types = (rules for name, rules in reader.catalog.rules.items() if only in (None, name))
    readings = {number: one for rules in of_types for number, one in rules.readings.items()}
    return [described(reader, readings[number]) for number in sorted(readings)]


def made_in(reader: Reader, rule: Rule) -> tuple[int, str, int]:
    """Return the number, the actor and the time of the change that made a rule as it is now."""
    sql = "select id, actor, recorded_at from filing_rules join changes on id = change where filing_rules.seq = ?"
    change, actor, recorded_at = reader.db.execute(sql, (rule.seq,)).fetchone()
    return change, actor, recorded_at


def described(reader: Reader, reading: Reading) -> FilingRule:
    """Return a rule as a result, under today's names for the fields that it sets."""
    rule, lens = reading.rule, reader.catalog.lens(reading.rule.type)
    change, actor, recorded_at = made_in(reader, rule)
    # One change may approve several suggestions. Each verdict is logged before what it writes.
    verdict = reader.db.value("select max(seq) from decisions where change = ? and seq < ?", (change, rule.seq))
    verdict = chain.payload_at(reader.db, rule.seq).get("advised", verdict)
    values = {field.name if (field := lens.field(key)) else key: value for key, value in rule.values.items()}
    values |= reading.values
    return FilingRule(
        id=ids.rule_id(rule.number),
        type=lens.type,
        where=list(rule.where),
        set=values,
        names=reader.names(ids.entity_ids_in(canonical([rule.where, values]))),
        count=refiling.count_filed(reader.db, lens, rule.number),
        problems=reading.problems,
        actor=actor,
        recorded_at=from_micros(recorded_at),
        change_id=ids.change_id(change),
        suggestion=chain.payload_at(reader.db, verdict)["title"] if verdict else None,
    )


def fitting(reader: Reader, reading: Reading) -> list[int]:
    """Return the live entities that meet a rule's conditions, whether or not it has a field to fill on them."""
    numbers = sorted(refiling.may_fit(reader.db, reader.catalog.lens(reading.rule.type), [reading]))
    return [number for number in numbers if reading.fits(reader.entities.candidate(number).snapshot.observed)]
