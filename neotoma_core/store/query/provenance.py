"""One entity in depth: as it was, why a field has its value, and what its values have been."""

from collections.abc import Iterable

from neotoma_core.errors import NeotomaError, NotFound
from neotoma_core.model import ids
from neotoma_core.model.explain import explain_policy, judge
from neotoma_core.model.history import CLAIMS, KEPT_IN_MERGE, VISIBILITY, Entry, stamp_of
from neotoma_core.model.lineage import SOURCE_MESSAGE
from neotoma_core.model.records import checked_text
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.snapshot import Turn, snapshot_of, trace
from neotoma_core.model.uploads import shown_path
from neotoma_core.model.values.text import Json, canonical, label, quoted, same
from neotoma_core.model.values.times import from_micros
from neotoma_core.model.values.types import elements
from neotoma_core.results import (
    Admission,
    Attribution,
    Decided,
    Element,
    Entity,
    Evidence,
    History,
    Observation,
    Page,
    Provenance,
    Source,
    Step,
)
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.filing import provenance as filed
from neotoma_core.store.log import catalog, chain, changes
from neotoma_core.store.log.past import Past
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.query import names
from neotoma_core.store.query.reader import Reader, Window, refs_in
from neotoma_core.store.review import decided

_DECIDED = {"merge": "merged", "conflict": "settled"}


def source_of(db: Database, payload: dict[str, Json], actor: str) -> Source:
    """Return the source of an entry."""
    if suggestion := payload.get("suggestion"):
        return Source(kind="suggestion", id=suggestion["id"], name=f"suggested by {suggestion['by']}")
    if "source" not in payload:
        return Source(kind="write", name=f"written by {actor}", actor=actor)
    place, line, last_line, *_ = payload["place"]
    name = shown_path(chain.payload_at(db, seq := payload["source"])["name"])
    return Source(kind="file", id=f"src_{seq}", name=name, place=place, line=line or None, last_line=last_line or None)


def _is_kept(entry: Entry) -> bool:
    return entry.payload.get("match") == KEPT_IN_MERGE


def attribution(db: Database, entry: Entry) -> dict[str, Json]:
    """Return who said an entry, when and where, as the data of an `Attribution`."""
    actor, recorded_at = db.execute("select actor, recorded_at from changes where id = ?", (entry.change,)).fetchone()
    decision, source = decided.behind(db, entry), source_of(db, dict(entry.payload), actor)
    if decision and decision.kind in _DECIDED:
        source.name = f"{_DECIDED[decision.kind]} by {actor}"
    return {
        "id": ids.observation_id(entry.seq),
        "kind": "merge" if _is_kept(entry) else entry.kind,
        "observed_at": from_micros(entry.at),
        "recorded_at": from_micros(recorded_at),
        "actor": actor,
        "change_id": ids.change_id(entry.change),
        "source": source,
        "decision": decision,
        "quote": entry.payload.get("suggestion", {}).get("quote"),
        "source_message": next(iter(entry.refs.get(SOURCE_MESSAGE, {}).values()), None),
    }


def get(reader: Reader, given: object, at: int | None, known_at: int | None, include_deleted: bool) -> Entity:
    """Return an entity as it is, as it was at a time, or as the store knew it at a time."""
    if at is None and known_at is None:
        entity = reader.resolve(given) if include_deleted else reader.live(given)
        return Entity(**reader.described(entity.id, entity.lens, entity.state))
    # An id that was merged away or undone since still stands for what it was then.
    entity = (type(given) is str and ids.is_entity_id(given) and reader.entities.get(given)) or reader.resolve(given)
    past = Past(reader.db) if known_at is None else Past(reader.db, changes.last_before(reader.db, known_at))
    entity_id, lens = past.survivor(entity.id), entity.lens
    entries = past.entries(entity_id, lens)
    state = reduce((e for e in entries if at is None or e.at <= at or e.kind in VISIBILITY), lens)
    if not state.claims:
        first = min((entry.at for entry in entries if entry.kind in CLAIMS), default=None)
        since = f" It was first observed at {from_micros(first):%Y-%m-%d %H:%M} UTC." if first is not None else ""
        cause = f"Nothing was known of {quoted(str(given))} at that time.{since} Ask for a later time."
        raise NotFound(cause, code="not_yet_known", entity_id=entity_id)
    if state.deleted and not include_deleted:
        if known_at is None:
            names.live(reader.resolve(entity_id))
        raise NeotomaError(f"{quoted(str(given))} was deleted at that time. Ask for another time.", code="deleted_then")
    return Entity(**reader.described(entity_id, lens, state))


def _entries(reader: Reader, entity: Tracked) -> list[Entry]:
    return Past(reader.db).entries(entity.id, entity.lens)


