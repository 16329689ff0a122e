"""What filing rules are proposed from: the text of transactions, the speakers of messages, and who is known."""

from collections.abc import Iterable, Iterator

from neotoma_core.model.snapshot import Snapshot, observed_in
from neotoma_core.model.values.text import Json
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.projections import states
from neotoma_core.store.projections.tables import LIVE, Role
from neotoma_core.store.query.reader import Reader

StateRows = tuple[tuple[int, str, str], ...]


def state_rows(reader: Reader, entity_type: str) -> StateRows:
    """Return the number, id and encoded state of a type's live entities. No filing rule changes these."""
    sql = f"select n, id, state from entities where status = {LIVE} and type = ? order by n"
    return tuple(reader.db.execute(sql, (entity_type,)))


def observed(reader: Reader, entity_type: str, rows: StateRows) -> Iterator[tuple[int, str, Snapshot]]:
    """Yield the number, id and observed values of each of some rows."""
    lens = reader.catalog.lens(entity_type)
    return ((number, entity_id, observed_in(states.decode(state), lens)) for number, entity_id, state in rows)


def targets(reader: Reader, entity_type: str, field: str) -> dict[int, str | None]:
    """Return where a ref field leads, for each entity that has it. A target that was deleted is None."""
    rows = reader.db.execute(
        f"select entity, iif(b.status = {LIVE}, b.id, null) from vals cross join entities a on a.id = value"
        " cross join entities b on b.id = coalesce(a.survivor, a.id) where slot = ?",
        (reader.slots.find(entity_type, Role.FIELD, field),),
    )
    return dict(rows)


def leading_to(reader: Reader, entity_type: str, field: str, target: int) -> list[int]:
    """Return the entities of a type whose ref field leads to an entity."""
    sql = "select source from links cross join entities on n = source where target = ? and relation = ? and +type = ?"
    return sorted(reader.db.column(f"{sql} and is_field = 1", (target, field, entity_type)))


def chat_messages(reader: Reader) -> Iterable[tuple[str, str, int, str | None, bool]]:
    """Return the conversation, speaker, number and sender of each message, and whether it has recipients.

    One whose sender is given, though as unresolved text, is left out.
    """

    def slots(field: str, *roles: Role) -> str:
        return ", ".join(str(reader.slots.find("message", role, field)) for role in roles)

    held = "exists (select 1 from vals where entity = m.entity and slot in ({}))".format
    rows: Iterable[tuple[str, str, int, str | None, bool]] = reader.db.execute(
        "select coalesce(c.survivor, c.id, ''), speaker, entity, (select coalesce(survivor, id) from vals"
        f"  cross join entities on id = value where entity = m.entity and slot = {slots('sent_by', Role.FIELD)}),"
        f" {held(slots('recipients', Role.FIELD, Role.PRESERVED))}"
        " from messages m left join entities c on c.n = conversation"
        f" where speaker != '' and not {held(slots('sent_by', Role.PRESERVED, Role.ANSWERED))}"
    )
    return rows


def made_by_filing(reader: Reader, numbers: Iterable[int]) -> set[int]:
    """Return those of some entities that the approval of a filing card started."""
    # A cross join keeps SQLite from starting with the payloads, and reading them all.
    sql = (
        f"select seq from log where seq in {IN_LIST} and exists (select 1 from decisions cross join payloads"
        " using (seq) where decisions.change = log.change and json_extract(cast(body as text), '$.kind') = 'filing')"
    )
    return set(reader.db.column(sql, (listed(numbers),)))


def without(reader: Reader, entity_type: str, field: str) -> dict[int, str]:
    """Return the names of a type's live entities that have no value under a field's name, by their numbers."""
    slots = listed(reader.slots.find(entity_type, role, field) for role in (Role.FIELD, Role.PRESERVED))
    sql = (
        f"select n, name from entities where status = {LIVE} and type = ?"
        f" and not exists (select 1 from vals where entity = n and slot in {IN_LIST}) order by n"
    )
    return dict(reader.db.execute(sql, (entity_type, slots)))


def any_has_only(reader: Reader, entity_type: str, field: str, besides: str) -> bool:
    """Tell whether an entity has a value under a field's name, and none under any other but `besides`."""
    slots = f"select id from slots where type = ?1 and role in ({Role.FIELD}, {Role.PRESERVED}) and name"
    sql = (
        f"select 1 from vals own where slot in ({slots} = ?2) and not exists (select 1 from vals"
        f" where entity = own.entity and +slot in ({slots} not in (?2, ?3))) limit 1"
    )
    return bool(reader.db.value(sql, (entity_type, field, besides)))


def values_of(reader: Reader, entity_type: str, field: str, most: int) -> list[Json]:
    """Return the commonest values under a field's name, as they were written."""
    slots = listed(reader.slots.find(entity_type, role, field) for role in (Role.FIELD, Role.PRESERVED))
    sql = f"select min(entity) from vals where slot in {IN_LIST} group by value order by count(*) desc limit ?"
    held = (reader.entities.candidate(number).snapshot for number in reader.db.column(sql, (slots, most)))
    return [(one.preserved | one.fields).get(field) for one in held]
