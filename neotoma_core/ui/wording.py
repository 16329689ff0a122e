"""Turns the store's names and messages into the words of the pages."""

from datetime import date

from neotoma_core.model.entries import OWNER
from neotoma_core.model.schema.definition import Field
from neotoma_core.model.values.text import counted
from neotoma_core.ui import advice

KINDS = {
    "field": "New field",
    "type": "New type",
    "alias": "Another name",
    "retype": "Changed field",
    "duplicate": "Duplicate",
    "conflict": "Conflict",
    "fact": "Fact",
}
POLICIES = {"latest": "Latest wins", "earliest": "Earliest wins", "priority": "Yours wins", "union": "Keep them all"}

_TYPES = {
    "integer": "whole number",
    "decimal": "number",
    "boolean": "yes or no",
    "datetime": "date and time",
    "email": "email address",
    "phone": "phone number",
    "url": "web address",
    "ref": "link",
    "json": "nested data",
}


def plain(message: str) -> str:
    """Return a message of the store without the ids and flags of the command line."""
    return "".join(piece.words for piece in advice.pieces(message))


def label(name: str) -> str:
    """Return the name of a type or a field as words: `due_date` gives `Due date`."""
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def type_words(field_type: str) -> str:
    """Return a field's type as the owner would say it."""
    return _TYPES.get(field_type, field_type)


def kind_of(field: Field) -> str:
    """Return what a field holds."""
    kind = type_words(field.type)
    return f"{kind}, several" if field.list else kind


def actor(name: str) -> str:
    """Return who wrote, as the owner would say it."""
    return "you" if name == OWNER else name


def day(when: date) -> str:
    """Return a day as `5 Mar 2027`."""
    return f"{when.day} {when:%b} {when.year}"


def size(count: int) -> str:
    """Return a number of bytes as `1.4 MB`."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if count >= scale:
            return f"{count / scale:,.1f} {unit}"
    return counted(count, "byte")
