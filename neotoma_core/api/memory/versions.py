"""An entity's versions, as `Memory.versions` gives them."""

from datetime import date

from neotoma_core.model.values.types import elements
from neotoma_core.recall.dated_lines import differing
from neotoma_core.results import EntityVersion, Page
from neotoma_core.store import Reader, Tracked, versions


def listing(reader: Reader, entity: Tracked, day: date) -> Page[EntityVersion]:
    """Return an entity's versions as results."""
    found, items = versions.of(reader, entity, day), []
    for since, until, state, then, _ in found:
        fields, preserved = then.snapshot[:2]
        targets = [one for field in entity.lens.refs for one in elements(fields.get(field.name))]
        now = reader.described(entity.id, entity.lens, entity.state)
        own = {"fields": fields, "preserved": preserved, "names": reader.names(targets)}
        own["reasons"] = {key: entity.lens.reason(then.snapshot.preserved_origins[key].reason) for key in preserved}
        period = {"since": since, "until": until, "state": state, "differing": sorted(differing(found))}
        items.append(EntityVersion.model_validate(now | own | period))
    return Page[EntityVersion](items=items, total=len(items))
