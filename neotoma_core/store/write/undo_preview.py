"""What an undo would do."""

from collections import Counter
from functools import partial

from neotoma_core.model.values.text import Json
from neotoma_core.results import FieldChange, UndoPreview
from neotoma_core.results.entities.provenance import field_changes
from neotoma_core.store.projections.entities import Tracked
from neotoma_core.store.projections.projector import BATCH
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.query.reader import Reader, refs_in
from neotoma_core.store.session import Session
from neotoma_core.store.write.recorder import mention
from neotoma_core.store.write.rehearsal import rehearse
from neotoma_core.store.write.undo import undo

_PREVIEWED = 50


def preview(session: Session, given: object) -> UndoPreview:
    """Rehearse an undo, and compare the entities with how they are."""
    counts, items, targets = Counter[str](), list[Json](), list[str]()
    action = partial(undo, given=given)
    with session.reading() as before, rehearse(before, session.author.actor, "undo", action) as (after, written, _):
        for done, number in enumerate(written, 1):
            if done % BATCH == 0:
                before.entities.forget()
                after.entities.forget()
            new = after.entities.candidate(number)
            old = before.entities.get(new.id) or new
            was_live, is_live = old is not new and old.status == LIVE, new.status == LIVE
            links = _link_changes(before, after, new) if was_live and is_live else []
            changes = [*field_changes(old.snapshot, new.snapshot), *links] if was_live and is_live else []
            if was_live == is_live and not changes:
                continue
            effect = "changes" if changes else "appears" if is_live else "disappears"
            counts[effect] += 1
            if len(items) < _PREVIEWED:
                items.append(mention(old if was_live else new) | {"effect": effect, "changes": changes})
                for side in (old, new) if changes else ():
                    targets += refs_in(side.snapshot.fields, side.lens)
                targets += [target for one in links for target in (*(one.before or ()), *(one.after or ()))]
        shown = (one for one in map(before.entities.get, targets) if one and one.status == LIVE)
        names = after.names(targets) | {one.id: one.name for one in shown}
    totals = {"disappear": counts["disappears"], "appear": counts["appears"], "change": counts["changes"]}
    return UndoPreview.model_validate({"items": items, "names": names, **totals})


def _link_changes(before: Reader, after: Reader, entity: Tracked) -> list[FieldChange]:
    """Return each relation that is no field and whose targets differ, with the ids of those targets."""
    old, new = (_links(reader, entity) for reader in (before, after))
    differing = (relation for relation in sorted(old | new) if old.get(relation) != new.get(relation))
    return [FieldChange(field=relation, before=old.get(relation), after=new.get(relation)) for relation in differing]


def _links(reader: Reader, entity: Tracked) -> dict[str, list[str]]:
    sql = (
        "select relation, id from links join entities on n = target"
        f" where source = ? and is_field = 0 and +status = {LIVE} order by n"
    )
    links: dict[str, list[str]] = {}
    for relation, target in reader.db.execute(sql, (entity.n,)):
        links.setdefault(relation, []).append(target)
    return links
