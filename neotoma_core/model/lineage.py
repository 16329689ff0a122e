"""Which entries count, and for which entity, after undos, merges, splits and bindings."""

from collections.abc import Callable, Iterable, Iterator

from neotoma_core.model.history import KEPT_IN_MERGE, VISIBILITY, Entry, Move
from neotoma_core.model.reducer import reduce
from neotoma_core.model.schema.lens import Lens, Reading
from neotoma_core.model.snapshot import Turn, differences, snapshot_of, trace

SOURCE_MESSAGE = "source_message"


def retracted(undos: Iterable[tuple[int, int]]) -> set[int]:
    """Return the changes that are undone, given each undo with its target. An undone undo retracts nothing."""
    gone: set[int] = set()
    for undo, target in sorted(undos, reverse=True):
        if undo not in gone:
            gone.add(target)
    return gone


def standing(written: list[Entry], gone: set[int], is_repeated: Callable[[int], bool]) -> list[Entry]:
    """Return the entries that count: those that are not undone, and of the rest what a newer export still says."""
    undone = {e.seq: e for e in written if e.change in gone and ("source" in e.payload or e.kind == "link")}
    found = [entry for entry in written if entry.change not in gone]
    said = {seq: set(entry.fields) for seq, entry in undone.items() if is_repeated(seq)}
    by_seq = {entry.seq: entry for entry in written} if undone else {}
    for entry in [*found, *map(undone.__getitem__, said)] if undone else ():
        revised = set(entry.fields)
        while earlier := by_seq.get(entry.payload.get("revises", 0)):
            if earlier.seq in undone:
                said.setdefault(earlier.seq, set()).update(earlier.fields.keys() - revised)
            entry, revised = earlier, revised | earlier.fields.keys()
    for seq, keys in said.items():
        fields, refs = undone[seq].fields, undone[seq].refs
        cells = {key: value for key, value in fields.items() if key in keys}
        refs = {key: texts for key, texts in refs.items() if key in keys or key not in fields}
        found.append(undone[seq]._replace(fields=cells, refs=refs))
    return found


def survivors(moves: Iterable[Move]) -> dict[str, str]:
    """Return, for each id that was merged away, the id that it leads to."""
    parents: dict[str, str] = {}

    def root(entity: str) -> str:
        while entity in parents:
            entity = parents[entity]
        return entity

    for move in sorted(moves):
        if not move.observations and root(move.origin) != root(move.target):
            parents[root(move.origin)] = root(move.target)
    return {entity: root(entity) for entity in parents}


def assign(entries: Iterable[Entry], moves: list[Move]) -> dict[str, list[Entry]]:
    """Sort entries by the entity that they belong to once the moves are made, with bindings worked in."""
    leads = survivors(moves)
    homes = {seq: move.target for move in sorted(moves) for seq in move.observations}
    by_seq = {entry.seq: entry for entry in entries}
    for binding in [entry for _, entry in sorted(by_seq.items()) if entry.kind == "binding"]:
        del by_seq[binding.seq]
        if bound := by_seq.get(binding.payload["observation"]):
            refs = {key: {**bound.refs.get(key, {}), **texts} for key, texts in binding.refs.items()}
            by_seq[bound.seq] = bound._replace(refs={**bound.refs, **refs})
    groups: dict[str, list[Entry]] = {}
    for entry in by_seq.values():
        home = homes.get(entry.seq, entry.entity)
        if entry.kind in VISIBILITY and home in leads:
            continue
        groups.setdefault(leads.get(home, home), []).append(
            entry if home == entry.entity else entry._replace(entity=home)
        )
    return groups


def story(entries: list[Entry], events: list[Entry], lens: Lens) -> Iterator[Turn]:
    """Yield what each entry changed in the entity that it was written to, and a turn for each merge and decision.

    Until a merge its two sides are traced apart, so that neither seems to rename the other. What the merge said again
    in order to keep it is part of its own turn.
    """
    if not events:
        yield from trace(entries, lens)
        return
    sides: dict[str, list[Entry]] = {}
    for entry in entries:
        sides.setdefault(entry.entity, []).append(entry)
    since: dict[str, int] = {}

    def told(side: str, until: int) -> Iterator[Turn]:
        turns = trace((entry for entry in sides.get(side, ()) if entry.seq < until), lens)
        start = since.get(side, 0)
        return (turn for turn in turns if turn.entry.seq > start and turn.entry.payload.get("match") != KEPT_IN_MERGE)

    for event in sorted(events, key=lambda event: event.seq):
        side = event.entity
        state = reduce((entry for entry in sides.get(side, ()) if entry.seq < event.seq), lens)
        before = snapshot_of(state, lens)
        if origin := event.payload.get("origin"):
            yield from told(origin, event.seq)
            yield from told(side, event.seq)
            sides[side], since[side] = sides.get(side, []) + sides.pop(origin, []), event.seq
            state = reduce((one for one in sides[side] if one.seq < event.seq or _is_kept_by(one, event)), lens)
        after = snapshot_of(state, lens)
        yield Turn(event, Reading({}, {}), state, before, after, differences(before, after, lens))
    for side in sides:
        yield from told(side, 2**62)


def _is_kept_by(entry: Entry, merge: Entry) -> bool:
    return entry.change == merge.change and entry.payload.get("match") == KEPT_IN_MERGE


def redirected(entry: Entry, survivor: Callable[[str], str]) -> Entry:
    """Return an entry whose refs lead to the survivors of their targets."""
    if not entry.refs:
        return entry
    refs = {key: {text: survivor(target) for text, target in texts.items()} for key, texts in entry.refs.items()}
    return entry._replace(refs=refs)


def links_said(entry: Entry) -> list[tuple[str, str]]:
    """Return the relations and targets, apart from ref fields, that an entry makes or, if it is an unlink, ends."""
    relations = entry.refs.keys() if entry.kind in ("link", "unlink") else entry.refs.keys() & {SOURCE_MESSAGE}
    return [(relation, target) for relation in relations for target in entry.refs[relation].values()]


def links_of(entries: Iterable[Entry]) -> set[tuple[str, str]]:
    """Return the links, apart from ref fields, that stand after an entity's entries."""
    links: set[tuple[str, str]] = set()
    for entry in sorted((entry for entry in entries if entry.refs), key=lambda entry: entry.seq):
        said = set(links_said(entry))
        links = links - said if entry.kind == "unlink" else links | said
    return links
