"""Home's list of what each source covers, and up to when."""

from neotoma_core import wording
from neotoma_core.model.values.text import counted
from neotoma_core.results import Coverage, Page
from neotoma_core.ui import address
from neotoma_core.ui.display import file_link
from neotoma_core.ui.markup import Content, joined, tag
from neotoma_core.ui.widgets import heading, lines, pager

SHOWN, PAGE = 10, "source_page"
_KINDS = {
    "statement": "Payments",
    "chat": "Messages",
    "mail": "Mail",
    "calendar": "Events",
    "address_book": "Address book",
    "notes": "Notes",
    "records": "Records",
}


def covered(sources: Page[Coverage]) -> Content:
    """Return a line for each source, or nothing if none was imported."""
    if not sources.total:
        return None
    files = tag("a", "Files", href=address.to("sources", view="files"))
    listed = lines((file_link(one.source_id, one.name), _span(one)) for one in sources.items)
    return heading("What the sources cover", files), listed, pager(sources, SHOWN, PAGE)


def _span(one: Coverage) -> Content:
    if not (one.first and one.last):
        days = f"as of {wording.day(one.as_of)}"
    elif one.first == one.last:
        days = f"of {wording.day(one.last)}"
    else:
        days = f"{wording.day(one.first)} to {wording.day(one.last)}"
    # A calendar reaches into the future, so its events do not tell how fresh it is.
    fresh = f"as of {wording.day(one.as_of)}" if one.kind == "calendar" and one.last else None
    imports = counted(one.imports, "import") if one.imports > 1 else None
    return joined(" · ", [f"{_KINDS[one.kind]}, {days}", fresh, imports])
