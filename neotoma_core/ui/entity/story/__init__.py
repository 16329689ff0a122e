"""An entity's story on its page: a summary, what is open, money, attached notes and the timeline."""

from neotoma_core import Memory
from neotoma_core.results import Entity, Story
from neotoma_core.ui import address
from neotoma_core.ui.entity.travel import When

LEADS = ("contact", "company", "project")
"""The types whose page starts with the story."""
PAGE_SIZE, PAGE, KIND, ONLY_MENTIONS = 20, "story", "kind", "mentions"


def read(memory: Memory, entity: Entity, when: When) -> Story:
    """Return the part of a story that the address asks for."""
    return memory.story(
        entity.id,
        address.get(KIND),
        only_mentions=bool(address.get(ONLY_MENTIONS)),
        at=when.observed,
        known_at=when.known,
        limit=PAGE_SIZE,
        offset=address.offset(PAGE_SIZE, PAGE),
    )
