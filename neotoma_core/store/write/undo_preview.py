"""What an undo would do."""

from collections import Counter

from neotoma_core.model.snapshot import snapshot_of
from neotoma_core.model.values.text import Json
from neotoma_core.results import UndoPreview
from neotoma_core.results.provenance import field_changes
from neotoma_core.store.file.database import IN_LIST, listed
from neotoma_core.store.log import catalog
from neotoma_core.store.projections import states
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.query.reader import Reader, refs_in
from neotoma_core.store.session import Session
from neotoma_core.store.write.undo import undo

_PREVIEWED = 50


def preview(session: Session, given: object) -> UndoPreview:
    """Make an undo, compare the entities with how they were, and roll it back."""
    db = session.db
    with db.transaction(write=True, commit=False):
        old_schemas = catalog.current(db)
        # Rolled back with the rest, the trigger keeps each entity's row from before its first update.
        db.execute("create temp table was (n integer primary key, type, status, name, state)")
        db.execute(
            "create temp trigger keep_was before update on entities"
            " begin insert or ignore into was values (old.n, old.type, old.status, old.name, old.state); end"
        )
        session.write("undo", lambda writer: undo(writer, given))
        reader, counts, items, targets = Reader(db, session.author.zone), Counter[str](), list[Json](), list[str]()
        rows = db.execute(
            "select e.id, w.type, w.status, w.name, w.state, e.type, e.status, e.name, e.state"
            f" from was w join entities e using (n) where {LIVE} in (w.status, e.status) order by n"
        )
        for entity_id, old_type, old_status, old_name, old, new_type, new_status, new_name, new in rows:
            effect = "appears" if old_status != LIVE else "disappears" if new_status != LIVE else "changes"
            changed = []
            if effect == "changes":
                old_lens, new_lens = old_schemas.lens(old_type), reader.catalog.lens(new_type)
                before, after = snapshot_of(states.decode(old), old_lens), snapshot_of(states.decode(new), new_lens)
                if not (changed := field_changes(before, after)):
                    continue
            counts[effect] += 1
            if len(items) < _PREVIEWED:
                if changed:
                    targets += refs_in(before.fields, old_lens) + refs_in(after.fields, new_lens)
                name, entity_type = (new_name, new_type) if effect == "appears" else (old_name, old_type)
                items.append({"id": entity_id, "type": entity_type, "name": name, "effect": effect, "changes": changed})
        old_names = f"select id, w.name from was w join entities using (n) where id in {IN_LIST} and w.status = {LIVE}"
        names = reader.names(targets) | dict(db.execute(old_names, (listed(targets),)))
    totals = {"disappear": counts["disappears"], "appear": counts["appears"], "change": counts["changes"]}
    return UndoPreview.model_validate({"items": items, "names": names, **totals})
