"""One run of the adviser: read what to ask, ask with no transaction open, then log it all as one change."""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from threading import Event

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.entries.review import Consultation
from neotoma_core.results import Advised, Outgoing, Prompt, Settings
from neotoma_core.review import proposals
from neotoma_core.review.adviser.calls import Call, plan_calls
from neotoma_core.review.adviser.endpoint import Endpoint, endpoint_of
from neotoma_core.review.adviser.replies import Reply
from neotoma_core.review.adviser.vetting import Vetting
from neotoma_core.review.queue import waiting
from neotoma_core.store import Session, writer

_FIX = "See what would be sent with `neotoma review suggest --dry-run`, then agree once with `--allow-remote`."


class Run:
    """The calls that there are to make on some texts and cards. Nothing is sent until `ask`."""

    def __init__(self, session: Session, chosen: Settings, texts: Iterable[str], cards: Iterable[str] | None) -> None:
        session.author.must_own("ask a model for advice")
        self._session, self._endpoint = session, endpoint_of(chosen)
        self._answered: list[tuple[Call, Reply]] = []
        with session.reading() as reader:
            self._calls = plan_calls(reader, self._endpoint.model, texts, cards)

    def outgoing(self) -> Outgoing:
        """Return what `ask` would send, and where."""
        prompts = [Prompt(subject=call.subject, text=call.text) for call in self._calls]
        return Outgoing(**self._endpoint._asdict(), prompts=prompts)

    def ask(
        self, consent: Callable[[str], object] | None, progress: Callable[[int, int], object], cancel: Event | None
    ) -> Advised:
        """Ask the model, and file what is usable. Whatever stops a run, the answers so far are kept.

        A host that the owner has not yet allowed needs `consent`, which is called with it before anything is sent.
        """
        if self._endpoint.needs_consent:
            host = self._endpoint.host
            if not consent:
                cause = f"{host} is not this machine, and nothing has been sent to it."
                raise NeedsChoice(
                    cause, code="needs_consent", fix=_FIX, argument="allow_remote", choices=[True], host=host
                )
            consent(host)
        warnings = []
        try:
            if self._calls:
                self._send(progress, cancel or Event())
        except NeotomaError as error:
            if not self._answered:
                raise
            stopped = f"Stopped after {len(self._answered)} of {len(self._calls)} prompts, whose answers are kept. "
            warnings.append(str(error.within(stopped)))
        except BaseException:
            with suppress(NeotomaError):
                _keep(self._session, self._endpoint, self._answered, [])
            raise
        return _keep(self._session, self._endpoint, self._answered, warnings)

    def _send(self, progress: Callable[[int, int], object], cancel: Event) -> None:
        # The one lazy import: storing and reading must never load a model's client.
        from neotoma_core.review.adviser.client import Client

        with closing(Client(self._endpoint)) as client:
            progress(0, len(self._calls))
            for call in self._calls:
                self._answered.append((call, client.ask(call.text, call.schema, cancel)))
                progress(len(self._answered), len(self._calls))


def _keep(session: Session, endpoint: Endpoint, answered: list[tuple[Call, Reply]], warnings: list[str]) -> Advised:
    """Log the calls, and file their advice as far as it holds for the store as it is now."""
    if not answered:
        return Advised(change_id=None, items=[], total=0, calls=0, dropped=[], warnings=warnings)
    db, author = session
    with db.transaction(write=True), session.reading() as reader:
        vetting = Vetting(reader, endpoint.model)
        usable = [vetting.usable(call, reply) for call, reply in answered]
        if vetting.unreadable == len(answered):
            cause = f"No answer of {endpoint.model} could be used, so nothing was filed. {vetting.dropped[0].reason}"
            dropped = [one.model_dump() for one in vetting.dropped]
            fix = "Try again, or choose another model."
            raise NeotomaError(" ".join([cause, *warnings]), code="model_unusable", fix=fix, dropped=dropped)
        with writer.change(db, author, "suggest") as change:
            for (call, reply), found in zip(answered, usable, strict=True):
                entry = Consultation(
                    model=endpoint.model,
                    host=endpoint.host,
                    subject=call.subject,
                    prompt=call.text,
                    reply=reply.text,
                    cut_off=reply.is_cut_off,
                    entities=call.entities,
                )
                seq = change.add(entry)
                for card, proposal in found:
                    proposals.file(change, card, proposal, consultation=seq)
    filed = {card.subject for found in usable for card, _ in found}
    with session.reading() as reader:
        items = [card.model_copy(deep=True) for card in waiting(reader) if card.subject in filed]
    warnings += [call.warning for call, _ in answered if call.warning]
    counts = {"total": len(items), "calls": len(answered)}
    return Advised(change_id=change.id, items=items, dropped=vetting.dropped, warnings=warnings, **counts)
