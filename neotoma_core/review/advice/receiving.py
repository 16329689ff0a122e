"""Files the advice that a connected assistant sends, or that the owner pastes from a chat window."""

from collections.abc import Sequence

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.model.requests import Proposal
from neotoma_core.model.values.text import Json, clip, counted
from neotoma_core.results import Filed, Vetted
from neotoma_core.review import proposals
from neotoma_core.review.advice.batch import MAX_SUGGESTIONS, Batch
from neotoma_core.review.advice.pasted import suggestions_in
from neotoma_core.review.advice.texts import Texts
from neotoma_core.review.advice.vetting import Source, Vetting
from neotoma_core.store import Session, decision_queries, writer


def model_name(given: str | None) -> str | None:
    """Return a model's name as the log keeps it."""
    return "".join(filter(str.isprintable, clip(given or "", 80))) or None


def receive(session: Session, source: Source, suggestions: Sequence[Json], read: str | None) -> Vetted:
    """Vet a batch, and log what is new in it as one change. The token `read` counts unless every suggestion fails."""
    if len(suggestions) > MAX_SUGGESTIONS:
        cause = f"A batch has at most {MAX_SUGGESTIONS} suggestions, and this has {len(suggestions):,}."
        raise NeotomaError(cause, code="too_large", fix="Send it in parts.", argument="suggestions")
    (db, author), warnings, reading, change_id = session, [], None, None
    with db.transaction(write=True), session.reading() as reader:
        batch = Batch(Vetting(reader, source), suggestions)
        if read and suggestions and not batch.subjects:
            warnings.append("No suggestion could be filed, so no text was marked as read.")
        elif read:
            try:
                reading = Texts(reader).reading(read)
            except NeotomaError as error:
                warnings.append(error.cause)
        texts_read = len(reading.texts) if reading else 0
        if (new := batch.new()) or texts_read:
            with writer.change(db, author, "suggest") as change:
                for subject in new:
                    batch.file(change, subject)
                if reading and texts_read:
                    change.add(reading)
            change_id = change.id
    counts = {"filed": len(batch.subjects), "dropped": len(suggestions) - len(batch.subjects), "texts_read": texts_read}
    return Vetted(change_id=change_id, items=batch.answered(change_id), warnings=warnings, **counts)


def receive_one(session: Session, proposal: Proposal) -> Filed:
    """File a suggestion that is possible, however little the data bears it out, unless its author has already."""
    db, author = session
    with db.transaction(write=True), session.reading() as reader:
        card = Vetting(reader, Source("agent", author.actor)).possible(proposal)
        earlier = [pair for pair in decision_queries.filed(reader, card.subject) if pair[1]["by"] == author.actor]
        if earlier and earlier[-1][1]["proposal"] == proposals.settled(card, proposal):
            return Filed(change_id=ids.change_id(earlier[-1][0]), suggestion=card)
        with writer.change(db, author, "suggest") as change:
            proposals.file(change, card, proposal)
    return Filed(change_id=change.id, suggestion=card)


def receive_reply(session: Session, reply: str, model: str) -> Vetted:
    """File the suggestions in a chat's reply under the name of its model."""
    session.author.must_own("paste a model's reply")
    if not (name := model_name(model)):
        raise NeotomaError("Say which model wrote the reply.", code="bad_argument", argument="model")
    parsed = suggestions_in(reply)
    vetted = receive(session, Source("model", name), parsed.suggestions, parsed.read if parsed.is_whole else None)
    if not parsed.is_whole:
        kept = f"Only its {counted(len(parsed.suggestions), 'complete suggestion')} could be read"
        vetted.warnings.append(f"The reply is cut off or damaged. {kept}, and no text was marked as read.")
    return vetted
