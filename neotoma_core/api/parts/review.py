"""The review queue, as `memory.review`."""

from collections.abc import Callable, Iterable, Mapping
from threading import Event
from typing import Unpack, get_args

from neotoma_core.api import queueing
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.api.parts.settings import StoreSettings
from neotoma_core.errors import NeotomaError
from neotoma_core.model.records import checked_text, type_name
from neotoma_core.model.requests import EditArguments, Edits, ProposalArguments, checked
from neotoma_core.model.values.text import Json, quoted
from neotoma_core.progress import Progress, reporting_to
from neotoma_core.results import Advised, Batch, ChatPrompt, Material, Outgoing, Page, Receipt, Unread, Vetted
from neotoma_core.results.review import Decision, Filed, Kind, Origin, Preview, Promoted, Suggestion
from neotoma_core.store import Reader, Session, Writer, decision_queries, window


@with_checked_arguments
class Review:
    """Suggestions, and the owner's decisions on them. A field's name works in place of its suggestion's id."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def pending(
        self,
        *,
        kind: Kind | None = None,
        origin: Origin | None = None,
        entity_type: str | None = None,
        limit: int | None = 50,
        offset: int = 0,
    ) -> Page[Suggestion]:
        """List what waits for a decision, by impact. `origin` also finds the cards that such an author advised on."""
        from neotoma_core.review.queue import waiting

        part = window(limit, offset)
        for given, options in ((kind, get_args(Kind)), (origin, get_args(Origin))):
            if given is not None and given not in options:
                raise NeotomaError(f"{quoted(str(given))} is not one of: {', '.join(options)}.", code="bad_argument")
        with self._session.reading() as reader:
            wanted = entity_type and _type(reader, entity_type)
            cards = [
                card
                for card in waiting(reader)
                if kind in (None, card.kind)
                and origin in (None, card.origin, *(one.origin for one in card.advice), card.replaces and "rule")
                and wanted in (None, *_types_of(card))
            ]
        items = [card.model_copy(deep=True) for card in cards[part.slice]]
        return Page[Suggestion](items=items, total=len(cards), offset=part.offset)

    def get(self, suggestion_id: str) -> Suggestion:
        """Return one pending suggestion."""
        from neotoma_core.review.queue import find

        with self._session.reading() as reader:
            return find(reader, suggestion_id).model_copy(deep=True)

    def preview(
        self, suggestion_id: str | Iterable[str] | Mapping[str, EditArguments], **edits: Unpack[EditArguments]
    ) -> Preview:
        """Show what `approve` would do with the same arguments."""
        from neotoma_core.review import decisions

        with self._session.reading() as reader:
            cards = _edited(reader, suggestion_id, checked(Edits, edits))
            if len(cards) == 1:
                return decisions.preview(reader, *cards[0])
            self._session.author.must_own("preview several suggestions")
            return decisions.preview_several(reader, cards)

    def approve(
        self,
        suggestion_id: str | Iterable[str] | Mapping[str, EditArguments],
        reason: str = "",
        *,
        progress: Progress | None = None,
        **edits: Unpack[EditArguments],
    ) -> Receipt:
        """Carry out one suggestion with any edits, or several in one change. A mapping gives each its own edits."""
        from neotoma_core.review import decisions

        changes, why = checked(Edits, edits), checked_text(reason, "A reason")
        with reporting_to(progress):
            return self._session.write(
                "approve", lambda w: decisions.approve(w, _edited(_deciding(w), suggestion_id, changes), why)
            )

    def reject(self, suggestion_id: str | Iterable[str], reason: str = "") -> Receipt:
        """Turn suggestions down until they are reopened. Their values stay preserved."""
        from neotoma_core.review import decisions

        why = checked_text(reason, "A reason")
        return self._session.write("reject", lambda w: decisions.reject(w, _chosen(_deciding(w), suggestion_id), why))

    def approve_each(
        self,
        suggestions: Iterable[Suggestion],
        reason: str = "",
        *,
        edits: Mapping[str, EditArguments] | None = None,
        progress: Progress | None = None,
    ) -> Batch:
        """Approve suggestions as `pending` gave them, each in a change of its own, with the `edits` under its id.

        One that is refused, or that offers something else by now, is left `undecided`, and the rest go on.
        """
        from neotoma_core.review import batches

        cards = _cards(suggestions)
        if not isinstance(edits := edits or {}, Mapping) or edits.keys() - {card.id for card in cards}:
            raise NeotomaError("edits must map ids of these suggestions to their edits.", code="bad_argument")
        own = {name: _own_edits(name, arguments, Edits()) for name, arguments in edits.items()}
        with reporting_to(progress):
            return batches.approve(self._session, cards, own, checked_text(reason, "A reason"))

    def reject_each(self, suggestions: Iterable[Suggestion], reason: str = "") -> Batch:
        """Reject suggestions as `approve_each` approves them."""
        from neotoma_core.review import batches

        return batches.reject(self._session, _cards(suggestions), checked_text(reason, "A reason"))

    def reopen(self, suggestion_id: str) -> Receipt:
        """Put a rejected suggestion back in the queue, if it still applies."""
        from neotoma_core.review import decisions

        text = checked_text(suggestion_id, "A suggestion's id").strip()
        return self._session.write("reopen", lambda w: decisions.reopen(w, text))

    def undo(self, suggestion_id: str) -> Receipt:
        """Take back the decision on one suggestion, and leave any that were made together with it."""
        from neotoma_core.review import undoing

        return undoing.undo_one(self._session, checked_text(suggestion_id, "A suggestion's id").strip())

    def decisions(self, *, limit: int | None = 50, offset: int = 0) -> Page[Decision]:
        """List the verdicts so far, newest first."""
        part = window(limit, offset)
        with self._session.reading() as reader:
            history = decision_queries.decisions(reader)
        return Page[Decision](items=history[part.slice], total=len(history), offset=part.offset)

    def propose(self, kind: str, **details: Unpack[ProposalArguments]) -> Filed:
        """File a suggestion for the owner to decide on. It stands beside any card that has the same subject.

        What the data bears out only in part is filed too, with a lower confidence; `propose_all` drops it.
        """
        return queueing.propose(self._session, {"kind": kind, **details})

    def propose_all(
        self, suggestions: Iterable[Mapping[str, Json]] = (), *, model: str | None = None, read_token: str | None = None
    ) -> Vetted:
        """Vet suggestions, each the arguments of `propose`, and file those that hold as what their cards offer.

        `model` names the model behind them. `read_token` is that of a page of `material` whose texts were read.
        """
        from neotoma_core.review.advice import receiving

        if isinstance(suggestions, str | Mapping) or not isinstance(suggestions, Iterable):
            raise NeotomaError("suggestions must be a list of objects.", code="bad_argument", argument="suggestions")
        name = None if model is None else receiving.model_name(checked_text(model, "A model's name"))
        token = None if read_token is None else checked_text(read_token, "A token")
        return queueing.propose_all(self._session, list(suggestions), name, token)

    def material(self, offset: int = 0, *, size: int = 24_000) -> Material:
        """Return a page of what a model advises on, of about `size` characters. It marks nothing as read."""
        from neotoma_core.review.advice import pages

        part = window(size, offset)
        with self._session.reading() as reader:
            return pages.page(reader, part.offset, part.limit)

    def unread(self) -> Unread:
        """Count the notes and messages that no model has read."""
        from neotoma_core.review.advice.texts import Texts

        with self._session.reading() as reader:
            return Texts(reader).unread()

    def chat_prompt(self, offset: int = 0, *, queue: bool = True, texts: bool = True, size: int = 30_000) -> ChatPrompt:
        """Return a prompt to copy into any chat window: the `queue`, then unread `texts`, as far as they fit."""
        from neotoma_core.review.advice import pages

        part = window(size, offset)
        with self._session.reading() as reader:
            start = part.offset if queue else max(part.offset, pages.FIRST_TEXT)
            return pages.chat_prompt(reader, start, part.limit, with_texts=texts)

    def paste(self, reply: str, model: str) -> Vetted:
        """Vet and file the reply that a model gave to `chat_prompt`. One that cannot be read is refused."""
        from neotoma_core.review.advice import receiving

        return receiving.receive_reply(self._session, checked_text(reply, "A reply"), checked_text(model, "A model"))

    def outgoing(
        self, texts: Iterable[str] = (), *, suggestions: Iterable[str] | None = None, new_texts: bool = False
    ) -> Outgoing:
        """Show what `suggest` would send with the same arguments, and where. It sends nothing."""
        from neotoma_core.review.adviser.run import Run

        return Run(self._session, StoreSettings(self._session).get(), texts, suggestions, new_texts).outgoing()

    def suggest(
        self,
        texts: Iterable[str] = (),
        *,
        suggestions: Iterable[str] | None = None,
        new_texts: bool = False,
        allow_remote: bool = False,
        progress: Callable[[int, int], object] | None = None,
        cancel: Event | None = None,
    ) -> Advised:
        """Ask the model for facts in `texts` and advice on `suggestions`; with neither, on every card new to it.

        `new_texts` adds the notes and messages that no model has read to `texts`. Setting `cancel`, from another
        thread, stops the run. The answers so far are kept.
        """
        from neotoma_core.review.adviser.run import Run

        settings = StoreSettings(self._session)
        consent = (lambda host: settings.update(llm_allowed_host=host)) if allow_remote is True else None
        return Run(self._session, settings.get(), texts, suggestions, new_texts).ask(
            consent, progress or (lambda *_: None), cancel
        )

    def auto_promote(self) -> Promoted:
        """Run the promotion rule once, now, whether or not it is switched on."""
        from neotoma_core.review import promotion

        self._session.author.must_own("run the promotion rule")
        return promotion.run(self._session)


def _type(reader: Reader, given: str) -> str:
    """Return a type's name, which may so far stand only in a suggestion."""
    from neotoma_core.review.queue import waiting

    name = type_name(given)
    return name if any(name in _types_of(card) for card in waiting(reader)) else reader.lens(name).type


