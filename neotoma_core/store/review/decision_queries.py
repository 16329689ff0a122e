"""The logged verdicts and proposals."""

import orjson

from neotoma_core.model.ids import change_id
from neotoma_core.model.values.text import Json
from neotoma_core.model.values.times import from_micros
from neotoma_core.results import Decision
from neotoma_core.store.agents import held
from neotoma_core.store.query.reader import Reader


def verdicts(reader: Reader, kind: str | None = None) -> dict[str, str]:
    """Return the last standing verdict on each suggestion, or each of one kind, that has one."""
    sql = "select suggestion, verdict from decisions join changes on id = change where not undone"
    of_kind = "(select json_extract(cast(body as text), '$.kind') from payloads where seq = decisions.seq) = ?1"
    return dict(reader.db.execute(f"{sql} and (?1 is null or {of_kind}) order by decisions.seq", (kind,)))


def was_decided(reader: Reader, suggestion: str) -> bool:
    """Tell whether a suggestion has ever had a verdict, even one that was undone."""
    return bool(reader.db.value("select 1 from decisions where suggestion = ?", (suggestion,)))


def decisions(reader: Reader) -> list[Decision]:
    """Return every verdict, newest first."""
    rows = reader.db.execute(
        "select body, actor, recorded_at, change, undone from decisions join payloads using (seq)"
        " join changes on id = change order by decisions.seq desc"
    )
    found, replaced, writes = [], set(), {} if reader.db.screen else held.summaries(reader.db)
    for body, actor, recorded_at, change, undone in rows:
        said = orjson.loads(body)
        subject, _ = said.pop("suggestion"), said.pop("entity", None)
        if said["kind"] == "write":  # Its logged title says nothing of the write, as agents may read that.
            if reader.db.screen:
                continue
            said["title"] = writes.get(subject, said["title"])
        said |= {"actor": actor, "recorded_at": from_micros(recorded_at), "change_id": change_id(change)}
        said |= {"batch": change_id(said["batch"])} if "batch" in said else {}
        standing = not undone and subject not in replaced
        found.append(Decision(suggestion_id=subject, undone=undone, standing=standing, **said))
        if not undone:
            replaced.add(subject)
    return found


def filed(reader: Reader, suggestion: str | None = None) -> list[tuple[int, dict[str, Json]]]:
    """Return what was filed, or filed on one subject, and not yet approved: oldest first, each with its change."""
    rows = reader.db.execute(
        "select change, body from suggestions join payloads using (seq) join changes on id = change"
        " where not undone and (?1 is null or suggestion = ?1) and not exists ("
        "   select 1 from decisions d join changes c on c.id = d.change"
        "   where d.suggestion = suggestions.suggestion and d.seq > suggestions.seq"
        "   and verdict = 'approved' and not c.undone and not exists ("
        "     select 1 from decisions r join schemas using (change) join changes on id = change"
        "     where r.suggestion = d.suggestion and r.seq > d.seq and r.verdict = 'reopened' and not undone))"
        " order by suggestions.seq",
        (suggestion,),
    )
    return [(change, orjson.loads(body)) for change, body in rows]