def observations(reader: Reader, entity: Tracked, window: Window) -> Page[Observation]:
    """Return what was said about an entity, oldest first."""
    said = sorted(entry for entry in _entries(reader, entity) if entry.kind in CLAIMS)
    items = [
        Observation(
            **attribution(reader.db, e), entity_id=entity.id, fields=dict(e.fields), match=e.payload.get("match")
        )
        for e in said[window.slice]
    ]
    return Page[Observation](items=items, total=len(said), offset=window.offset)


def _name_of_field(entity: Tracked, field: str) -> str:
    """Return the name under which an entity holds, or held, a field or a preserved value."""
    cells = entity.state.cells
    if checked_text(field, "A field's name") in cells:
        return field
    if lens_field := entity.lens.field(field):
        return lens_field.name
    return (
        next((name for name in sorted(cells) if label(name) == label(field)), None) or entity.lens.require(field).name
    )


def _mentions(reading: Reading, name: str) -> bool:
    return name in reading.values or name in reading.preserved


def why(reader: Reader, entity: Tracked, field: str, window: Window) -> Provenance:
    """Explain a field's value by the observations that spoke of it."""
    lens, snapshot, name = entity.lens, entity.snapshot, _name_of_field(entity, field)
    turns = [turn for turn in trace(_entries(reader, entity), lens) if _mentions(turn.reading, name)]
    said = [turn for turn in turns if turn.entry.kind in CLAIMS]
    origin = snapshot.origins.get(name) or snapshot.preserved_origins.get(name)
    said.sort(key=lambda turn: (bool(origin and turn.entry.seq == origin.seq), stamp_of(turn.entry)), reverse=True)

    kept = {turn.entry.seq for turn in said if _is_kept(turn.entry)}

    def evidence(turn: Turn) -> Evidence:
        outcome, explanation = judge(turn, name, entity.state, snapshot, lens, kept)
        keys = _keys_for(turn.entry, name, lens)
        given = [turn.entry.fields[key] for key in keys]
        typed = [cell for key in keys if (cell := turn.entry.payload.get("typed", {}).get(key)) is not None]
        return Evidence(
            **attribution(reader.db, turn.entry),
            value=turn.reading.values[name] if name in turn.reading.values else turn.reading.preserved[name][0],
            given=given[0] if len(given) == 1 else given,
            typed="\n".join(typed) or None,
            outcome=outcome,
            explanation=explanation,
        )

    lens_field = lens.fields.get(name)
    by_element = (
        _contributors(said, name, lens, elements(snapshot.observed.fields.get(name)))
        if lens_field and lens_field.list
        else []
    )
    shown = [evidence(turn) for turn in said[window.slice]]
    made_by = decided.behind(reader.db, said[0].entry) if said and origin and said[0].entry.seq == origin.seq else None
    policy, explanation = explain_policy(name, entity.state, snapshot, lens, made_by.kind if made_by else None)
    admitted = _admission(reader.db, lens, name) if lens_field else None
    targets = [target for turn in said[window.slice] for target in refs_in({name: turn.reading.values.get(name)}, lens)]
    rule, matched = filed.behind(reader, entity, name)
    targets += refs_in(matched, lens)
    return Provenance(
        rule=rule,
        matched=matched,
        entity_id=entity.id,
        field=name,
        value=snapshot.fields.get(name, snapshot.preserved.get(name)),
        policy=policy,
        explanation=explanation,
        observations=shown,
        total=len(said),
        elements=[Element(value=value, observation=evidence(turn)) for value, turn in by_element],
        admitted=admitted,
        decisions=_decisions(reader.db, entity, name, [turn.entry for turn in said], admitted),
        names=reader.names([*targets, *refs_in({name: snapshot.fields.get(name)}, lens)]),
    )


def _decisions(
    db: Database, entity: Tracked, name: str, said: list[Entry], admitted: Admission | None
) -> list[Decided]:
    """Return the merges that brought a word on a field, and the verdicts on its values and on the field itself."""
    speakers, merges = {entry.entity for entry in said}, []
    for event in sorted(Past(db).events(entity.id), key=lambda event: event.seq):
        if event.payload.get("origin") in speakers:
            speakers.add(event.entity)
            merges.append(event)
    approvals = set(db.column("select change from decisions where verdict = 'approved'"))
    written = {one.change for one in said}
    approvals.update(
        db.column(
            f"select id from changes join payloads using (seq) where id in {IN_LIST}"
            " and json_extract(body, '$.decision')",
            (listed(written),),
        )
    )
    decisive = [one for one in said if (one.change in approvals or _is_kept(one)) and "kept" not in one.payload]
    found = [one for entry in (*merges, *decisive) if (one := decided.behind(db, entry))]
    found += decided.kept_corrections(db, speakers | {entity.id}, entity.lens, name)
    found += decided.on_rule(db, entity.lens, entity.snapshot.filed.get(name))
    found += decided.on_field(db, entity.lens, name, admitted.change_id) if admitted else []
    return sorted({(one.change_id, one.title): one for one in found}.values(), key=lambda one: one.recorded_at)


