"""How a record finds its entity. A wrong merge is worse than a duplicate."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import count, islice
from typing import NamedTuple, Protocol, TypeAlias

from neotoma_core.model.history import Refs
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.snapshot import Snapshot
from neotoma_core.model.values.text import Json, as_text, canonical, label
from neotoma_core.model.values.types import elements, exact_key, text_key

Marks: TypeAlias = dict[str, list[str]]
"""The values that identify a record or an entity, by field, in the form in which they compare."""

CROWD = 24
"""Above this many namesakes, only those that share a distinguishing value with the record are looked at."""

ORIGIN_MARK = "~"
"""Parts an id from the count of the origins that have used it, as in `1~2`."""

MAX_NEAR = 5
NAMING = ("name", "title")
"""The keys that name a record of a type without a schema."""


class Candidate(Protocol):
    """An entity that a record may belong to."""

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def deleted(self) -> bool: ...


class Directory(Protocol):
    """Finds entities, by number, from the marks that they have ever been given."""

    def holders(self, entity_type: str, field: str, mark: str) -> Collection[int]: ...

    def candidate(self, number: int) -> Candidate: ...


class Match(NamedTuple):
    """A record's entity, if it has one, with the field and mark that led there, and the entities that came near."""

    entity: int | None = None
    reason: str = "new"
    mark: tuple[str, str] | None = None
    near: tuple[int, ...] = ()
    by_name_alone: bool = False


NEW = Match()


def marks_of(values: Mapping[str, Json], preserved: Mapping[str, Json], lens: Lens) -> Marks:
    """Return the marks among a record's or an entity's values."""
    if lens.schema is None:
        return _marks_without_schema(preserved)
    marks: Marks = {}
    for name in lens.marked:
        if (value := values.get(name)) is not None:
            field = lens.fields[name]
            marks[name] = [str(field.key(v)) for v in value] if field.list else [str(field.key(value))]
        elif name in preserved and name in lens.telling:
            # Two meetings whose starts cannot be read are still told apart by them.
            marks[name] = [text_key(preserved[name])]
    return marks


def _marks_without_schema(preserved: Mapping[str, Json]) -> Marks:
    plain = {label(key): value for key, value in sorted(preserved.items()) if type(value) in (str, int)}
    marks: Marks = {}
    if "externalid" in plain:
        marks[EXTERNAL_ID] = [exact_key(as_text(plain["externalid"]))]
    if (name := plain.get("name", plain.get("title"))) is not None:
        marks["name"] = [text_key(name)]
    return marks


def marks_said(reading: Reading, lens: Lens) -> Marks:
    """Return a record's marks."""
    values, preserved = reading
    return marks_of(values, preserved and {name: value for name, (value, _) in preserved.items()}, lens)


def marks_held(snapshot: Snapshot, lens: Lens) -> Marks:
    """Return an entity's current marks."""
    return marks_of(snapshot.observed.fields, snapshot.observed.preserved, lens)


def with_ref_texts(marks: Marks, refs: Refs, lens: Lens) -> Marks:
    """Add the text behind each distinguishing ref, which an entity holds if its target was unknown at the time."""
    texts = {field.name: list(map(text_key, refs[key])) for key in refs if (field := lens.field(key))}
    return marks | {
        name: marks[name] + texts[name] for name in lens.identity.distinguishing if name in texts and name in marks
    }


def seed_of(marks: Marks, fields: Mapping[str, Json], lens: Lens) -> str:
    """Return what a new entity's id is hashed from: its first key, else its name, else all that it says."""
    for name in (*lens.keys, lens.by_name or ""):
        if name in marks:
            return f"{name}={marks[name][0]}"
    return canonical(fields)


def match_key(marks: Marks, lens: Lens, directory: Directory) -> Match:
    """Find the entity that one of a record's keys leads to."""
    found: dict[int, tuple[str, str]] = {}
    for name in lens.keys:
        for mark in marks.get(name, ()):
            if holders := directory.holders(lens.type, name, mark):
                for number in _key_holders(holders, name, mark, marks, lens, directory):
                    found.setdefault(number, (name, mark))
    if found:
        first, *others = found
        return Match(first, found[first][0], found[first], tuple(others[:MAX_NEAR]))
    return NEW


def _key_holders(
    holders: Collection[int], name: str, mark: str, marks: Marks, lens: Lens, directory: Directory
) -> list[int]:
    """Return the entities that a key leads to, best first. An element that left a list leads nowhere."""
    is_list = name in lens.fields and lens.fields[name].list
    ranked = []
    for number in holders:
        candidate = directory.candidate(number)
        held = marks_held(candidate.snapshot, lens)
        current = mark in held.get(name, ())
        other_name = held.get(lens.by_name or "") != marks.get(lens.by_name or "")
        # Two members of a family may share an email, which their address book shows by keeping them apart.
        if (current or not is_list) and not (name != EXTERNAL_ID and other_name and kept_apart(marks, held)):
            ranked.append((candidate.deleted, not current, other_name, number))
    return [number for *_, number in sorted(ranked)]


