"""One run of the adviser: read what to ask, ask with no transaction open, then log it all as one change."""

from collections.abc import Callable, Iterable
from contextlib import closing

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.results import Advised, Outgoing, Prompt, Settings
from neotoma_core.review import proposals
from neotoma_core.review.adviser.endpoint import Endpoint, endpoint_of
from neotoma_core.review.adviser.questions import Question, questions
from neotoma_core.review.adviser.replies import Reply
from neotoma_core.review.adviser.vetting import Vetting
from neotoma_core.review.waiting import waiting
from neotoma_core.store import Session, writer

Answered = list[tuple[Question, Reply]]


def _planned(
    session: Session, chosen: Settings, texts: Iterable[str], suggestions: Iterable[str] | None
) -> tuple[Endpoint, list[Question]]:
    session.author.must_own("ask a model for advice")
    endpoint = endpoint_of(chosen)
    with session.reading() as reader:
        return endpoint, questions(reader, endpoint.model, texts, suggestions)


def outgoing(session: Session, chosen: Settings, texts: Iterable[str], suggestions: Iterable[str] | None) -> Outgoing:
    """Return what a run would send, and where."""
    endpoint, asked = _planned(session, chosen, texts, suggestions)
    return Outgoing(**endpoint._asdict(), prompts=[Prompt(subject=one.subject, text=one.text) for one in asked])


def suggest(
    session: Session,
    chosen: Settings,
    texts: Iterable[str],
    suggestions: Iterable[str] | None,
    allow_remote: bool,
    remember_host: Callable[[str], object],
    progress: Callable[[int, int], object] | None,
) -> Advised:
    """Ask the model, and file what is usable. Whatever stops a run, the answers so far are kept."""
    endpoint, asked = _planned(session, chosen, texts, suggestions)
    if endpoint.needs_consent:
        if allow_remote is not True:
            raise NeedsChoice(
                f"{endpoint.host} is not this machine, and nothing has been sent to it.",
                code="needs_consent",
                fix="See what would be sent with `neotoma review suggest --dry-run`, "
                "then agree once with `--allow-remote`.",
                argument="allow_remote",
                choices=[True],
                host=endpoint.host,
            )
        remember_host(endpoint.host)
    answered: Answered = []
    warnings = []
    try:
        if asked:
            _ask(endpoint, asked, answered, progress or (lambda done, total: None))
    except NeotomaError as error:
        if not answered:
            raise
        warnings.append(f"Stopped after {len(answered)} of {len(asked)} prompts, whose answers are kept. {error}")
    except BaseException:
        _keep(session, endpoint, answered, [])
        raise
    return _keep(session, endpoint, answered, warnings)


def _ask(endpoint: Endpoint, asked: list[Question], answered: Answered, progress: Callable[[int, int], object]) -> None:
    # The one lazy import: storing and reading must never load a model's client.
    from neotoma_core.review.adviser.client import Client

    with closing(Client(endpoint)) as client:
        progress(0, len(asked))
        for question in asked:
            answered.append((question, client.ask(question.text, question.schema)))
            progress(len(answered), len(asked))


def _keep(session: Session, endpoint: Endpoint, answered: Answered, warnings: list[str]) -> Advised:
    """Log the calls, and file their advice as far as it holds for the store as it is now."""
    if not answered:
        return Advised(change_id=None, items=[], total=0, calls=0, dropped=[], warnings=warnings)
    db, author = session
    with db.transaction(write=True), session.reading() as reader:
        vetting = Vetting(reader, endpoint.model)
        usable = [vetting.usable(question, reply) for question, reply in answered]
        with writer.change(db, author, "suggest") as change:
            for (question, reply), found in zip(answered, usable, strict=True):
                call = {"model": endpoint.model, "host": endpoint.host, "subject": question.subject}
                said = {"prompt": question.text, "reply": reply.text, "cut_off": reply.is_cut_off}
                seq = change.append("consultation", call | said | {"entities": question.entities})
                for card, proposal in found:
                    proposals.file(change, card, proposal, consultation=seq)
    filed = {card.subject for found in usable for card, _ in found}
    with session.reading() as reader:
        items = [card.model_copy(deep=True) for card in waiting(reader) if card.subject in filed]
    return Advised(
        change_id=change.id,
        items=items,
        total=len(items),
        calls=len(answered),
        dropped=vetting.dropped,
        warnings=warnings + [question.warning for question, _ in answered if question.warning],
    )
