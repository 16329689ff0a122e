"""Two entities that may be one. Approving merges them."""

from collections.abc import Container, Iterable, Iterator
from itertools import combinations, pairwise, product

from rapidfuzz import fuzz

from neotoma_core.errors import NeotomaError
from neotoma_core.model.identity import keys_differ, marks_held, row_values, told_apart
from neotoma_core.model.identity.occurrences import Occurrence
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.date_roles import role_of
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Confidence, Suggestion
from neotoma_core.review import filing_matches, merge_titles
from neotoma_core.review.evidence import naming, samples
from neotoma_core.review.inference.similar_names import lookalikes
from neotoma_core.review.kinds.base import Checked, Proposable, Verdicts, card_key
from neotoma_core.review.payments import twice
from neotoma_core.store import (
    LIVE,
    Outcomes,
    Past,
    PreservedRow,
    Reader,
    Tracked,
    as_mention,
    filing_evidence,
    value_queries,
)
from neotoma_core.store import edits as writes

_ALL_PAIRS_UP_TO = 6
_FEW_CHANGES = 3

Pair = tuple[Tracked, Tracked, str, float]


class Duplicate(Proposable):
    is_editable = is_slow = True

    def find(self, reader: Reader) -> Iterable[Suggestion]:
        """Yield each type's pairs, and the payments that someone recorded and the bank also lists."""
        return (*super().find(reader), *twice.cards(reader))

    def find_in(self, reader: Reader, lens: Lens) -> Iterable[Suggestion]:
        """Yield the pairs of live entities that share a key or have similar names, and that nothing tells apart."""
        seen = {frozenset((move.origin, move.target)) for move in Past(reader.db).moves}  # The owner split these.
        addresses = list(_second_addresses(reader, lens))
        senders = {sender.id for sender, *_ in addresses}
        pairs = sorted((*_sharing(reader, lens), *_resembling(reader, lens), *addresses), key=lambda pair: -pair[3])
        for one, other, reason, likeness in pairs:
            if one is not other and (pair := frozenset((one.id, other.id))) not in seen:
                seen.add(pair)
                yield _card(reader, one, other, reason, likeness, senders)

    def check(self, reader: Reader, proposal: Proposal) -> Checked:
        if len(proposal.entities) != 2:
            raise NeotomaError("A duplicate names two entities. Give both of their ids in entities.")
        one, other = map(reader.live, proposal.entities)
        if one is other or one.lens.type != other.lens.type:
            both = f"{quoted(one.name)} and {quoted(other.name)}"
            raise NeotomaError(f"{both} are not two entities of one type. Name two that are.")
        return Checked(_card(reader, one, other, proposal.reason, fuzz.token_sort_ratio(one.name, other.name) / 100))

    def title(self, reader: Reader, card: Suggestion, edits: Edits) -> str:
        return merge_titles.logged(*map(reader.live, _sides(reader, card, edits)))

    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        reader = approval.reader()
        keep, drop = map(reader.live, sides := _sides(reader, card, edits))
        approval.log(card, merge_titles.logged(keep, drop))
        # Of three duplicates approved together, the third pair is one entity already.
        return (
            writes.merge(approval.writer, sides[0], sides[1], twice.kept(reader, keep, drop))
            if keep.id != drop.id
            else []
        )


def _sides(reader: Reader, card: Suggestion, edits: Edits) -> list[str]:
    """Return the ids of the entity to keep, which `onto` may choose, and of the one to drop."""
    sides = [entity.id for entity in card.entities]
    if edits.onto is not None and (kept := reader.live(edits.onto).id) in sides:
        return sorted(sides, key=lambda side: side != kept)
    if edits != Edits():
        cause = "A duplicate cannot be edited, except to choose with onto which of the two is kept."
        raise NeotomaError(f"{cause} Approve or reject it as it is.", code="not_editable")
    return sides


def _holding(reader: Reader, lens: Lens, field: str, mark: str) -> list[Tracked]:
    """Return the live entities that hold a mark now, with those that agree on their distinguishing fields together."""
    found = map(reader.entities.candidate, sorted(reader.entities.holders(lens.type, field, mark)))
    held = [(marks_held(entity.snapshot, lens), entity) for entity in found if entity.status == LIVE]
    held.sort(key=lambda pair: [pair[0].get(name, []) for name in lens.telling])
    return [entity for marks, entity in held if mark in marks.get(field, ())]


