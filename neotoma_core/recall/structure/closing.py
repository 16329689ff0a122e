"""When a task was finished or a bill paid, where no field says so: the day on which its status changed."""

from datetime import date

from neotoma_core.model.history import stamp_of
from neotoma_core.model.snapshot import NOTHING
from neotoma_core.model.values.statuses import STATUS_KEYS, is_closed
from neotoma_core.recall.structure import lines
from neotoma_core.store import Past, Reader, Tracked


def participle(verb: str) -> str:
    """Return `finished` for `finish`, and any word that closes nothing as it is."""
    form = "paid" if verb == "pay" else "cancelled" if verb == "cancel" else f"{verb.removesuffix('e')}ed"
    return form if is_closed(form) else verb


def closed_on(reader: Reader, entity: Tracked) -> tuple[str, date] | None:
    """Return a closed entity's status and the day on which it got it, unless it had it from the start."""
    key = next((key for key in STATUS_KEYS if is_closed(entity.snapshot.fields.get(key))), None)
    if not key:
        return None
    turns = (turn for turn in Past(reader.db).story(entity.id, entity.lens) if key in turn.changed)
    last = max(turns, key=lambda turn: stamp_of(turn.entry), default=None)
    if not last or last.before is NOTHING:
        return None
    return str(entity.snapshot.fields[key]), date.fromisoformat(lines.local_day(reader, last.entry.at))