def _types_of(card: Suggestion) -> list[str]:
    """Return a card's type, with those that it would fold into that one."""
    folded = (one.entity_type for one in card.replaces)
    return [card.entity_type, *folded, *(card.type_definition.aliases if card.type_definition else ())]


def _edited(
    reader: Reader, given: str | Iterable[str] | Mapping[str, EditArguments], edits: Edits
) -> list[tuple[Suggestion, Edits]]:
    from neotoma_core.review.queue import find

    cards = _chosen(reader, list(given) if isinstance(given, Mapping) else given)
    if len(cards) > 1 and edits != Edits():
        raise NeotomaError("Edits apply to one suggestion. Approve it on its own.")
    each = given.items() if isinstance(given, Mapping) else ()
    own = {find(reader, name).id: _own_edits(name, arguments, edits) for name, arguments in each}
    return [(card, own.get(card.id, edits)) for card in cards]


def _own_edits(name: str, arguments: object, shared: Edits) -> Edits:
    if not isinstance(arguments, Mapping):
        raise NeotomaError(f"The edits of {quoted(name)} must be a mapping of arguments.", code="bad_argument")
    return checked(Edits, shared.model_dump(exclude_none=True) | dict(arguments))


def _cards(given: object) -> list[Suggestion]:
    cards: list[Json] = list(given) if isinstance(given, Iterable) else [None]
    if not all(isinstance(card, Suggestion) for card in cards):
        cause = "suggestions must be a list of the suggestions that pending or get returned."
        raise NeotomaError(cause, code="bad_argument", argument="suggestions")
    return cards


def _deciding(change: Writer) -> Reader:
    change.author.must_own("approve or reject a suggestion")
    return Reader(change.db, change.author.zone)


def _chosen(reader: Reader, given: str | Iterable[str]) -> list[Suggestion]:
    from neotoma_core.review.queue import find_all

    if not (cards := find_all(reader, given)):
        raise NeotomaError("No suggestion was named.", code="none_named", fix="`neotoma review pending` lists them.")
    return cards
