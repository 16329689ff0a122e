"""A MEMORY.md in three tiers: what is recent, what is active and what lasts."""

from collections.abc import Callable
from datetime import date, timedelta
from itertools import zip_longest
from typing import NamedTuple

from neotoma_core.model.values.text import counted
from neotoma_core.model.values.times import micros_of
from neotoma_core.recall.structure import lines, vocabulary
from neotoma_core.recall.words import CHAT, PARTIES
from neotoma_core.results import Brief
from neotoma_core.store import Reader, Window, entity_queries, queries

_RECENT_DAYS = 14
_DETAILS = ("status", "due_date", "project", "amount", "currency", "issuer", "location", "value", "text", "role")


class _Group(NamedTuple):
    """The first lines of one kind, and how many there are in all."""

    texts: list[str]
    total: int


class _Tier(NamedTuple):
    """A heading, its groups, and the command that lists what is left out."""

    heading: str
    groups: list[_Group]
    command: str


def brief(reader: Reader, today: date, budget: int, owner_id: str | None) -> Brief:
    """Return the brief for a day. Space that one tier does not need goes to the others."""
    limit = budget // (3 * lines.SHORTEST) + 1
    types = entity_queries.live_types(reader)
    tiers = [
        _Tier("Recent", _recent(reader, types, today, limit), "timeline"),
        _Tier("Active", _active(reader, types, today, limit), "find"),
        _Tier("Lasting", _lasting(reader, types, owner_id, limit), "find"),
    ]
    head, kept = f"# Memory, {today}", [set[tuple[int, int]]() for _ in tiers]
    room = budget - len(_text(head, tiers, kept))
    if room < 0:
        short = f"{head}\nAll left out. Raise the budget."
        return Brief(text=short if len(short) <= budget else "")
    # Tiers take turns, and so do the groups within one, so that no long list crowds out the rest.
    for turn in zip_longest(*map(_in_turns, tiers)):
        for tier, chosen, place in zip(tiers, kept, turn, strict=True):
            if place and (length := len(tier.groups[place[0]].texts[place[1]]) + 1) <= min(room, max(budget // 6, 200)):
                chosen.add(place)
                room -= length
    return Brief(text=_text(head, tiers, kept))


def _in_turns(tier: _Tier) -> list[tuple[int, int]]:
    places = [(group, at) for group, one in enumerate(tier.groups) for at in range(len(one.texts))]
    # The first group is the one that the tier is for, and gets two turns.
    return sorted(places, key=lambda place: (place[1] / (1 if place[0] else 2), place[0]))


def _text(head: str, tiers: list[_Tier], kept: list[set[tuple[int, int]]]) -> str:
    parts = [head]
    for tier, chosen in zip(tiers, kept, strict=True):
        total = sum(group.total for group in tier.groups)
        left = total - len(chosen)
        ending = f"{left:,} more left out: `neotoma {tier.command}`." if left else "Nothing left out."
        rows = [tier.groups[group].texts[at] for group, at in sorted(chosen)]
        parts.append("\n".join([f"## {tier.heading}", *rows, "", ending if total else "Nothing."]))
    return "\n\n".join(parts) + "\n"


def _row(reader: Reader, n: int, dress: Callable[[lines.Line], str] = lines.written) -> str:
    """Return an entity on one line that starts with our own words, where no stored text can open a block or a tag."""
    one = lines.entity_line(reader, reader.entities.candidate(n), "", only=_DETAILS)
    return lines.flat(dress(one)).replace("<", "&lt;")


def _recent(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    since, until = (micros_of(today + timedelta(days=days), reader.zone, "now") for days in (-_RECENT_DAYS, 1))
    changed = entity_queries.changed(reader, set(types) - {*CHAT, "transaction"}, since, until)
    paid = entity_queries.changed(reader, ["transaction"], since, until)
    said = entity_queries.changed(reader, ["message"], since, until)

    def row(n: int, at: int) -> str:
        own = lines.own_date(reader, reader.entities.candidate(n))
        return _row(
            reader,
            n,
            lambda one: f"- {lines.local_day(reader, at)} {one.piece.text}" + (f", on {own[1]}" if own else ""),
        )

    return [
        _Group([row(n, at) for n, at in changed[:limit]], len(changed)),
        _Group([_row(reader, n) for n, _ in said[:limit]], len(said)),
        # One imported statement would otherwise fill the tier.
        _Group([row(n, at) for n, at in paid[: max(3, limit // 25)]], len(paid)),
    ]


def _active(reader: Reader, types: list[str], today: date, limit: int) -> list[_Group]:
    groups = []
    for name, sort in (("task", "due_date"), ("project", None), ("event", "start"), ("invoice", "due_date")):
        if name in types:
            lens = reader.catalog.lens(name)
            sort = sort if sort in lens.fields else None
            where = vocabulary.not_closed(reader, lens) + [f"start>={today}"] * (sort == "start")
            found = queries.find(reader, queries.select(reader, name, where, None, 1), sort, Window(limit, 0))
            dress = lines.written if name == "event" else _undated
            groups.append(
                _Group([_row(reader, reader.entities.known(one.id).n, dress) for one in found.items], found.total)
            )
    return groups


def _undated(one: lines.Line) -> str:
    return f"- {one.piece.text}"


def _lasting(reader: Reader, types: list[str], owner_id: str | None, limit: int) -> list[_Group]:
    groups = []
    for kinds, dress in ((("preference",), _undated), (("decision", "agreement"), lines.written)):
        order = list(
            entity_queries.in_time_order(reader, (n for name in kinds for n in entity_queries.some(reader, name)))
        )
        groups.append(_Group([_row(reader, n, dress) for n in order[::-1][:limit]], len(order)))
    owner = reader.entities.surviving(owner_id or "")
    for name in (name for name in PARTIES if name in types):
        linked = [pair for pair in entity_queries.most_linked(reader, [name]) if not owner or pair[0] != owner.n]
        texts = [f"{_row(reader, n, _undated)}, {counted(links, 'link')}" for n, links in linked[:limit]]
        groups.append(_Group(texts, len(linked)))
    return groups
