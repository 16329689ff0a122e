"""Entries about schemas, and about the suggestions that change them."""

from collections.abc import Mapping

from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.history import EMPTY
from neotoma_core.model.redaction import ERASED, Redactor
from neotoma_core.model.values.text import Json, counted, quoted


class SchemaChange(Kind, name="schema"):
    """A version of a type's schema. `base` is the position of the one that it was made from."""

    schema: Payload
    base: int | None
    reason: str

    def project(self) -> Rows:
        return {"schemas": (self.seq, self.in_change, self.schema["name"])}

    def describe(self, context: Context) -> str:
        return f"Changed the schema of {self.schema['name']}"

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.masked(self.payload, "reason")


class Suggestion(Kind, name="suggestion"):
    """What an agent or a model proposed. A model's has the position of its `consultation`."""

    suggestion: str
    origin: str
    by: str | None
    proposal: Mapping[str, Json] = EMPTY
    consultation: int | None = None

    def project(self) -> Rows:
        return {"suggestions": (self.seq, self.in_change, self.suggestion)}

    def describe(self, context: Context) -> str:
        count, about = context.how_many(Suggestion), self.proposal.get("field") or self.proposal.get("entity_type")
        return f"Filed {counted(count, 'suggestion')}" + (f" about {quoted(about)}" if about and count == 1 else "")

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.all_or_nothing(self.payload)


class Consultation(Kind, name="consultation"):
    """A call to a model, with the `entities` that its prompt quotes."""

    model: str
    host: str
    subject: str
    prompt: str
    reply: str
    cut_off: bool
    entities: list[str]
    redact = Suggestion.redact

    def describe(self, context: Context) -> str:
        return f"Filed {counted(context.how_many(Suggestion), 'suggestion')}"


class Decision(Kind, name="decision"):
    """A verdict, with enough about its suggestion to list it after that has left the queue."""

    suggestion: str
    verdict: str
    reason: str
    kind: str
    entity_type: str
    field: str | None
    title: str

    def project(self) -> Rows:
        return {"decisions": (self.seq, self.in_change, self.suggestion, self.verdict)}

    def describe(self, context: Context) -> str:
        count, verdict = context.how_many(Decision), self.verdict.capitalize()
        return f"{verdict} {counted(count, 'suggestion')}" if count > 1 else f"{verdict}: {self.title}"

    def redact(self, redactor: Redactor) -> Payload:
        new = redactor.masked(self.payload, "title", "reason")
        # The reason for a verdict on the entity is about it, whether or not it names it.
        return new | {"reason": ERASED} if self.reason and new["title"] != self.title else new
