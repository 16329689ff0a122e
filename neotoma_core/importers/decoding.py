"""Turns bytes into text: in the encoding that was given or declared, else in the one that chardet detects."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import BinaryIO

from neotoma_core.errors import NeedsChoice
from neotoma_core.model.values.text import quoted
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice

_CHUNK = 1 << 18
_SHORT, _START, _BLOCK, _SAMPLE = 1024, 64, 16, 1 << 16
# The fewer candidates chardet has, the more often it is right about a short file.
_CANDIDATES = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1252", "cp1250", "cp1251", "mac-roman", "cp850", "cp932", "cp949", "gb18030",
)  # fmt: skip
_WITH_BOM = ("utf-8-sig", "utf-16", "utf-32")
# As on the web, the name of a narrow character set stands for the wider one that programs really write.
_WIDER = {
    "iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext", "tis-620": "cp874", "windows-874": "cp874", "windows-31j": "cp932",
    "iso-8859-8-i": "iso8859-8",
}  # fmt: skip
_SURROGATE = re.compile("[\ud800-\udfff]")
_EXAMPLES = "such as utf-8, cp1252 or shift_jis"


@dataclass(frozen=True)
class Text:
    """A file whose encoding is known, to be read from its start any number of times."""

    stream: BinaryIO
    name: str
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield each physical line without its end, which is LF, CRLF, CR CR LF or CR."""
        start: list[str] = []
        for piece in self.pieces():
            *whole, rest = piece.split("\n")
            if whole:
                whole[0] = "".join([*start, whole[0]])
                start = []
                yield from whole
            start.append(rest)
        if last := "".join(start):
            yield last

    def pieces(self) -> Iterator[str]:
        """Yield the text in pieces, with LF for every line end and without a byte-order mark."""
        held = ""
        for index, piece in enumerate(codecs.iterdecode(_chunks(self.stream), self.encoding, "replace")):
            piece = held + (piece if index else piece.lstrip("\ufeff"))
            # A line end can lie across two chunks.
            held = "\r\r" if piece.endswith("\r\r") else "\r" if piece.endswith("\r") else ""
            yield _with_line_feeds(piece.removesuffix(held))
        yield _with_line_feeds(held)


def lines(stream: BinaryIO, encoding: str, first: int, last: int) -> list[str]:
    """Return a source's lines from `first` to `last`, both included, counted as a `Place` counts them."""
    return list(islice(Text(stream, "", encoding).lines(), max(first - 1, 0), max(last, 0)))


def detect(stream: BinaryIO) -> str:
    """Return the encoding that chardet finds in a file."""
    import chardet  # Loaded late, since most commands read no file.

    sample = _sample(stream)
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_CANDIDATES, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def decode(stream: BinaryIO, name: str, given: str | None) -> tuple[Text, list[Notice | str]]:
    """Return a file as text, with a warning if its code page is a guess. Refuse it unless all of it can be decoded."""
    wanted = _codec(given) if given else None
    if given and not wanted:
        fix = f"Pass --encoding with a name {_EXAMPLES}."
        raise _refusal(f"{quoted(given)} is not an encoding.", "unknown_encoding", fix, file=name)
    found = detect(stream)
    # A byte-order mark is the file's own declaration, and "utf-16" alone leaves the byte order open.
    chosen = found if not wanted or found in _WITH_BOM or found.startswith(f"{wanted}-") else wanted
    text = Text(stream, name, chosen.removesuffix("-sig"))
    if line := _first_fault(text):
        fix = f"Mend that line, save the file as UTF-8, or pass --encoding NAME, {_EXAMPLES}."
        cause = f"{name}, line {line}: this is not {text.encoding} text."
        raise _refusal(cause, "wrong_encoding", fix, file=name, line=line)
    if wanted and chosen[:6].rstrip("-") != wanted[:6]:
        return text, [f"{name} starts with the byte-order mark of {text.encoding}, so it was not read as {wanted}."]
    if wanted or chosen.startswith("utf"):
        return text, []
    line_of_text = next((one for one in text.lines() if not one.isascii()), "")
    word = next((one for one in re.findall(r"[A-Za-z\xa0-\U0010ffff]+", line_of_text) if not one.isascii()), "")
    cause = f"{name} is not UTF-8 and was read as {chosen}, as in {quoted(word)}."
    fix = "If that is wrong, pass --encoding NAME."
    return text, [notice(cause, code="guessed_encoding", fix=fix, file=name, encoding=chosen, sample=word)]


def text_of(data: bytes, charset: str | None = None) -> str:
    """Return a part of a file, such as a mail's body, as text. `charset` is what the file declares for that part."""
    label = (charset or "").strip("\"' ").lower().removeprefix("x-")
    declared = _codec(label) or label
    # ASCII is what a program declares when it does not know.
    encoding = _WIDER.get(declared) or (declared != "ascii" and _codec(label)) or detect(io.BytesIO(data))
    return without_surrogates(data.decode(encoding, "replace"))


def without_surrogates(text: str) -> str:
    """Return text with its surrogate pairs joined, and U+FFFD for each lone half, which SQLite cannot hold."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _sample(stream: BinaryIO) -> bytes:
    """Return a short file whole, or else its start and the blocks around its first non-ASCII bytes, however late.

    chardet weighs only the first 16 KB of what it is given, and the file may not fit in memory.
    """
    stream.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE and (chunk := stream.read(_CHUNK)):
        found = () if chunk.isascii() else re.finditer(rb"[\x80-\xff]", chunk)
        # Whole blocks keep UTF-16 aligned, and one more on each side keeps characters whole.
        blocks = {one.start() // _BLOCK + side for one in found for side in (-1, 0, 1)}
        start = () if sample else range((_SHORT if len(chunk) <= _SHORT else _START) // _BLOCK)
        for block in sorted(blocks.union(start) - {-1}):
            sample += chunk[block * _BLOCK : (block + 1) * _BLOCK]
    # Line ends of CR alone would count as evidence for Mac Roman.
    return bytes(sample).replace(b"\r", b"\n")


def _chunks(stream: BinaryIO) -> Iterator[bytes]:
    # Each pass keeps its own position, so that two passes over one stream can overlap.
    position = 0
    while True:
        stream.seek(position)
        if not (chunk := stream.read(_CHUNK)):
            return
        position += len(chunk)
        yield chunk


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@lru_cache(maxsize=256)
def _codec(name: str) -> str | None:
    with suppress(LookupError, ValueError):
        # Codecs that are no character set, such as base64 and idna, fail here.
        "a".encode(name).decode(name, "replace")
        return None if "escape" in name else codecs.lookup(name).name.removesuffix("-sig")
    return None


def _first_fault(text: Text) -> int | None:
    """Return the first line that cannot be decoded, if there is one."""
    try:
        for _ in codecs.iterdecode(_chunks(text.stream), text.encoding):
            pass
    except UnicodeError:
        # UTF-16 without a byte-order mark fails again.
        with suppress(UnicodeError):
            return next((number for number, line in enumerate(text.lines(), 1) if "\ufffd" in line), 1)
        return 1
    return None


def _refusal(cause: str, code: str, fix: str, file: str, line: int | None = None) -> NeedsChoice:
    choices = list(_CANDIDATES)
    return NeedsChoice(cause, code=code, fix=fix, argument="encoding", choices=choices, file=file, line=line)
