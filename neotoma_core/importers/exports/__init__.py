"""What address books, banks, task lists and calendars do in their tables, beyond one value a cell."""

from neotoma_core.importers.entity_types import lenses_for
from neotoma_core.importers.exports.contacts import Contacts
from neotoma_core.importers.exports.events import Events
from neotoma_core.importers.exports.plain import Export
from neotoma_core.importers.exports.statements import Statement
from neotoma_core.importers.exports.task_apps import TickTick, Todoist
from neotoma_core.importers.exports.tasks import Tasks
from neotoma_core.importers.headers import is_telling
from neotoma_core.importers.layout import Layout
from neotoma_core.importers.reading import Options
from neotoma_core.model.schema.lens import Catalog, Lens

_EXPORTS = (TickTick, Todoist, Statement, Contacts, Tasks, Events)
_KNOWN_SHARE = 0.4


def recognised_type(layout: Layout, catalog: Catalog) -> str | None:
    """Return the type that a table's columns show, if they leave no doubt."""
    keys = [key for key in layout.keys if len(key) <= 100]
    if "entity_type" in keys:
        return None
    scores = {lens.type: sum(is_telling(key, lens) for key in keys) for lens in lenses_for(Options(), catalog)}
    for export in _EXPORTS:
        if export.entity_type in scores:
            leads = scores[export.entity_type] >= max(*scores.values(), _KNOWN_SHARE * layout.width)
            if export.is_certain(keys) or (leads and export.is_likely(keys, catalog.lens(export.entity_type))):
                return export.entity_type
    return None


def export_for(layout: Layout, lens: Lens, options: Options) -> Export:
    """Return the reading of a table whose rows are all of one type."""
    if lens.schema and "entity_type" not in layout.keys:
        for export in _EXPORTS:
            if export.entity_type == lens.type and export.applies(layout.keys):
                return export(layout, lens, options)
    return Export(layout, lens, options)
