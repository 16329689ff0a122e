"""The part that filing rules play in why a field has its value, and in its history."""

from collections.abc import Iterable, Iterator

from neotoma_core.model import ids
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.snapshot import NOTHING, Turn, snapshot_of
from neotoma_core.model.values.text import Json, label
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Attribution, FilingRule, Source
from neotoma_core.store.filing import listing
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query.reader import Reader


def behind(reader: Reader, entity: Tracked, name: str) -> tuple[FilingRule | None, dict[str, Json]]:
    """Return the rule that filled a field, if one did, and the observed values that its conditions read."""
    if name not in entity.snapshot.filed:
        return None, {}
    reading = reader.catalog.rules[entity.lens.type].readings[entity.snapshot.filed[name]]
    observed, read = entity.snapshot.observed, {label(test.field.name) for test in reading.tests}
    matched = {key: value for key, value in (observed.preserved | observed.fields).items() if label(key) in read}
    return listing.described(reader, reading), matched


def turns(observed: Iterable[Turn], lens: Lens) -> Iterator[Turn]:
    """Yield the steps of an entity's history, with today's rules applied to each."""
    before = NOTHING
    for turn in observed:
        after = snapshot_of(turn.state, lens) if lens.rules else turn.after
        refiled = {name for name, _ in before.filed.items() ^ after.filed.items()}
        yield turn._replace(before=before, after=after, changed=[*turn.changed, *refiled])
        before = after


def attribution(reader: Reader, lens: Lens, number: int, at: int) -> Attribution:
    """Return a rule as the source of a value that it has given since some time."""
    rule = reader.catalog.rules[lens.type].readings[number].rule
    change, actor, recorded_at = listing.made_in(reader, rule)
    return Attribution(
        id=ids.rule_id(number),
        kind="filing_rule",
        observed_at=from_micros(at),
        recorded_at=from_micros(recorded_at),
        actor=actor,
        change_id=ids.change_id(change),
        source=Source(kind="write", name=f"filing rule {ids.rule_id(number)}", actor=actor),
    )
