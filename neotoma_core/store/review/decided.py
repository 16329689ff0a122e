"""The owner's decisions behind a value: merges, settled conflicts, approved facts and changes to its field."""

from contextlib import suppress

import orjson
from pydantic import ValidationError

from neotoma_core.model import ids
from neotoma_core.model.entries.entities import Merge
from neotoma_core.model.history import KEPT_IN_MERGE, Entry
from neotoma_core.model.requests import Edits, FieldEdits
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.evolution import edited
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, slug
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Decided
from neotoma_core.store.file.database import IN_LIST, Database, listed
from neotoma_core.store.log import chain, changes

_ON_SCHEMAS = ("field", "type", "alias", "retype")


def behind(db: Database, entry: Entry) -> Decided | None:
    """Return the decision that an entry is, or that it carries out."""
    # A verdict is logged just before what it brings about.
    last = (
        "select seq from (select seq, change from decisions where seq <= ? order by seq desc limit 1) where change = ?"
    )
    if seq := db.value(last, (entry.seq, entry.change)):
        verdict = _verdict(db, seq, entry.change)
        return None if verdict.kind in _ON_SCHEMAS else verdict
    approval = (
        "select decisions.seq, decisions.change from decisions"
        " where seq = (select json_extract(body, '$.decision') from changes join payloads using (seq) where id = ?)"
    )
    if row := db.execute(approval, (entry.change,)).fetchone():
        return _verdict(db, *row)
    if entry.kind != Merge.NAME and entry.payload.get("match") != KEPT_IN_MERGE:
        return None
    title = changes.summary(db, entry.change)
    return Decided(kind="merge", verdict="approved", title=title, reason="", **_made(db, entry.change))


def kept_corrections(db: Database, entity_ids: set[str], lens: Lens, name: str) -> list[Decided]:
    """Return the standing rejections of writes that disagreed with the owner's correction of a field."""
    rows = db.execute(
        f"select seq, change from decisions d where entity in {IN_LIST} and verdict = 'rejected' and seq ="
        " (select max(decisions.seq) from decisions join changes on id = change"
        "  where suggestion = d.suggestion and not undone)",
        (listed(entity_ids),),
    ).fetchall()
    return [_verdict(db, seq, change) for seq, change in rows if _is_about(chain.payload_at(db, seq), lens, name)]


def on_field(db: Database, lens: Lens, name: str, admitted_in: str) -> list[Decided]:
    """Return the standing approvals that made a field, mapped values onto it or gave it another type."""
    rows = db.execute(
        "select decisions.seq, change, schemas.seq from schemas join changes on id = schemas.change"
        " join decisions using (change) where type = ? and not undone and verdict = 'approved'",
        (lens.type,),
    ).fetchall()
    found = []
    for seq, change, version in rows:
        said = chain.payload_at(db, seq)
        is_on_it = _is_about(said, lens, name) if said["field"] else ids.change_id(change) == admitted_in
        if is_on_it and said["kind"] in _ON_SCHEMAS:
            made = Lens(lens.type, Schema.model_validate(chain.payload_at(db, version)["schema"]))
            if made.schema and said["entity_type"] in (lens.type, *made.schema.aliases):
                found.append(_verdict(db, seq, change, made))
    return found


def on_rule(db: Database, lens: Lens, number: int | None) -> list[Decided]:
    """Return the approval of a filing rule, if a model or an agent suggested it."""
    reading = lens.rules.readings.get(number) if lens.rules and number else None
    if not (reading and (seq := chain.payload_at(db, reading.rule.seq).get("advised"))):
        return []
    change = db.value("select change from decisions where seq = ?", (seq,))
    return [_verdict(db, seq, change)] if change else []


def _is_about(decision: dict[str, Json], lens: Lens, name: str) -> bool:
    return (field := lens.field(decision["field"] or "")) is not None and field.name == name


def _made(db: Database, change: int) -> dict[str, Json]:
    actor, recorded_at = db.execute("select actor, recorded_at from changes where id = ?", (change,)).fetchone()
    return {"actor": actor, "recorded_at": from_micros(recorded_at), "change_id": ids.change_id(change)}


def _verdict(db: Database, seq: int, change: int, made: Lens | None = None) -> Decided:
    said = chain.payload_at(db, seq)
    bodies = db.column(
        "select body from suggestions join payloads using (seq) join changes on id = change"
        " where suggestion = ? and suggestions.seq < ? and not undone order by suggestions.seq desc",
        (said["suggestion"], seq),
    )
    filed = list(map(orjson.loads, bodies))
    taken = [one for one in filed if said["verdict"] == "approved" and (not made or _is_in(one["proposal"], made))]
    author = next(({"model": one.get("model"), one["origin"]: one["by"]} for one in taken or filed), {})
    if said["kind"] == "duplicate":  # What was done, in the same words as a merge that no card suggested.
        following = chain.entries(db, seq + 1, min(seq + 1, changes.span(db, change)[1]))
        said["title"] = next(
            (changes.described(db, one.typed) for one in following if one.kind == Merge.NAME), said["title"]
        )
    if said["kind"] == "conflict" and "entity" not in said:  # Between two agents, so that no correction has a part.
        said["kind"] = "disagreement"
    return Decided(
        kind="merge" if said["kind"] == "duplicate" else said["kind"],
        **{part: said[part] for part in ("verdict", "title", "reason", "field")},
        **_made(db, change),
        model=author.get("model"),
        agent=author.get("agent"),
        advice_taken=bool(taken),
    )


def _is_in(proposal: dict[str, Json], made: Lens) -> bool:
    """Tell whether a schema is as a proposal wanted it."""
    with suppress(ValidationError):  # An erasure may have masked a part of it.
        edits = Edits(**{part: value for part, value in proposal.items() if part in Edits.model_fields})
        name = edits.onto or edits.name
        if proposal.get("field"):
            return _has(made, proposal["field"], edits, name)
        fields = (edits.fields or {}).items()
        return slug(name or made.type) == made.type and all(_has(made, key, one, one.name) for key, one in fields)
    return False


def _has(made: Lens, key: str, edits: FieldEdits, name: str | None) -> bool:
    if (field := made.field(key)) is None or slug(name or field.name) != field.name:
        return False
    wanted, held = edited(field.definition, edits), field.definition.model_dump()
    return all(wanted[part] == held[part] for part in ("type", "list", "merge", "choices", "targets"))
