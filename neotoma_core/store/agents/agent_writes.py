"""What agents wrote since the owner last looked, as before and after."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import orjson

from neotoma_core.model import ids, lineage
from neotoma_core.model.entries.agents import HOLD
from neotoma_core.model.history import OWNER, PROMOTION_RULE
from neotoma_core.model.reducer import reduce
from neotoma_core.model.snapshot import NOTHING, Snapshot, name_of, snapshot_of
from neotoma_core.model.values.text import clip, fold
from neotoma_core.model.values.times import from_micros
from neotoma_core.model.values.types import elements
from neotoma_core.results import Agent, AgentWrite, Effect, FieldChange, Page, QuotedMessage
from neotoma_core.results.entities.provenance import field_changes
from neotoma_core.store.agents import access, held
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import changes
from neotoma_core.store.log.past import Past, entries_at
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query import names
from neotoma_core.store.query.reader import Reader, Window

QUOTED = 600
"""The most characters of a message that are quoted."""
_SHOWN, _READ = 10, 200
_OF_AGENTS = f"actor not in ('{OWNER}', '{PROMOTION_RULE}')"


def _looked_at(db: Database) -> dict[str, list[int]]:
    """Return, by agent, the change up to which the owner has kept all, followed by the later ones that they kept."""
    found: dict[str, list[int]] = orjson.loads(db.value("select value from settings where name = 'kept'") or "{}")
    return found


def _spellings(db: Database) -> dict[str, tuple[list[str], int]]:
    """Return, by folded name, the spellings under which each agent wrote, the latest last, and when it last did."""
    found: dict[str, tuple[list[str], int]] = {}
    for name, last in db.execute(
        f"select actor, max(recorded_at) from changes where {_OF_AGENTS} group by 1 order by 2"
    ):
        found[fold(name)] = [*found.get(fold(name), ([], 0))[0], name], last
    return found


def _unseen(db: Database, name: str, spellings: list[str]) -> list[int]:
    """Return an agent's standing changes that the owner has neither kept nor approved, newest first."""
    until, *kept = _looked_at(db).get(fold(name), [0])
    return db.numbers(
        f"select id from changes join payloads using (seq) where id > ? and actor in {IN_LIST} and id not in {IN_LIST}"
        f""" and not undone and kind not in ('{HOLD}', 'suggest', 'undo') and not instr(body, '"decision":')"""
        " order by id desc",
        (until, listed(spellings), listed(kept)),
    )


def known_names(db: Database) -> list[str]:
    """Return the agents that have written or that the owner has named."""
    return sorted({*_spellings(db), *access.saved(db)} - {access.NEW_AGENTS})


def agents(db: Database) -> list[Agent]:
    """Return the known agents, those that wrote last first."""
    spelt, waiting = _spellings(db), Counter(fold(one.author.actor) for one in held.waiting(db))
    found = []
    for name in sorted(
        {*spelt, *access.saved(db)} - {access.NEW_AGENTS}, key=lambda one: (-spelt.get(one, ([], 0))[1], one)
    ):
        spellings, last = spelt.get(name, ([name], 0))
        found.append(
            Agent(
                **access.of(db, spellings[-1]).model_dump(),
                name=spellings[-1],
                last_at=from_micros(last) if last else None,
                held=waiting[name],
                unseen=len(_unseen(db, name, spellings)) if last else 0,
            )
        )
    return found


def unseen(db: Database, name: str) -> list[int]:
    """Return the changes of an agent that the owner has not looked at, newest first."""
    return _unseen(db, name, _spellings(db).get(fold(name), ([], 0))[0])


def keep(db: Database, name: str, numbers: Iterable[int]) -> None:
    """Note that the owner has looked at some of an agent's changes."""
    every, left = _looked_at(db), set(unseen(db, name)).difference(numbers := set(numbers))
    until, *kept = every.get(fold(name), [0])
    until = min(left) - 1 if left else max([until, *kept, *numbers])
    every[fold(name)] = [until, *sorted(one for one in {*kept, *numbers} if one > until)]
    db.execute("insert or replace into settings values ('kept', ?)", (orjson.dumps(every).decode(),))


def listing(reader: Reader, name: str, window: Window) -> Page[AgentWrite]:
    """Return what an agent wrote since the owner last looked, newest first."""
    numbers = unseen(reader.db, name)
    items = [described(reader, number) for number in numbers[window.slice]]
    return Page[AgentWrite](items=items, total=len(numbers), offset=window.offset)


def described(reader: Reader, number: int) -> AgentWrite:
    """Return one change as before and after."""
    db, span = reader.db, changes.span(reader.db, number)
    actor, recorded_at = db.execute("select actor, recorded_at from changes where id = ?", (number,)).fetchone()
    said = entries_at(db, "(select seq from entries where seq between ? and ? order by seq limit ?)", (*span, _READ))
    sources = {target for entry in said for target in entry.refs.get(lineage.SOURCE_MESSAGE, {}).values()}
    before, after = Past(db, number - 1), Past(db, number)
    subjects = dict.fromkeys(after.survivor(entry.entity) for entry in said if entry.entity not in sources)
    effects = [_effect(reader.entities.known(one), before, after) for one in islice(subjects, _SHOWN)]
    values = (one for effect in effects for change in effect.changes for one in (change.before, change.after))
    targets = [one for value in values for one in elements(value) if type(one) is str and ids.is_entity_id(one)]
    total = db.value("select count(distinct entity) from entries where seq between ? and ?", span)
    return AgentWrite(
        change_id=ids.change_id(number),
        actor=actor,
        recorded_at=from_micros(recorded_at),
        summary=changes.summary(db, number),
        effects=effects,
        touched=total - len(sources & {entry.entity for entry in said}),
        messages=quoted(reader, sources)[:_SHOWN],
        names=reader.names(targets),
    )


def _effect(entity: Tracked, before: Past, after: Past) -> Effect:
    (old, old_links, was_live), (new, new_links, is_live) = _as_of(entity, before), _as_of(entity, after)
    links = [
        FieldChange(field=relation, before=old_links.get(relation), after=new_links.get(relation))
        for relation in sorted(old_links | new_links)
        if old_links.get(relation) != new_links.get(relation)
    ]
    return Effect(
        id=entity.id,
        type=entity.lens.type,
        name=name_of(new if new is not NOTHING else old, entity.lens),
        effect="changes" if was_live == is_live else "appears" if is_live else "disappears",
        changes=[*field_changes(old, new), *links],
    )


def _as_of(entity: Tracked, past: Past) -> tuple[Snapshot, dict[str, list[str]], bool]:
    """Return an entity's observed values and its links after some change, and whether it was live then."""
    entries = past.entries(entity.id, entity.lens)
    state, links = reduce(entries, entity.lens), dict[str, list[str]]()
    for relation, target in sorted(lineage.links_of(entries)):
        if relation != lineage.SOURCE_MESSAGE:
            links.setdefault(relation, []).append(target)
    return snapshot_of(state, entity.lens).observed, links, bool(state.claims) and not state.deleted


def quoted(reader: Reader, given: Iterable[str]) -> list[QuotedMessage]:
    """Return the stored messages or notes that some ids or keys stand for."""
    found = (
        names.by_id_or_name(reader.db, reader.entities, text, [] if ids.is_entity_id(text) else ["message"])
        for text in sorted(given)
    )
    return [
        QuotedMessage(
            id=one.id,
            speaker=str(one.snapshot.fields.get("speaker", "")),
            text=clip(str(one.snapshot.fields.get("text", one.name)), QUOTED),
        )
        for one, *_ in filter(None, found)
    ]
