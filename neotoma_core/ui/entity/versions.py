"""Which of an entity's values are in force, where they hold for a period of their own."""

from neotoma_core import wording
from neotoma_core.results import EntityVersion
from neotoma_core.ui.display import Display
from neotoma_core.ui.markup import Content, tag, text
from neotoma_core.ui.widgets import heading, table

_STATES = {"in_force": "In force", "coming": "Coming", "past": "Ended"}
_COLUMNS = 4


def in_force(found: list[EntityVersion], display: Display) -> Content:
    """Return the version in force, then those to come, then earlier ones. One that simply holds needs no table."""
    if all(one.state == "in_force" for one in found):
        return None
    entity_type, names = found[0].type, found[0].differing[:_COLUMNS]
    fields = display.fields(entity_type)

    def row(one: EntityVersion) -> list[Content]:
        values = (
            display.value(one.fields[name], fields.get(name), one.names)
            if name in one.fields
            else display.value(one.preserved.get(name), None, {})
            for name in names
        )
        state = tag("strong" if one.state == "in_force" else "span.muted", _STATES[one.state])
        return [state, *values, *(wording.day(day) if day else "" for day in (one.since, one.until))]

    ordered = sorted(found, key=lambda one: list(_STATES).index(one.state))
    head: list[Content] = ["", *(text(display.label(entity_type, name)) for name in names), "From", "Until"]
    return heading("When it holds", "The values below are the last that were given"), table(head, map(row, ordered))