def _sharing(reader: Reader, lens: Lens) -> Iterator[Pair]:
    for field in sorted({*lens.keys, *filter(None, [lens.by_name])}):
        for mark in value_queries.marks(reader, lens, field, held_by=2):
            group, reason = _holding(reader, lens, field, mark), f"Both have the same {field}."
            for pair in combinations(group, 2) if len(group) <= _ALL_PAIRS_UP_TO else pairwise(group):
                if field in lens.keys:
                    yield *pair, reason, 1.0
                elif not (differing := _differing(*pair)):
                    yield from _unless_distinct(reader, [pair], reason, 0.95)
                elif len(group) <= _ALL_PAIRS_UP_TO and _may_have_changed(differing, lens):
                    doubt = f"{reason} They differ in {', '.join(differing)}."
                    yield from _unless_distinct(reader, [pair], doubt, 0.9 - len(differing) / 10)


def _differing(one: Tracked, other: Tracked) -> list[str]:
    sides = (row_values.of_snapshot(entity.snapshot, entity.lens) for entity in (one, other))
    return sorted(set(row_values.disagreements(*sides)))


def _may_have_changed(differing: list[str], lens: Lens) -> bool:
    """Tell whether namesakes differ as one thing does over time: in few fields, and not as two months' rent do."""
    dates = [name for name in differing if lens.fields.get(name) in lens.dated]
    return len(differing) <= _FEW_CHANGES and all(
        role_of(name) == "term" and name not in lens.telling for name in dates
    )


def _resembling(reader: Reader, lens: Lens) -> Iterator[Pair]:
    if field := lens.by_name:
        for first, second, likeness in lookalikes(value_queries.marks(reader, lens, field), lens.type == "contact"):
            ones, others = (_holding(reader, lens, field, name)[:_ALL_PAIRS_UP_TO] for name in (first, second))
            # Filing has weighed the spellings and the payments of the payees that it made, and found them to be two.
            made = filing_evidence.made_by_filing(reader, (entity.n for entity in (*ones, *others)))
            pairs = (pair for pair in product(ones, others) if not made.issuperset(entity.n for entity in pair))
            yield from _unless_distinct(reader, pairs, f"Their {field}s look alike.", likeness * 0.9)


def _second_addresses(reader: Reader, lens: Lens) -> Iterator[Pair]:
    """Yield the contacts that mail has made for another address of someone in the address book."""
    for pair in filing_matches.known_senders(reader) if lens.type == "contact" else ():
        sender, known = (reader.live(one.id) for one in pair)
        yield sender, known, f"{pair[0].emails[0]} may be a second address of theirs, or a namesake's.", 0.7


def may_be_one(reader: Reader, one: Tracked, other: Tracked) -> bool:
    """Tell whether nothing shows that two entities with similar names are different things."""
    return any(_unless_distinct(reader, [(one, other)], "", 1))


def _unless_distinct(
    reader: Reader, pairs: Iterable[tuple[Tracked, Tracked]], reason: str, likeness: float
) -> Iterator[Pair]:
    for one, other in pairs:
        lens = one.lens
        first, second = marks_held(one.snapshot, lens), marks_held(other.snapshot, lens)
        if lens.type == "conversation" and EXTERNAL_ID in first and keys_differ(first, second, lens):
            continue  # A chat is named by its first words, which may open any number of chats in any client.
        origins = [marks[EXTERNAL_ID][0].rpartition(":")[0] for marks in (first, second) if EXTERNAL_ID in marks]
        if len(origins) == 2 and origins[0] == origins[1]:
            continue  # One system keeps them under two ids.
        if told_apart(first, second, other.snapshot, lens) or told_apart(second, first, one.snapshot, lens):
            continue
        record = None if lens.schema else Occurrence(other.snapshot.preserved, other.state.latest, naming(reader))
        if record and record.is_other_than(one.snapshot):
            continue
        if keys_differ(first, second, lens):
            yield one, other, f"{reason} Their keys differ, so they may well be two.", likeness * 0.6
        else:
            yield one, other, reason, likeness


def _card(
    reader: Reader, one: Tracked, other: Tracked, reason: str, likeness: float, senders: Container[str] = ()
) -> Suggestion:
    """Return the suggestion to merge the newer of two entities into the older, or one of `senders` into the other."""
    keep, drop = sorted((one, other), key=lambda entity: (entity.id in senders, entity.n))
    sources, share = value_queries.count_sources(reader, (keep.n, drop.n)), round(likeness, 2)
    return Suggestion(
        **card_key("duplicate", keep.lens, *sorted((keep.id, drop.id))),
        title=merge_titles.offered(reader, keep, drop),
        reason=reason,
        impact=2,
        confidence=Confidence(score=share, entities=2, sources=sources, share=share, looked_at=2),
        entities=[as_mention(keep), as_mention(drop)],
        # An entity's number is the position of the entry that started it.
        samples=[sample for e in (keep, drop) for sample in samples(reader, [PreservedRow(e.n, "", e.name, e.n)])],
    )
