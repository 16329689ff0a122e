"""A MEMORY.md in three tiers: what is recent, what is active and what lasts."""

from datetime import date, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import micros_of
from neotoma_core.recall import agenda
from neotoma_core.recall.quoting import flat
from neotoma_core.recall.structure import lines
from neotoma_core.recall.words import CHAT, PARTIES
from neotoma_core.results import Brief, BriefItem, Tier
from neotoma_core.store import Reader, entity_queries

_RECENT_DAYS = 14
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
        _lasting(reader, types, owner_id, limit),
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


def _item(reader: Reader, n: int, **changed: Any) -> BriefItem:
    piece = lines.entity_line(reader, reader.entities.candidate(n), "is in the brief", only=_DETAILS).piece
    return BriefItem(**dict(piece) | changed)


def _recent(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    since, until = (micros_of(today + timedelta(days=days), reader.zone, "now") for days in (-_RECENT_DAYS, 1))
    changed = entity_queries.changed(reader, set(types) - {*CHAT, "transaction"}, since, until)
    paid = entity_queries.changed(reader, ["transaction"], since, until)
    said = entity_queries.changed(reader, ["message"], since, until)

    def item(n: int, at: int) -> BriefItem:
        own = lines.own_date(reader, reader.entities.candidate(n))
        return _item(reader, n, at=lines.local_day(reader, at), remark=f"on {own[1]}" if own else "")

    return [
        _Group([item(n, at) for n, at in changed[:limit]], len(changed)),
        _Group([_item(reader, n) for n, _ in said[:limit]], len(said)),
        # One imported statement would otherwise fill the tier.
        _Group([item(n, at) for n, at in paid[: max(3, limit // 25)]], len(paid)),
    ]


def _active(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    groups = []
    for name, sort in (("task", "due_date"), ("project", None), ("event", "start"), ("invoice", "due_date")):
        if name in types:
            since, undated = (today, {}) if name == "event" else (None, {"at": None})
            query, found = agenda.still_open(reader, name, sort, since, None, limit)
            items = [_item(reader, reader.entities.known(one.id).n, **undated) for one in found]
            groups.append(_Group(items, query.total))
    return groups


def _lasting(reader: Reader, types: list[str], owner_id: str | None, limit: int) -> list[_Group]:
    groups = []
    for kinds, undated in ((("preference",), {"at": None}), (("decision", "agreement"), {})):
        order = list(
            entity_queries.in_time_order(reader, (n for name in kinds for n in entity_queries.some(reader, name)))
        )
        groups.append(_Group([_item(reader, n, **undated) for n in order[::-1][:limit]], len(order)))
    owner = reader.entities.surviving(owner_id or "")
    for name in (name for name in PARTIES if name in types):
        linked = [pair for pair in entity_queries.most_linked(reader, [name]) if not owner or pair[0] != owner.n]
        items = [_item(reader, n, at=None, remark=counted(links, "link")) for n, links in linked[:limit]]
        groups.append(_Group(items, len(linked)))
    return groups