def match_name(
    holders: Collection[int],
    field: str,
    marks: Marks,
    lens: Lens,
    directory: Directory,
    is_other: Callable[[int], bool] | None = None,
) -> Match:
    """Find the best of the entities that have had a record's name, leaving out those that `is_other` rules out."""
    name = marks[field][0]
    fitting: list[tuple[tuple[bool, bool, int, bool], int]] = []
    near: list[int] = []
    rivals = ruled_out = 0
    for number in _namesakes(holders, marks, lens, directory):
        candidate = directory.candidate(number)
        held = marks_held(candidate.snapshot, lens)
        if told_apart(marks, held, candidate.snapshot, lens):
            continue
        current = name in held.get(field, ())
        if current and not candidate.deleted:
            near.append(number)
        if keys_differ(marks, held, lens):
            continue
        if is_other and is_other(number):
            ruled_out += 1
            if ruled_out > 1 and len(holders) > CROWD:  # A name that so many rows have says nothing.
                return NEW
            continue
        shared = shared_values(marks, held, lens)
        standing = (candidate.deleted, not current, -shared, is_closed(candidate.snapshot, lens))
        fitting.append((standing, number))
        rivals += standing == (False, False, -sum(telling in marks for telling in lens.telling), False)
        if rivals == 2:  # Nothing can stand better than these two, so the name is ambiguous.
            break
    fitting.sort()
    if fitting and (len(fitting) == 1 or fitting[0][0] < fitting[1][0]):
        (_, former, shared, _), number = fitting[0]
        return Match(number, f"former {field}" if former else field, (field, name), by_name_alone=not shared)
    return Match(near=tuple(sorted(near)[:MAX_NEAR]))


def _namesakes(holders: Collection[int], marks: Marks, lens: Lens, directory: Directory) -> Iterator[int]:
    """Yield the holders of a name that are worth a look, so that a daily meeting does not make each write slower."""
    telling = [(name, mark) for name in lens.telling for mark in marks.get(name, ())]
    if len(holders) <= CROWD:
        yield from holders
    elif telling:
        fewest = min(filter(None, (directory.holders(lens.type, *pair) for pair in telling)), key=len, default=())
        small, large = sorted((fewest, holders), key=len)
        sharing = (number for number in small if number in large)
        has_key = any(key in marks for key in lens.keys)
        yield from (found if len(found := list(islice(sharing, CROWD + 1))) <= CROWD or not has_key else ())
        yield from () if has_key else sharing
    elif not any(key in marks for key in lens.keys):
        yield from holders


def shared_values(marks: Marks, held: Marks, lens: Lens) -> int:
    """Count the distinguishing fields in which a record and an entity have a value in common."""
    return sum(1 for name in lens.telling if set(marks.get(name, ())) & set(held.get(name, ())))


def forms_of_id(own: str) -> Iterator[str]:
    """Yield the ids under which the first origin to use an id stores it, the second, and so on."""
    yield own
    yield from (f"{own}{ORIGIN_MARK}{number}" for number in count(2))


def kept_apart(marks: Marks, held: Marks) -> bool:
    """Tell whether one system knows two things under different ids, such as `google:1` and `google:2`."""
    if EXTERNAL_ID not in marks or EXTERNAL_ID not in held or marks[EXTERNAL_ID] == held[EXTERNAL_ID]:
        return False
    system, colon, _ = marks[EXTERNAL_ID][0].partition(":")
    return bool(colon) and held[EXTERNAL_ID][0].startswith(system + colon)


def keys_differ(marks: Marks, held: Marks, lens: Lens) -> bool:
    """Tell whether a record and an entity both have some key, and share no value of it."""
    return _clash(marks, held, lens.keys)


def told_apart(marks: Marks, held: Marks, snapshot: Snapshot, lens: Lens) -> bool:
    """Tell whether a distinguishing field, or the recurrence rule, shows that a record is about something else."""
    rule = lens.identity.recurrence
    if rule and rule.field in marks and marks[rule.field] != held.get(rule.field) and is_closed(snapshot, lens):
        return True
    if len(lens.telling_dates) > 1:  # One writer's `taken_on` is another's `read_on`.
        said, had = ({mark[:10] for name in lens.telling_dates for mark in one.get(name, ())} for one in (marks, held))
        if said and had and said.isdisjoint(had):
            return True
    return _clash(marks, held, lens.identity.distinguishing)


def _clash(marks: Marks, held: Marks, names: Collection[str]) -> bool:
    return any(name in marks and name in held and set(marks[name]).isdisjoint(held[name]) for name in names)


def is_closed(snapshot: Snapshot, lens: Lens) -> bool:
    """Tell whether an entity is finished, as a task that is done."""
    rule = lens.identity.recurrence
    return rule is not None and any(
        value in rule.closed for value in elements(snapshot.observed.fields.get(rule.status))
    )
