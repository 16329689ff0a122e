"""Evidence from entities: a set as a query, a named entity as its story, and else the best entities by their words."""

from dataclasses import replace

from neotoma_core.recall.asking import Asked, Section
from neotoma_core.recall.structure import lines, named, occasions, sets, visits
from neotoma_core.recall.words import CHAT
from neotoma_core.store import Reader, entity_queries


def evidence(reader: Reader, asked: Asked, budget: int) -> Section:
    """Return what the store's structure says to a question, leaving the rest of the budget to its messages."""
    types = entity_queries.live_types(reader)
    if "message" in types and (said := occasions.mention(reader, asked, budget)):
        return said
    if seen := visits.visit(reader, asked, types, budget):
        return seen
    listing = sets.evidence(reader, asked, types, budget)
    if listing and listing.query:
        if listing.query.total or any(one.operator[0] in "<>" for one in listing.query.conditions):
            return listing
        # There are no "notes on Maya", but there is Maya.
        more = named.evidence(reader, asked, types, max(0, budget - len(listing.text) - 2))
        return replace(lines.joined([listing, more]), query=listing.query)
    if section := named.conversation(reader, asked, types, budget):
        return section
    notice = listing or Section()
    left = budget - len(notice.text) - 2 * bool(notice.text)
    if set(types) - set(CHAT) and left > 0:
        section = occasions.decided(reader, asked, types, left) or named.evidence(reader, asked, types, left)
    return replace(lines.joined([notice, section]), focus=section.focus) if section else notice
