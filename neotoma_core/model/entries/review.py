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
        schema = redactor.masked(self.schema, "description")
        if "fields" in schema:
            schema["fields"] = {name: _without_name(field, redactor) for name, field in schema["fields"].items()}
        return redactor.masked(self.payload, "reason") | {"schema": schema}


def _without_name(field: Payload, redactor: Redactor) -> Payload:
    """Return a field's definition without the choices that name an entity. With none left, it holds text."""
    field = redactor.masked(field, "description")
    if redactor.mentions(field.get("default")):
        del field["default"]
    if not redactor.mentions([field.get("choices"), field.get("synonyms")]):
        return field
    choices = [one for one in field["choices"] if not redactor.mentions(one)]
    synonyms = {
        choice: [one for one in others if not redactor.mentions(one)]
        for choice, others in field.get("synonyms", {}).items()
        if choice in choices
    }
    return field | {"type": "choice" if choices else "text", "choices": choices, "synonyms": synonyms}


class Suggestion(Kind, name="suggestion"):
    """What an agent or a model proposed. A server's model has the position of its `consultation`.

    One that is `offered` takes the place of the rules' version. `model` is the one that an agent says it runs on.
    """

    suggestion: str
    origin: str
    by: str | None
    proposal: Mapping[str, Json] = EMPTY
    consultation: int | None = None
    offered: bool = False
    model: str | None = None

    def project(self) -> Rows:
        return {"suggestions": (self.seq, self.in_change, self.suggestion)}

    def describe(self, context: Context) -> str:
        count, about = context.how_many(Suggestion), self.proposal.get("field") or self.proposal.get("entity_type")
        return f"Filed {counted(count, 'suggestion')}" + (f" about {quoted(about)}" if about and count == 1 else "")

    def redact(self, redactor: Redactor) -> Payload:
        if redactor.is_proposed(self.proposal):
            return {"erased": True}
        reason = {"proposal": redactor.masked(dict(self.proposal), "reason")} if self.proposal else {}
        return redactor.all_or_nothing(self.payload | reason)


class Consultation(Kind, name="consultation"):
    """A call to a model, with the `entities` that its prompt quotes."""

    model: str
    host: str
    subject: str
    prompt: str
    reply: str
    cut_off: bool
    entities: list[str]

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.all_or_nothing(self.payload)

    def describe(self, context: Context) -> str:
        return f"Filed {counted(context.how_many(Suggestion), 'suggestion')}"


class Reading(Kind, name="reading"):
    """That a model has read some `texts`, given by their entities' numbers, as they were at the position `until`."""

    texts: list[int]
    until: int

    redact = Kind.holds_no_text

    def project(self) -> Rows:
        return {"readings": (self.seq, self.in_change)}

    def describe(self, context: Context) -> str:
        return f"A model read {counted(len(self.texts), 'text')}"


class Decision(Kind, name="decision"):
    """A verdict, with enough to list it after its suggestion has left the queue. A conflict has its `entity`.

    Verdicts that were given at once, each in a change of its own, have the first of those changes as their `batch`.
    """

    suggestion: str
    verdict: str
    reason: str
    kind: str
    entity_type: str
    field: str | None
    title: str
    entity: str | None = None
    batch: int | None = None

    def refers_to(self) -> set[str]:
        return {self.entity} if self.entity else set()

    def project(self) -> Rows:
        return {"decisions": (self.seq, self.in_change, self.suggestion, self.verdict, self.entity)}

    def describe(self, context: Context) -> str:
        count, verdict = context.how_many(Decision), self.verdict.capitalize()
        return f"{verdict} {counted(count, 'suggestion')}" if count > 1 else f"{verdict}: {self.title}"

    def redact(self, redactor: Redactor) -> Payload:
        new = redactor.masked(self.payload, "title", "reason", "field")
        if redactor.holds_id(self.entity):
            new["title"] = ERASED
        # The reason for a verdict on the entity is about it, whether or not it names it.
        return new | {"reason": ERASED} if self.reason and new["title"] != self.title else new
