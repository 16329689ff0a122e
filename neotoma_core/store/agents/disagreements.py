"""The fields on which two agents said different things within a few days."""

from collections.abc import Iterator
from typing import NamedTuple

from neotoma_core.model.history import AGENT_RANK, CLAIMS, OWNER, PROMOTION_RULE
from neotoma_core.model.reducer import Claim
from neotoma_core.model.values.text import fold
from neotoma_core.model.values.times import DAY
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.tables import LIVE

WITHIN = 3 * DAY

_WRITES = "not undone and kind in ('store', 'correct', 'link')"


class Disagreement(NamedTuple):
    """The claim that stands for a field and the one that lost, each with its agent."""

    field: str
    current: Claim
    current_by: str
    other: Claim
    other_by: str


def shared(db: Database) -> list[tuple[int, int]]:
    """Return the live entities that several agents have written to, each with the position of its last entry."""
    agents = f"select actor from changes where actor not in (?, ?) and {_WRITES} group by 1 order by count(*) desc"
    # Each such entity was written to by one other than the busiest, whose writes therefore need no reading.
    if not (others := db.column(agents, (OWNER, PROMOTION_RULE))[1:]):
        return []
    following = "coalesce((select min(seq) from changes next where next.id = own.id + 1), 1 << 62)"
    return db.execute(
        "select entity, max(entries.seq) from entries cross join log using (seq) cross join changes on id = change"
        " where entity in (select entity from changes own cross join entries"
        f"   on entries.seq > own.seq and entries.seq < {following} where actor in {IN_LIST} and {_WRITES})"
        " and actor != ? group by entity having count(distinct actor) > 1"
        f" and (select status from entities where n = entity) = {LIVE}",
        (listed(others), OWNER),
    ).fetchall()


def of_entity(db: Database, past: Past, entity: Tracked) -> Iterator[Disagreement]:
    """Yield, for each single-valued field that an agent's claim holds, the last word of another agent against it."""
    lens, claims = entity.lens, dict[str, dict[str, tuple[Claim, str]]]()
    entries = [one for one in past.entries(entity.id, lens) if one.rank == AGENT_RANK and one.kind in CLAIMS]
    sql = f"select id, actor from changes where id in {IN_LIST} and kind != 'import'"
    actors = dict(db.execute(sql, (listed({one.change for one in entries}),)))
    by_seq = {one.seq: actors[one.change] for one in entries if one.change in actors}
    for entry in sorted(one for one in entries if one.seq in by_seq):
        for name, value in lens.read(entry.fields, entry.refs, entry.zone).values.items():
            actor = by_seq[entry.seq]
            claims.setdefault(name, {})[fold(actor)] = Claim(entry.at, entry.seq, value, entry.rank), actor
    for name, current in sorted(entity.snapshot.origins.items()):
        field = lens.fields[name]
        if field.list or field.merge == "union" or name == "status" or current.seq not in by_seq:
            continue
        against = [
            (claim, actor)
            for folded, (claim, actor) in claims[name].items()
            if folded != fold(by_seq[current.seq])
            and abs(claim.at - current.at) <= WITHIN
            and claim.value is not None
            and field.key(claim.value) != field.key(current.value)
        ]
        if against:
            yield Disagreement(name, current, by_seq[current.seq], *max(against, key=lambda one: one[0][:2]))
