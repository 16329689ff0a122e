"""The versions of a thing whose values hold for a period, such as a rate from 1 January or next year's policy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from neotoma_core.model.history import CLAIMS, Entry
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.snapshot import Snapshot, snapshot_of
from neotoma_core.model.values.date_roles import SHORT_SPAN_DAYS, dated, is_to_do, meaning_of, role_of
from neotoma_core.model.values.statuses import STATUS_KEYS
from neotoma_core.model.values.text import Json, label, same
from neotoma_core.model.values.times import from_micros

Standing: TypeAlias = Literal["past", "in_force", "coming"]

_DAY = timedelta(days=1)


class Term(NamedTuple):
    """Some values with the first and the last day on which they hold, as far as those are known."""

    since: date | None
    until: date | None
    snapshot: Snapshot

    def standing_on(self, day: date) -> Standing:
        """Tell whether the term is over on a day, holds, or is still to come."""
        return "coming" if (self.since or day) > day else "past" if (self.until or day) < day else "in_force"


@dataclass
class _Said:
    since: date | None
    until: date | None
    entries: list[Entry]


@lru_cache(maxsize=4096)
def may_give_period(key: str) -> bool:
    """Tell whether a key's name could say from when, or until when, values hold."""
    return meaning_of(key) in ("begins", "ends") and not is_to_do(key)


def period_keys(snapshot: Snapshot, lens: Lens) -> set[str]:
    """Return the keys that say from when, or until when, an entity's values hold."""
    values = snapshot.preserved | snapshot.fields
    if not (keys := set(filter(may_give_period, values))):
        return keys
    # What has a status is a plan, whose start and end get moved.
    is_plan = any(label(key) in STATUS_KEYS for key in (*values, *lens.fields))
    keys = {key for key in keys if _day(key, values[key]) and not (is_plan and _is_start_or_end(key))}
    return set() if lens.happens_on and lens.happens_on not in keys else keys


def _is_start_or_end(key: str) -> bool:
    return role_of(key) == "other" or label(key).startswith("end")


def _day(key: str, value: Json) -> date | None:
    found = dated(key, value)
    return found.day if found and found.day and date.min < found.day < date.max else None


def terms(entries: Iterable[Entry], lens: Lens, keys: set[str]) -> list[Term]:
    """Return an entity's versions in order of time. Each keeps the earlier values that it does not restate."""
    found: list[Term] = []
    held = Snapshot({}, {}, {}, {})
    ordered = sorted(_grouped(entries, lens, keys), key=lambda one: one.since or one.until or date.min)
    for said in ordered:
        own = snapshot_of(reduce(said.entries, lens), lens)
        kept = ({key: value for key, value in part.items() if key not in keys} for part in held[:2])
        stated = {key: value for key, value in own.fields.items() if key in own.origins or key not in held.fields}
        held = Snapshot(
            next(kept) | stated,
            next(kept) | own.preserved,
            held.origins | own.origins,
            held.preserved_origins | own.preserved_origins,
        )
        follows = found[-1].until + _DAY if found and found[-1].until else None
        # An end that is given after a time without one says when the values that were just stated run out.
        stated_on = from_micros(min(said.entries).at).date() if found else None
        found.append(Term(said.since or follows or stated_on, said.until, held))
    for place, (one, following) in enumerate(pairwise(found)):
        if following.since:
            found[place] = one._replace(until=min(one.until or date.max, following.since - _DAY))
    only = found[0] if len(found) == 1 else None
    is_stay = only and only.since and only.until and (only.until - only.since).days <= SHORT_SPAN_DAYS
    return [] if is_stay else found


def _grouped(entries: Iterable[Entry], lens: Lens, keys: set[str]) -> Iterator[_Said]:
    """Yield the entries of each version. One without a period speaks of the version that was last spoken of."""
    groups, last = list[_Said](), None
    for entry in sorted(entries):
        reading = lens.read(entry.fields, entry.refs, entry.zone) if entry.kind in CLAIMS else Reading({}, {})
        values = {key: given for key, (given, _) in reading.preserved.items()} | reading.values
        days = {meaning_of(key): _day(key, values[key]) for key in sorted(keys & values.keys())}
        since, until = days.get("begins"), days.get("ends")
        named = (one for one in groups if (one.since == since if since else until and one.until == until))
        if known := next(named, None):
            last = known
        elif last is None or _opens_a_version(
            last, lens, since, until, {k: v for k, v in values.items() if k not in keys}
        ):
            groups.append(last := _Said(since, until, []))
        last.since, last.until = since or last.since, until or last.until
        last.entries.append(entry)
    yield from groups


def _opens_a_version(last: _Said, lens: Lens, since: date | None, until: date | None, others: dict[str, Json]) -> bool:
    """Tell a new period with new values, or one after the last, from a date that was put right."""
    if not (since or (until and last.until)):
        return False
    if since and last.until and since >= last.until:
        return True
    held = snapshot_of(reduce(last.entries, lens), lens)
    values = held.preserved | held.fields
    return any(key in values and not same(values[key], value) for key, value in others.items())
