"""Reads the records and values that are typed, piped or named on a command line."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from neotoma_core.cli import terminal
from neotoma_core.errors import NeotomaError
from neotoma_core.model.values.text import Json, quoted


def records_from(words: list[str]) -> list[Json]:
    """Return the records that the arguments of `store` stand for."""
    if not words and (sys.stdin is None or sys.stdin.isatty()):
        raise typer.BadParameter("Give a type and FIELD=VALUE pairs, JSON or a file, or pipe JSON in.")
    if words in ([], ["-"]):
        return _records_in(sys.stdin.buffer.read() if sys.stdin else b"", "Standard input")
    first, looks_like_json = words[0], words[0].lstrip().startswith(("{", "["))
    if looks_like_json and len(words) > 1:
        raise typer.BadParameter("JSON is one argument. Put all of it in quotes.")
    if len(words) == 1 and os.path.exists(first):  # noqa: PTH110 - Path.exists raises for text too long for a name
        return _records_in(_read(first), first)
    if looks_like_json:
        return _records(first, "The argument")
    if len(words) == 1 and "=" not in first:
        raise NeotomaError(
            f"There is no file {first}. Name a JSON file, or give a type and its fields: "
            '`neotoma store task title="Call Ana"`.'
        )
    return [_record(words if "=" in first else [f"entity_type={first}", *words[1:]])]


def pairs(words: Iterable[str], form: str, example: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the value in each word of the form `name=value`."""
    for word in words:
        name, equals, value = word.partition("=")
        if not name or not equals:
            raise typer.BadParameter(f"{word!a} is not {form}. Write it as in {example}.")
        yield name, value


def _record(words: list[str]) -> dict[str, Json]:
    values: dict[str, list[str]] = {}
    for field, value in pairs(words, "FIELD=VALUE", 'title="Call Ana", with quotes around a value that has spaces'):
        values.setdefault(field, []).append(value)
    return {field: given[0] if len(given) == 1 else given for field, given in values.items()}


def text_of(path: str) -> str:
    """Return the text of a file, or of standard input for `-`."""
    piped = path == "-"
    data = (
        (sys.stdin.buffer.read() if sys.stdin else b"") if piped else _read(path, "Name the file that holds the text.")
    )
    with _decoded(data, "Standard input" if piped else path) as text:
        return text


def _read(path: str, fix: str = "Name a JSON file.") -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise NeotomaError(f"{path} cannot be read: {error.strerror}. {fix}") from None


def _records_in(data: bytes, origin: str) -> list[Json]:
    with _decoded(data, origin) as text:
        return _records(text, origin)


@contextmanager
def _decoded(data: bytes, origin: str) -> Iterator[str]:
    """Give the bytes' text, and warn of a guessed encoding unless the text is then refused."""
    from neotoma_core.importers.decoding import decode

    # The reader's own fixes name --encoding, which only `neotoma import` has.
    try:
        text, warnings = decode(io.BytesIO(data), origin, None)
    except NeotomaError as error:
        raise NeotomaError(error.cause, code=error.code, fix="Save it as UTF-8.", **error.details) from None
    yield "".join(text.pieces())
    for warning in warnings:
        terminal.note(f"Warning: {getattr(warning, 'cause', warning)} If that is wrong, save it as UTF-8.")


def _records(text: str, origin: str) -> list[Json]:
    values = _values(text, origin, "Give an object, an array of objects or JSON Lines; `neotoma import` reads CSV.")
    return [record for value in values for record in (value if type(value) is list else [value])]


def json_value(text: str) -> Json:
    """Return the one JSON value in a text."""
    fix = "Mend it, or drop --json-value to give it as text."
    values = _values(text, "The value", fix)
    if len(values) != 1:
        raise NeotomaError(f"{quoted(text)} is not one JSON value. {fix}")
    return values[0]


def _values(text: str, origin: str, fix: str) -> list[Json]:
    """Return the JSON values that follow one another in a text."""
    from neotoma_core.importers.tables.json.syntax import skip_space
    from neotoma_core.model.records import JSON_DECODER

    values, position = [], 0
    try:
        while (position := skip_space(text, position)) < len(text):
            value, position = JSON_DECODER.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        raise NeotomaError(
            f"{origin} is not valid JSON: {reason} at line {error.lineno}, column {error.colno}. {fix}"
        ) from None
    except RecursionError:
        raise NeotomaError(f"{origin} is nested too deeply. Flatten it.") from None
    except ArithmeticError:
        raise NeotomaError(f"{origin} holds a number that cannot be read. Put it in quotes.") from None
    except ValueError as error:
        raise NeotomaError(f"{origin} cannot be read: {error}. Keep one of them.") from None
    return values
