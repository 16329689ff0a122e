"""A MEMORY.md in three tiers: what is recent, what is active and what lasts."""

from datetime import date, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import micros_of
from neotoma_core.recall import agenda, dated_lines
from neotoma_core.recall.structure import lines
from neotoma_core.recall.text.quoting import flat
from neotoma_core.recall.text.words import CHAT, PARTIES
from neotoma_core.results import Brief, BriefItem, Tier
from neotoma_core.store import Occurrence, Reader, entity_queries, occurrences, versions

_RECENT_DAYS = 14
_AHEAD = (agenda.USUAL_DAYS, agenda.MAX_DAYS)
"""How far ahead birthdays and other dates are listed, and how far the next occurrence of a series is looked for."""
_DETAILS = ("status", "due_date", "project", "amount", "currency", "issuer", "location", "value", "text", "role")


class _Group(NamedTuple):
    """The first lines of one kind, and how many there are in all."""

    items: list[BriefItem]
    total: int


def brief(reader: Reader, today: date, budget: int, owner_id: str | None) -> Brief:
    """Return the brief for a day. Space that one tier does not need goes to the others."""
    limit = budget // (3 * lines.SHORTEST) + 1
    types = entity_queries.live_types(reader)
    offered = (
        _recent(reader, types, today, limit),
        _active(reader, types, today, limit),
        _lasting(reader, types, today, owner_id, limit),
    )
    tiers = [Tier(name=name, items=[], total=0) for name in ("Recent", "Active", "Lasting")]
    for tier, groups in zip(tiers, offered, strict=True):
        tier.total = sum(group.total for group in groups)
    head, kept = f"# Memory, {today}", [set[tuple[int, int]]() for _ in tiers]
    room = budget - len(_text(head, tiers))
    if room < 0:
        short = f"{head}\nAll left out. Raise the budget."
        return Brief(text=short if len(short) <= budget else "")
    # Tiers take turns, and so do the groups within one, so that no long list crowds out the rest.
    for turn in zip_longest(*map(_in_turns, offered)):
        for groups, chosen, place in zip(offered, kept, turn, strict=True):
            if place and (length := len(_row(groups[place[0]].items[place[1]])) + 1) <= min(
                room, max(budget // 6, 200)
            ):
                chosen.add(place)
                room -= length
    for tier, groups, chosen in zip(tiers, offered, kept, strict=True):
        tier.items = [groups[group].items[at].model_copy(update={"section": tier.name}) for group, at in sorted(chosen)]
    return Brief(text=_text(head, tiers), tiers=tiers)


def _in_turns(groups: list[_Group]) -> list[tuple[int, int]]:
    places = [(group, at) for group, one in enumerate(groups) for at in range(len(one.items))]
    # The first group is the one that the tier is for, and gets two turns.
    return sorted(places, key=lambda place: (place[1] / (1 if place[0] else 2), place[0]))


def _text(head: str, tiers: list[Tier]) -> str:
    parts = [head]
    for tier in tiers:
        left, command = tier.total - len(tier.items), "timeline" if tier.name == "Recent" else "find"
        ending = f"{left:,} more left out: `neotoma {command}`." if left else "Nothing left out."
        parts.append("\n".join([f"## {tier.name}", *map(_row, tier.items), "", ending if tier.total else "Nothing."]))
    return "\n\n".join(parts) + "\n"


def _row(item: BriefItem) -> str:
    """Return an item on one line that starts with our own words, where no stored text can open a block or a tag."""
    return flat(f"- {item.at or ''} {item.text}{', ' * bool(item.remark)}{item.remark}").replace("<", "&lt;")


def _item(reader: Reader, n: int, today: date, **changed: Any) -> BriefItem:
    """Return an entity with the values that are in force, and a remark on those that are to come."""
    entity, only = reader.entities.candidate(n), set(_DETAILS)
    found = versions.of(reader, entity, today)
    if coming := next((one for one in found if one.state == "coming"), None):
        entity = next((one.entity for one in found if one.state == "in_force"), coming.entity)
        changing = dated_lines.differing(found)
        only |= changing
        later = lines.entity_line(reader, coming.entity, "", only={*changing, "currency"}).piece.body
        is_first = entity is coming.entity
        changed["remark"] = (
            dated_lines.standing(coming, today) if is_first else f"then from {coming.since}: {later or 'the same'}"
        )
    piece = lines.entity_line(reader, entity, "is in the brief", only=only).piece
    return BriefItem(**vars(piece) | changed)


def _recent(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    since, until = (micros_of(today + timedelta(days=days), reader.zone, "now") for days in (-_RECENT_DAYS, 1))
    changed = entity_queries.changed(reader, set(types) - {*CHAT, "transaction"}, since, until)
    paid = entity_queries.changed(reader, ["transaction"], since, until)
    said, all_said = entity_queries.latest_said(reader, since, until, limit)

    def item(n: int, at: int) -> BriefItem:
        own = lines.own_date(reader, reader.entities.candidate(n))
        return _item(reader, n, today, at=lines.local_day(reader, at), remark=f"on {own[1]}" if own else "")

    return [
        _Group([item(n, at) for n, at in changed[:limit]], len(changed)),
        _Group([_item(reader, n, today) for n in said], all_said),
        # One imported statement would otherwise fill the tier.
        _Group([item(n, at) for n, at in paid[: max(3, limit // 25)]], len(paid)),
    ]


def _active(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    def still_open(name: str, sort: str | None, since: date | None, **changed: Any) -> _Group:
        if name not in types:
            return _Group([], 0)
        query, found = agenda.still_open(reader, name, sort, since, None, limit)
        return _Group([_item(reader, n, today, **changed) for n in found], query.total)

    def dated(found: list[Occurrence]) -> _Group:
        shown = (dated_lines.occurrence_line(reader, one, "is in the brief", _DETAILS) for one in found[:limit])
        return _Group([BriefItem(**dict(line.piece)) for line in shown], len(found))

    soon, later = (today + timedelta(days=min(days, (date.max - today).days)) for days in _AHEAD)
    kinds = [name for name in agenda.planned(types) if name not in ("task", "invoice", "contact")]
    ahead = [one for one in occurrences.between(reader, today, later, kinds, once=True) if not one.closed]
    ahead += occurrences.between(reader, today, soon, ["contact"])
    changing = versions.about_to_change(reader, [name for name in kinds if name != "event"], today)
    events, far = dated([one for one in ahead if one.type == "event"]), still_open("event", "start", later)
    others = sorted(one for one in ahead if one.type != "event" and one.day < soon and one.entity not in changing)
    return [
        still_open("task", "due_date", None, at=None),
        still_open("project", None, None, at=None),
        _Group((events.items + far.items)[:limit], events.total + far.total),
        still_open("invoice", "due_date", None, at=None),
        dated([one for one in others if one.type != "project"]),
        _Group([_item(reader, n, today, at=None) for n in changing[:limit]], len(changing)),
    ]


def _lasting(reader: Reader, types: list[str], today: date, owner_id: str | None, limit: int) -> list[_Group]:
    groups = []
    for kinds, undated in ((("preference",), {"at": None}), (("decision", "agreement"), {})):
        order = list(
            entity_queries.in_time_order(reader, (n for name in kinds for n in entity_queries.some(reader, name)))
        )
        groups.append(_Group([_item(reader, n, today, **undated) for n in order[::-1][:limit]], len(order)))
    owner = reader.entities.surviving(owner_id or "")
    for name in (name for name in PARTIES if name in types):
        linked = [pair for pair in entity_queries.most_linked(reader, [name]) if not owner or pair[0] != owner.n]
        items = [_item(reader, n, today, at=None, remark=counted(links, "link")) for n, links in linked[:limit]]
        groups.append(_Group(items, len(linked)))
    return groups
