"""The shapes that a model must answer in, and how an answer is taken out of a reply."""

import json
from typing import Annotated, Literal, NamedTuple, TypeAlias, TypeVar

import orjson
from pydantic import BaseModel, Field, ValidationError

from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json
from neotoma_core.review.advice.pasted import UNREADABLE, without_thinking

MAX_REPLY = 30_000
MAX_FIELDS = 20

Name: TypeAlias = Annotated[str, Field(max_length=60)]
Sentence: TypeAlias = Annotated[str, Field(max_length=300)]
# A ref is left to the owner: the values alone cannot show that one fits.
ValueType: TypeAlias = Literal[
    "text", "integer", "decimal", "boolean", "date", "datetime", "email", "phone", "url", "choice", "json"
]


class Reply(NamedTuple):
    """What a model said, and whether it ran out of room. `fault` says why there is no answer, if the server told."""

    text: str
    is_cut_off: bool
    fault: str = ""


class Column(BaseModel):
    """Advice on the values under one key."""

    key: Name
    name: Name
    type: ValueType
    description: Sentence = ""


class FieldAnswer(Column):
    """Advice on a key of a type that has a schema."""

    aliases: list[Name] = Field([], max_length=3)
    same_as: Name | None = None


class TypeAnswer(BaseModel):
    """Advice on a type that has no schema."""

    key: Name
    name: Name
    description: Sentence = ""
    fields: list[Column] = Field([], max_length=MAX_FIELDS)
    same_as: Name | None = None


class QuotedFact(BaseModel):
    """One thing that a text says."""

    quote: Sentence
    about: Annotated[str, Field(max_length=100)]
    type: Name
    field: Name
    value: Sentence | bool | int | float


class FactsAnswer(BaseModel):
    """What a text says."""

    facts: list[QuotedFact] = Field(max_length=8)


class AnyFacts(BaseModel):
    """What a text says, with each fact still to be checked, so that one bad fact does not cost the rest."""

    facts: list[Json] = Field(max_length=50)


Answer = TypeVar("Answer", bound=BaseModel)


def schema_of(shape: type[BaseModel], **options: list[Json]) -> dict[str, Json]:
    """Return a shape as a strict JSON Schema. `options` limits a property, at any depth, to some values."""
    whole = shape.model_json_schema()

    def strict(node: dict[str, Json]) -> dict[str, Json]:
        if "$ref" in node:
            node = whole["$defs"][node["$ref"].rpartition("/")[2]]
        node = {key: part for key, part in node.items() if key not in ("$defs", "title", "description", "default")}
        if "items" in node:
            node["items"] = strict(node["items"])
        if parts := node.get("properties"):
            named = {name: {"enum": options[name]} if name in options else strict(parts[name]) for name in parts}
            node |= {"properties": named, "required": list(named), "additionalProperties": False}
        return node

    return strict(whole)


def in_form(given: Json, shape: type[Answer]) -> Answer:
    """Return part of a reply in its shape, or refuse it. A null counts as left out."""
    try:
        return shape.model_validate({k: v for k, v in given.items() if v is not None} if type(given) is dict else given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:1]))
        raise NeotomaError(f"The reply is not in the form asked for ({place}: {first['msg']}).") from None


def answer_in(reply: Reply, shape: type[Answer]) -> Answer:
    """Return the answer in a reply, past any thinking, chat and code fences, or refuse the reply."""
    if reply.fault:
        raise NeotomaError(reply.fault, code=UNREADABLE)
    if len(reply.text) > MAX_REPLY:
        raise NeotomaError(f"The reply is longer than {MAX_REPLY:,} characters.", code=UNREADABLE)
    if reply.is_cut_off:
        raise NeotomaError("The reply was cut off.", code=UNREADABLE)
    text = without_thinking(reply.text.strip())
    fault, end = "The reply holds no complete JSON object.", 0
    while (start := text.find("{", end)) >= 0:
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
            # Read again, since the standard library lets NaN and lone surrogates through.
            return in_form(orjson.loads(text[start:end]), shape)
        except NeotomaError as error:
            fault = str(error)
        except (ValueError, RecursionError):
            end = max(end, start + 1)
    raise NeotomaError(fault, code=UNREADABLE)
