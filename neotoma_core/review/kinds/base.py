"""What every kind of suggestion provides, and what it is given to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import NamedTuple

from neotoma_core.model.entries import review as entries
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.requests import Edits, Proposal
from neotoma_core.model.schema.definition import Schema
from neotoma_core.model.schema.lens import Catalog, Lens
from neotoma_core.model.values.text import Json
from neotoma_core.results import Decision, Kind, Preview, Suggestion
from neotoma_core.review import merge_titles
from neotoma_core.review.preview import rehearsed
from neotoma_core.store import (
    Cache,
    NewRule,
    Outcomes,
    Reader,
    Writer,
    filing_writes,
    in_bulk,
    join_aliased,
    queries,
    schemas,
)

_CARDS = Cache[list[Suggestion]](320)


class Checked(NamedTuple):
    """A proposal as a card, with a summary if the title does not say it all, and the edits that approve it."""

    card: Suggestion
    summary: str = ""
    edits: Edits | None = None


class Verdicts:
    """The verdicts of one change. Approvals that change one type are collected, and make one version of its schema."""

    def __init__(self, writer: Writer, verdict: str, reason: str, batch: int | None = None) -> None:
        self.writer, self._verdict, self._reason, self._batch = writer, verdict, reason, batch
        self.catalog: Catalog = writer.catalog
        self.titles: dict[str, list[str]] = {}
        self.rules: list[NewRule] = []

    def reader(self) -> Reader:
        """Return a reader that sees what this change has written so far."""
        self.writer.flush()
        return Reader(self.writer.db, self.writer.author.zone)

    def log(self, card: Suggestion | Decision, title: str | None = None) -> int:
        """Log the verdict on a card, with enough to list it after the card has gone, and return its position."""
        if isinstance(card, Suggestion) and card.kind == "duplicate":
            title = title or merge_titles.logged(*card.entities)
        entry = entries.Decision(
            suggestion=card.suggestion_id if isinstance(card, Decision) else card.subject,
            verdict=self._verdict,
            reason=self._reason,
            kind=card.kind,
            entity_type=card.entity_type,
            field=card.field,
            # Agents can read the log's verdicts, and must learn nothing of a held write.
            title="A held write" if card.kind == "write" else title or card.title,
        )
        if isinstance(card, Suggestion) and card.kind == "conflict" and card.entities and not card.choices:
            entry.entity = card.entities[0].id
        if self._batch is not None:
            entry.batch = self._batch
        return self.writer.add(entry)

    def change_schema(self, schema: Schema, title: str) -> None:
        """Make a schema the draft of its type's next version."""
        self.catalog = Catalog({**self.catalog.schemas, schema.name: schema}.values())
        self.titles.setdefault(schema.name, []).append(title)

    def approve(self, cards: Iterable[tuple["SuggestionKind", Suggestion, Edits]]) -> Outcomes:
        """Carry cards out, each through its kind, then apply the drafts of schemas and join what an alias unites."""
        outcomes = [outcome for kind, card, edits in cards for outcome in kind.apply(self, card, edits)]
        if titles := self.titles:
            drafts, why = self.catalog.schemas, f" ({self._reason})" if self._reason else ""
            before = self.writer.catalog
            schemas.apply(self.writer, [(drafts[one], f"Approved: {'; '.join(titles[one])}{why}") for one in titles])
            outcomes += join_aliased(self.writer, before)
        if self.rules:
            filing_writes.add(self.writer, self.rules)
        return outcomes


class SuggestionKind(ABC):
    """One kind of suggestion. Rules make its cards in `find`, or type by type in `find_in`."""

    is_editable = False
    is_slow = False
    """Whether finding takes so long that it is put off while another kind may answer."""

    def find(self, reader: Reader) -> Iterable[Suggestion]:
        """Yield the cards that rules make. By default these are each type's, kept until that type changes."""
        for name, stamp in queries.stamps(reader).items():
            yield from cached((self, stamp, reader.catalog), partial(self.find_in, reader, reader.catalog.lens(name)))

    def find_in(self, reader: Reader, lens: Lens) -> Iterable[Suggestion]:
        """Yield the cards that depend only on the entities of one type and on the schemas."""
        return ()

    def preview(self, reader: Reader, card: Suggestion, edits: Edits) -> Preview:
        """Return what `apply` would do, by doing it and discarding the change."""
        return rehearsed(reader, self.title(reader, card, edits), partial(self.carry_out, card=card, edits=edits))

    def title(self, reader: Reader, card: Suggestion, edits: Edits) -> str:
        """Return what approving a card with some edits is called."""
        return card.title

    def carry_out(self, writer: Writer, card: Suggestion, edits: Edits) -> Outcomes:
        """Approve one card as a whole change."""
        return Verdicts(writer, "approved", "").approve([(self, card, edits)])

    @abstractmethod
    def apply(self, approval: Verdicts, card: Suggestion, edits: Edits) -> Outcomes:
        """Log the approval, then carry it out."""


class Proposable(SuggestionKind):
    """A kind that agents and models may also file."""

    @abstractmethod
    def check(self, reader: Reader, proposal: Proposal) -> Checked:
        """Return a proposal as a card, or refuse one that is unusable or that later writes have overtaken."""


def card_key(kind: Kind, lens: Lens, *subject: str) -> dict[str, Json]:
    """Return the id, kind, origin and type of a card. A rejection is remembered by its kind and `subject`."""
    return {"id": suggestion_id(kind, *subject), "kind": kind, "origin": "rule", "entity_type": lens.type}


def cached(key: Hashable, find: Callable[[], Iterable[Suggestion]]) -> list[Suggestion]:
    """Return the cards kept under a key, finding them first if there are none. They are shared: do not alter them."""
    return _CARDS.get(key, in_bulk()(lambda: list(find())))
