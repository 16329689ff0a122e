"""One run of the adviser: read what to ask, ask with no transaction open, then log it all as one change."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import zip_longest
from threading import Event

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.model.entries.review import Consultation, Reading
from neotoma_core.model.requests import several
from neotoma_core.results import Advised, Dropped, Outgoing, Prompt, Settings
from neotoma_core.review.advice.batch import Batch
from neotoma_core.review.advice.texts import Texts
from neotoma_core.review.advice.vetting import Source, Vetting
from neotoma_core.review.adviser import whole
from neotoma_core.review.adviser.answers import Answer
from neotoma_core.review.adviser.calls import Call, plan_calls
from neotoma_core.review.adviser.connection import connected
from neotoma_core.review.adviser.endpoint import Endpoint, endpoint_of
from neotoma_core.review.adviser.replies import Reply
from neotoma_core.review.queue import waiting
from neotoma_core.store import Reader, Session, chain, writer

MAX_TEXTS = 1_000

_FIX = "See what would be sent with `neotoma review suggest --dry-run`, then agree once with `--allow-remote`."


class Run:
    """The calls that there are to make on some texts and cards. Nothing is sent until `ask`."""

    def __init__(
        self, session: Session, chosen: Settings, texts: Iterable[str], cards: Iterable[str] | None, new_texts: bool
    ) -> None:
        session.author.must_own("ask a model for advice")
        self._session, self._endpoint = session, endpoint_of(chosen)
        self._answered: list[tuple[Call, Reply]] = []
        self._warnings: list[str] = []
        model, picked = self._endpoint.model, several(() if texts is None else texts)
        # A server on this machine often has a context of only a few thousand tokens.
        reads_much = not self._endpoint.is_local if chosen.llm_whole_types is None else chosen.llm_whole_types
        with session.reading() as reader:
            self._position = chain.head(reader.db)
            # A lone key has no others to be judged with, so it gets the shorter prompt unless the owner has chosen.
            by_column = not reads_much or (chosen.llm_whole_types is None and _is_one_key(reader))
            if picked or cards is not None or (by_column and not new_texts):
                self._calls = plan_calls(reader, model, picked, cards)
            else:
                self._calls = [] if new_texts else list(whole.on_queue(reader, model))
            if new_texts:
                self._calls += self._on_new_texts(reader, reads_much)

    def _on_new_texts(self, reader: Reader, reads_much: bool) -> list[Call]:
        texts = Texts(reader)
        if len(numbers := texts.numbers()) > MAX_TEXTS:
            self._warnings.append(f"A run reads the latest {MAX_TEXTS:,} of the {len(numbers):,} new texts.")
        if reads_much:
            return list(whole.on_texts(reader, texts, set(numbers[:MAX_TEXTS])))
        latest = [reader.entities.candidate(number).id for number in reversed(numbers[:MAX_TEXTS])]
        return plan_calls(reader, self._endpoint.model, latest, ())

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
                self._keep([])
            raise
        return self._keep(warnings)

    def _send(self, progress: Callable[[int, int], object], cancel: Event) -> None:
        with connected(self._session.db, self._endpoint) as client:
            progress(0, len(self._calls))
            for call in self._calls:
                self._answered.append((call, client.ask(call.text, call.schema, cancel)))
                progress(len(self._answered), len(self._calls))

    def _keep(self, warnings: list[str]) -> Advised:
        """Log the calls, and file their advice as far as it holds for the store as it is now."""
        if not self._answered:
            return Advised(change_id=None, items=[], total=0, calls=0, dropped=[], warnings=warnings)
        (db, author), model = self._session, self._endpoint.model
        with db.transaction(write=True), self._session.reading() as reader:
            answers = [Answer(reader, call, reply) for call, reply in self._answered]
            unusable = [one for answer in answers for one in answer.dropped]
            if not any(answer.is_whole or answer.suggestions for answer in answers):
                cause = f"No answer of {model} could be used, so nothing was filed. {unusable[0].reason}"
                fix, details = "Try again, or choose another model.", [one.model_dump() for one in unusable]
                raise NeotomaError(" ".join([cause, *warnings]), code="model_unusable", fix=fix, dropped=details)
            asked_in = [number for number, answer in enumerate(answers) for _ in answer.suggestions]
            suggestions = [one for answer in answers for one in answer.suggestions]
            batch, reading = Batch(Vetting(reader, Source("model", model)), suggestions), self._reading(reader, answers)
            call_on, new = {subject: asked_in[place] for place, subject in batch.subjects.items()}, batch.new()
            with writer.change(db, author, "suggest") as change:
                for number, (call, reply) in enumerate(self._answered):
                    seq = change.add(_consultation(self._endpoint, call, reply))
                    for subject in (one for one in new if call_on[one] == number):
                        # A model that saw one column is often a small one, so its advice only stands beside the rules'.
                        batch.file(change, subject, seq, offered=whole.is_whole(call))
                if reading.texts:
                    change.add(reading)
        dropped = []
        for one in batch.answered(change.id):
            dropped += one.left_out if one.filed else [Dropped(subject=one.subject, reason=one.reason, code=one.code)]
        with self._session.reading() as reader:
            items = [card.model_copy(deep=True) for card in waiting(reader) if card.subject in call_on]
        warnings += [call.warning for call, _ in self._answered if call.warning] + self._warnings
        counts = {"total": len(items), "calls": len(answers), "texts_read": len(reading.texts)}
        return Advised(change_id=change.id, items=items, dropped=dropped + unusable, warnings=warnings, **counts)

    def _reading(self, reader: Reader, answers: list[Answer]) -> Reading:
        """Return the entry for the texts of which every part got an answer that could be read."""
        done, open_ = set[str](), set[str]()
        for call, answer in zip_longest(self._calls, answers):
            of_batch = (one["id"] for one in call.data.get("texts", ()))
            texts = of_batch if whole.is_whole(call) else () if call.card else call.entities
            (done if answer and answer.is_whole else open_).update(texts)
        found = filter(None, map(reader.entities.get, sorted(done - open_)))
        return Texts(reader).of([one.n for one in found], self._position)


def _is_one_key(reader: Reader) -> bool:
    return [bool(card.definition) for card in waiting(reader)] == [True]


def _consultation(endpoint: Endpoint, call: Call, reply: Reply) -> Consultation:
    return Consultation(
        model=endpoint.model,
        host=endpoint.host,
        subject=call.subject,
        prompt=call.text,
        reply=reply.text,
        cut_off=reply.is_cut_off,
        entities=call.entities,
    )