def _keys_for(entry: Entry, name: str, lens: Lens) -> list[str]:
    if name not in lens.fields:
        return [name]
    return [key for key, field in lens.plan(tuple(entry.fields)) if field and field.name == name]


def _contributors(said: list[Turn], name: str, lens: Lens, held: list[Json]) -> list[tuple[Json, Turn]]:
    """Pair each element with the observation that last brought it into a union, or with the winner of a plain list."""
    key = lens.fields[name].key
    if lens.fields[name].merge != "union" or (said and said[0].entry.payload.get("pin")):
        return [(value, said[0]) for value in held]
    contributors: dict[object, Turn] = {}
    for turn in sorted(said, key=lambda turn: stamp_of(turn.entry)):
        had = set(map(key, elements(turn.before.fields.get(name))))
        for element in map(key, elements(turn.reading.values.get(name))):
            if element not in had or element not in contributors:
                contributors[element] = turn
    return [(value, contributors[key(value)]) for value in held]


def _admission(db: Database, lens: Lens, name: str) -> Admission | None:
    standing = [edit for edit in catalog.edits(db, lens.type) if not edit.undone]
    adding = [one for one in standing if name in one.after.fields and not (one.before and name in one.before.fields)]
    version = catalog.versions(db, lens.type, shared=True)[(adding[-1] if adding else standing[0]).version - 1]
    return Admission(**version.model_dump(include=set(Admission.model_fields)))


def history(reader: Reader, entity: Tracked, field: str | None, window: Window) -> History:
    """Return each field's values over time. A value that is said again is one step."""
    only = None if field is None else _name_of_field(entity, field)
    steps: list[tuple[dict[str, Json], Entry, int | None]] = []
    running: dict[tuple[str, bool], dict[str, Json]] = {}
    for turn in filed.turns(trace(_under_own_name(reader, entity), entity.lens), entity.lens):
        for name in sorted({*turn.changed, *turn.reading.values, *turn.reading.preserved}):
            if only not in (None, name):
                continue
            for preserved in (False, True):
                old, new = ((one.preserved if preserved else one.fields).get(name) for one in (turn.before, turn.after))
                step = running.get((name, preserved))
                is_refiled = not preserved and turn.before.filed.get(name) != turn.after.filed.get(name)
                if name in turn.changed and (is_refiled or not same(old, new)):
                    if step:
                        running.pop((name, preserved))["until"] = from_micros(turn.entry.at)
                    if new is not None or not preserved:
                        step = {"field": name, "value": new, "preserved": preserved, "until": None, "repeats": 0}
                        running[name, preserved] = step
                        steps.append((step, turn.entry, None if preserved else turn.after.filed.get(name)))
                elif step and turn.entry.kind in CLAIMS and _says_again(turn.reading, name, step):
                    step["repeats"] += 1
    items = [
        Step(
            **step,
            since=from_micros(entry.at),
            observation=filed.attribution(reader, entity.lens, rule, entry.at)
            if rule
            else Attribution(**attribution(reader.db, entry)),
        )
        for step, entry, rule in steps[window.slice]
    ]
    targets = (t for step in items if not step.preserved for t in refs_in({step.field: step.value}, entity.lens))
    return History(items=items, total=len(steps), offset=window.offset, names=reader.names(targets))


def _under_own_name(reader: Reader, entity: Tracked) -> list[Entry]:
    """Return an entity's entries without the names of those merged into it, which were never its own."""
    entries, lens = _entries(reader, entity), entity.lens

    def names_it(key: str) -> bool:
        return (field := lens.field(key)) is not None and field.name == lens.name_field

    foreign = {entry.seq for entry in entries if entry.entity != entity.id or _is_kept(entry)}
    if not foreign:
        return entries
    own = [
        entry._replace(fields={key: value for key, value in entry.fields.items() if not names_it(key)})
        if entry.seq in foreign
        else entry
        for entry in entries
    ]
    held = snapshot_of(reduce(own, lens), lens).fields.get(lens.name_field or "")
    return own if same(held, entity.snapshot.fields.get(lens.name_field or "")) else entries


def _says_again(reading: Reading, name: str, step: dict[str, Json]) -> bool:
    if name not in (reading.preserved if step["preserved"] else reading.values):
        return False
    said = reading.preserved[name][0] if step["preserved"] else reading.values[name]
    return _as_set(elements(said)) <= _as_set(elements(step["value"]))


def _as_set(values: Iterable[Json]) -> set[str]:
    return set(map(canonical, values))
