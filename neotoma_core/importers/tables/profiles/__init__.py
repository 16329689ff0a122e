"""Profiles: how the tables of address books, banks, task lists and calendars differ from a plain table."""

from neotoma_core.importers.reading import Options
from neotoma_core.importers.tables.entity_types import lenses_for
from neotoma_core.importers.tables.headers import is_telling
from neotoma_core.importers.tables.layout import Layout
from neotoma_core.importers.tables.profiles.contacts import Contacts, has_people
from neotoma_core.importers.tables.profiles.events import Events
from neotoma_core.importers.tables.profiles.plain import Profile
from neotoma_core.importers.tables.profiles.statements import Statement
from neotoma_core.importers.tables.profiles.task_apps import TickTick, Todoist
from neotoma_core.importers.tables.profiles.tasks import Tasks
from neotoma_core.model.schema.lens import Catalog, Lens

_PROFILES = (TickTick, Todoist, Statement, Contacts, Tasks, Events)
_KNOWN_SHARE = 0.4


def recognised_type(layout: Layout, catalog: Catalog) -> str | None:
    """Return the type that a table's headers or cells show, if they leave no doubt."""
    keys = [key for key in layout.keys if len(key) <= 100]
    if "entity_type" in keys:
        return None
    scores = {lens.type: sum(is_telling(key, lens) for key in keys) for lens in lenses_for(Options(), catalog)}
    for profile in _PROFILES:
        if profile.entity_type in scores:
            leads = scores[profile.entity_type] >= max(*scores.values(), _KNOWN_SHARE * layout.width)
            if profile.is_certain(keys) or (leads and profile.is_likely(keys, catalog.lens(profile.entity_type))):
                return profile.entity_type
    likeliest = {name for name, score in scores.items() if score == max(scores.values())}
    if "transaction" in scores and (not layout.has_header or layout.evidence.is_statement("transaction" in likeliest)):
        return "transaction"
    return "contact" if "contact" in likeliest and has_people(layout) else None


def profile_for(layout: Layout, lens: Lens, options: Options) -> Profile:
    """Return the reading of a table whose rows are all of one type."""
    if lens.schema and "entity_type" not in layout.keys:
        for profile in _PROFILES:
            if profile.entity_type == lens.type and profile.applies(layout.keys):
                return profile(layout, lens, options)
    return Profile(layout, lens, options)
