"""The one check of what a model or an agent proposes. It drops whatever the data does not bear out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from neotoma_core.errors import NeotomaError
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema.lens import Lens, LensField
from neotoma_core.model.values.text import Json, as_text, canonical, fold, label, quoted, slug, stands_in
from neotoma_core.model.values.times import MONTHS
from neotoma_core.model.values.types import elements
from neotoma_core.results import Origin, Suggestion
from neotoma_core.review import filing_matches, proposals
from neotoma_core.review.evidence import look
from neotoma_core.review.inference.confidence import is_lossless
from neotoma_core.review.kinds import KINDS
from neotoma_core.review.kinds.schema_change import SchemaChange
from neotoma_core.store import PreservedRow, Reader, Tracked, decision_queries, names, queries, settings, value_queries

FITS = 0.8
"""The share of the values that a proposed field must read without loss."""

_WORDS = 5
_NAME_WORDS = 8
_COMPARED = 100
_SAYS_WHEN = re.compile(rf"\d|day\b|tomorrow|tonight|week|month|year|{'|'.join(MONTHS)}", re.IGNORECASE)
"""A text may put a date in other words, such as `next Friday`, but it must speak of time."""


class Source(NamedTuple):
    """Who advises: an agent, perhaps with the model that it says it runs on, or a model."""

    origin: Origin
    by: str
    model: str | None = None


class Vetting:
    """Checks one author's proposals against one state of the store."""

    def __init__(self, reader: Reader, source: Source) -> None:
        self.reader, self.source, self._verdicts = reader, source, decision_queries.verdicts(reader)

    def possible(self, proposal: Proposal) -> Suggestion:
        """Return a proposal as a card, unless it cannot be carried out or the owner has rejected it."""
        card = proposals.card_for(self.reader, proposal, *self.source)
        if self._verdicts.get(card.subject) == "rejected":
            cause = f"The owner has rejected this suggestion ({card.id}). Only they can reopen it."
            raise NeotomaError(cause, code="rejected_by_owner", suggestion_id=card.id)
        return card

    def founded(self, proposal: Proposal) -> Suggestion:
        """Return a proposal that is possible as a card, if its names are usable and the data bears it out."""
        _check_names(proposal)
        card = self.possible(proposal)
        if isinstance(kind := KINDS[proposal.kind], SchemaChange):
            schema = kind.schema_after(self.reader.catalog, card, Edits(**card.advice[0].edits))
            _check_schema(self.reader, card, proposal, Lens(schema.name, schema))
        elif card.source:
            _check_fact(self.reader, card, self.reader.live(card.source.id))
        return card


def usable_name(given: str) -> str:
    """Return a model's name for a field or a type as a schema has it, or refuse markup and sentences."""
    name = slug(given)
    if not name[:1].isalpha() or name.count("_") >= _WORDS or _has_markup(given):
        raise NeotomaError(f"{quoted(given)} is not a usable name.", code="bad_name")
    return name


def _has_markup(text: str) -> bool:
    return not text.isprintable() or any(sign in text for sign in '<>{}[]"`;=')


def _check_names(proposal: Proposal) -> None:
    if proposal.kind == "filing":
        for text in (proposal.name, proposal.category, *(proposal.set or {}).values()):
            if isinstance(text, str) and (_has_markup(text) or len(text) > 100):
                raise NeotomaError(f"{quoted(text)} is not a usable name.", code="bad_name")
        return
    of_fields = (one.name for one in (proposal.fields or {}).values())
    for name in filter(None, (proposal.name, proposal.field if proposal.kind == "fact" else None, *of_fields)):
        usable_name(name)


def _check_schema(reader: Reader, card: Suggestion, proposal: Proposal, after: Lens) -> None:
    """Refuse a schema that would not read the values which a proposal speaks of."""
    if card.field:
        types, spoken_of = [card.entity_type], [after.field(card.keys[0])]
    else:
        folded = card.type_definition.aliases if card.type_definition else ()
        types = list(dict.fromkeys(map(slug, (card.entity_type, *folded, *(proposal.aliases or ())))))
        spoken_of = [after.field(one.name or key) for key, one in (proposal.fields or {}).items()]
    keys = {name: list(value_queries.preserved_names(reader, name)) for name in types}
    joined = [*([card.entity_type] if proposal.onto else ()), *(proposal.aliases or ())]
    for name in () if card.field else map(slug, joined):
        if keys[name] and not any(map(after.field, keys[name])):
            raise NeotomaError(f"{after.type} has none of the fields of {name}.", code="unlike")

    drafted = card.type_definition.fields if card.type_definition else {card.keys[0]: card.definition}
    for name, was in drafted.items():
        now = after.field(name)
        is_folded = now and label(now.name) != label(name) and (card.onto or label(now.name) in map(label, drafted))
        if was and now and is_folded and was.type == "ref" != now.type:
            raise NeotomaError(f"The values of {name} name entities, and {now.name} is no ref.", code="unlike")

    def rows(field: LensField) -> list[PreservedRow]:
        fed = {name: [key for key in keys[name] if after.field(key) is field] for name in types}
        return [row for name in types if fed[name] for row in look(reader, name, fed[name]).held]

    for field in filter(None, spoken_of):
        _check_fit(held := rows(field), field, is_mapped=bool(card.field and card.onto))
        _check_rivals(reader, held, field)
        for target in field.definition.targets:
            if target != after.type:
                reader.lens(target)
    for key in proposal.keys or ():
        _check_key(reader, rows(after.require(key)), key)


