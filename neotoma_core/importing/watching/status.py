"""Describes a watch from what its last refresh saved."""

from collections import Counter

from neotoma_core import clock
from neotoma_core.importing.watching.scanning import path_of
from neotoma_core.model.values.times import DAY, from_micros
from neotoma_core.results import Imported, Watch, WatchedFile
from neotoma_core.store import Database, Known, Watched, undone, watches

STALE_DAYS = 45
"""Long enough for a monthly statement to come late."""
_LISTED = 50


def described(db: Database, watch: Watched) -> Watch:
    """Return a watch with its last result. Call this within a transaction."""
    known, gone = watches.files(db, watch.id), {one.seq: one for one in undone.files(db)}
    counts, left_out, times = Counter[str](), list[WatchedFile](), list[int]()
    for one in known.values():
        state = _state(db, one, gone.get(one.source))
        times += [one.stamp[1] // 1000] if one.source and one.state != "erased" and not one.vanished_at else []
        counts[state] += 1
        if state not in ("imported", "") and counts[state] <= _LISTED:
            source = None if "name" in one.said else undone.at(db, one.source)
            about = {"path": path_of(watch, source.name if source else one.said["name"]), "state": state}
            problem = one.said.get("problem") if state != "vanished" else None
            left_out.append(WatchedFile.model_validate(about | {"problem": problem}))
    now, files = clock.now(), counts.pop("imported", 0)
    changed_at = min(max(times), now) if times else None
    return Watch(
        path=watch.path,
        options=watch.options,
        added_at=from_micros(watch.added_at),
        files=files,
        changed_at=None if changed_at is None else from_micros(changed_at),
        is_reachable=watch.is_reachable,
        is_stale=not watch.is_reachable or now - (changed_at or watch.added_at) > STALE_DAYS * DAY,
        last=Imported.model_validate(watch.last) if watch.last else None,
        counts={state: count for state, count in sorted(counts.items()) if state},
        left_out=sorted(left_out, key=lambda one: one.path),
    )


def _state(db: Database, one: Known, gone: undone.LoggedFile | None) -> str:
    """Return what there is to tell of a file now, since the owner may have imported or undone it by hand."""
    if one.vanished_at:
        return "vanished" if one.source and not gone and one.state != "erased" else ""
    if one.state == "imported" and not gone:
        return "imported" if one.source else ""
    if one.state not in ("imported", "waiting", "failed", "excluded"):
        return ""
    if any(not source.is_undone for source in undone.with_hash(db, one.hash)):
        return "imported"
    return "undone" if one.state == "imported" else one.state
