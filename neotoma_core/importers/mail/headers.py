"""What a mail's headers say. The library's modern policy is slow, and fails on raw UTF-8 and on broken addresses."""

import re
from contextlib import suppress
from datetime import UTC
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import NamedTuple

from neotoma_core.importers.decoding import text_of
from neotoma_core.importers.one_type import instant_of
from neotoma_core.model.values.times import Unreadable, read_moment
from neotoma_core.model.values.types import READERS

_MAX_HEADER = 100_000
_WORD = r"=\?[\w*.:-]+\?[bBqQ]\?[ ->@-~]*\?="
_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_SPELT_OUT = re.compile(r"(^|[<,] ?)([\w.+=-]+) at ([\w-]+(?:\.[\w-]+)+)")
_ADDRESS = re.compile(r"(?<![\w.+'=-])[\w.+'=-]+@[\w.-]+\w")


class Person(NamedTuple):
    """A display name and a valid address, of which one may be empty."""

    name: str
    address: str


class Headers:
    """The headers of a mail, as text."""

    def __init__(self, message: Message) -> None:
        self._envelope = message.get_unixfrom() or ""
        self._values: dict[str, list[str]] = {}
        for name, value in message.raw_items():
            self._values.setdefault(name.lower(), []).append(value[:_MAX_HEADER])

    def all(self, name: str) -> list[str]:
        """Return each value of a header on one line, with its encoded words as they are."""
        return [" ".join(raw_text(value).split()) for value in self._values.get(name, ())]

    def text(self, name: str) -> str:
        """Return the first value of a header, decoded."""
        return decoded_words(next(filter(None, self.all(name)), ""))

    def ids(self, name: str) -> list[str]:
        """Return the message ids in a header, without their brackets."""
        value = " ".join(self.all(name))
        found = re.findall(r"<([^<>]*)>", value) or [word for word in value.split() if "@" in word or word == value]
        return [one.replace(" ", "") for one in found if one.strip()]

    def people(self, *names: str) -> list[Person]:
        """Return the people that some headers name."""
        return [person for name in names for value in self.all(name) for person in _people(value)]

    def written_at(self) -> str | None:
        """Return the time that the sender gave."""
        return _instant(self.text("date"))

    def received_at(self) -> str | None:
        """Return the time at which the first server took the mail."""
        return next(filter(None, (_instant(one.rpartition(";")[2]) for one in reversed(self.all("received")))), None)

    def filed_at(self) -> str | None:
        """Return the time on the mail's separator in an mbox."""
        found = re.search(r"(\w{3}) +(\d\d?) +(\d\d?:[\d:]+) +(?:(\S+) +)?(\d{4})", self._envelope)
        return _instant(found.expand(r"\2 \1 \5 \3 \4")) if found else None


def raw_text(value: str) -> str:
    """Return a header's text with the bytes that the parser could not read decoded."""
    if value.isascii():
        return text_of(value.encode(), "iso-2022-jp") if "\x1b$" in value else value
    data = value.encode(errors="surrogateescape")
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")  # RFC 6532 allows this encoding and no other.
    return text_of(data)


def decoded_words(value: str) -> str:
    """Return text with its encoded words decoded, on one line."""

    def decoded(found: re.Match[str]) -> str:
        with suppress(HeaderParseError, ValueError):
            return "".join(text_of(data, (name or "").partition("*")[0]) for data, name in decode_header(found[0]))
        return found[0]

    return " ".join(_WORDS.sub(decoded, value).split())


def _people(value: str) -> list[Person]:
    if "@" not in value:
        # List archives write "ana at example.com", and a few programs encode the address along with the name.
        value = _SPELT_OUT.sub(r"\1\2@\3", decoded_words(value))
    pairs = []
    with suppress(RecursionError):
        pairs = getaddresses([value])
    people = [Person(decoded_words(name).strip("'\" "), _valid(address)) for name, address in pairs]
    if value.count("@") == 1 and (whole := re.fullmatch(r'([^"<>:]*)<([^<>]+)>', value)):
        people = [Person(decoded_words(whole[1]).strip("' "), _valid(whole[2]))]  # The name may hold a comma.
    found = [person for person in people if person.address]
    found = found or [Person("", _valid(address)) for address in _ADDRESS.findall(value) if _valid(address)]
    return found or [Person(decoded_words(value), "")]


def _valid(address: str) -> str:
    with suppress(Unreadable):
        return str(READERS["email"](address, UTC))
    return ""


def _instant(text: str) -> str | None:
    for read in (read_moment, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, IndexError):
            return instant_of(read(text.strip()), UTC)
    return None