def _check_fit(held: list[PreservedRow], field: LensField, *, is_mapped: bool) -> None:
    fits = [is_lossless(one.value, field) and (field.type != "ref" or _could_name(one.value)) for one in held]
    if fits and (share := sum(fits) / len(fits)) < FITS:
        target, example = field.name if is_mapped else field.type, held[fits.index(False)].value
        cause = f"The values do not fit {target}: only {int(share * 100)}% convert without loss."
        raise NeotomaError(f"{cause} {quoted(example)} does not.", code="unfit_values", field=field.name)


def _could_name(value: Json) -> bool:
    return all(len(as_text(one).split()) <= _NAME_WORDS * 2 and type(one) is not bool for one in elements(value))


def _check_rivals(reader: Reader, held: list[PreservedRow], field: LensField) -> None:
    """Refuse to read two keys as one field if records give them different values, of which one would be lost."""
    said: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
    for one in held:
        said[one.entity, one.seq].add(fold(as_text(one.value)))
    counts = Counter(label(one.name) for one in held)
    # The rarest key decides, since a common one mostly stands alone.
    rarest = min(counts, key=counts.__getitem__, default="")
    records = dict.fromkeys((one.entity, one.seq) for one in held if label(one.name) == rarest and not field.list)
    some = [(record, said[record]) for record in list(records)[:_COMPARED]]
    for (number, seq), values in some:
        if (claim := reader.entities.candidate(number).snapshot.origins.get(field.name)) and claim.seq == seq:
            values.add(fold(as_text(claim.value)))
    clashes = [sorted(values) for _, values in some if len(values) > 1]
    if len(clashes) > len(some) * (1 - FITS):
        both = " and ".join(map(quoted, clashes[0][:2]))
        raise NeotomaError(f"They are not one field {field.name}: a record has both {both}.", code="unlike")


def _check_key(reader: Reader, held: list[PreservedRow], key: str) -> None:
    """Refuse a key that things of different names share, since later records would join them."""
    first: dict[str, int] = {}
    for one in held:
        if (other := first.setdefault(canonical(one.value), one.entity)) != one.entity:
            a, b = (reader.entities.candidate(number) for number in (other, one.entity))
            if a.lens is b.lens or fold(a.name) != fold(b.name):
                cause = f"{key} cannot be a key: {quoted(a.name)} and {quoted(b.name)} both have {quoted(one.value)}."
                raise NeotomaError(cause, code="not_unique", field=key)


def _check_fact(reader: Reader, card: Suggestion, source: Tracked) -> None:
    """Refuse a true quote that comes with an invented value or subject, or with a sentence for a name."""
    quote = card.quote or ""
    for value in elements(card.value):
        is_day = isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value)
        is_reworded = isinstance(value, bool) or card.field_type in ("boolean", "choice")
        if not (is_reworded or (is_day and _SAYS_WHEN.search(quote)) or stands_in(value, quote)):
            cause = f"The value {quoted(value)} is not in the quote {quoted(quote)}."
            raise NeotomaError(cause, code="value_not_quoted")
    if not card.entities and len(card.keys[0].split()) > _NAME_WORDS:
        raise NeotomaError(f"{quoted(card.keys[0])} is not a usable name.", code="bad_name")
    if not card.entities and (known := _short_for(reader, card.entity_type, card.keys[0])):
        cause = f"{quoted(card.keys[0])} would be a new {card.entity_type}, but may be {quoted(known.name)}."
        raise NeotomaError(cause, code="near_entity", fix=f"If it is, give {known.id} in entities.")
    if card.entities and not _concerns(reader, source, reader.live(card.entities[0].id)):
        raise NeotomaError(f"The text does not name {quoted(card.entities[0].name)}.", code="subject_not_named")


def _short_for(reader: Reader, entity_type: str, name: str) -> Tracked | None:
    """Return an entity whose name has a word for each of a name's words to start: Tomasz Wit for Tom."""
    lens, words = reader.catalog.lens(entity_type), fold(name).split()
    for mark in value_queries.marks(reader, lens, lens.by_name or "name"):
        if all(any(part.startswith(word) for part in fold(mark).split()) for word in words):
            found = (one for one in names.called(reader.entities, mark, [lens.type]) if not one.deleted)
            if known := next(found, None):
                return known
    return None


def _concerns(reader: Reader, source: Tracked, subject: Tracked) -> bool:
    """Tell whether a text is the subject's own or the owner's, is or may be filed under it, or names it."""
    linked = {one.id: one.name for _, _, one in queries.links_of(reader, source.n)}
    if subject.id in (source.id, settings.load(reader.db).owner_id, *linked):
        return True
    text = " ".join((*_texts(source), *linked.values()))
    words = set(re.findall(r"\w{3,}", fold(text)))
    parts = re.findall(r"\w{3,}", fold(subject.name))
    # A chat shortens a name, as Tom does Tomasz.
    is_named = any(part.startswith(word) for part in parts for word in words)
    known_as = [one for one in _texts(subject) if 1 < len(one) < 60 and label(one)]
    # A word for someone may have an ending, as in "wifes birthday".
    stems = {word[:-cut] for word in words for cut in (1, 2) if len(word) - cut > 2}
    if is_named or any(stands_in(one, text) or fold(one) in stems for one in known_as):
        return True
    offered = (match for match in filing_matches.matches(reader) if match.target == subject.id)
    return any(source.n in part.numbers for match in offered for part in match.unfiled)


def _texts(entity: Tracked) -> Iterator[str]:
    values = (entity.snapshot.fields | entity.snapshot.preserved).values()
    return (one for value in values for one in elements(value) if type(one) is str)
