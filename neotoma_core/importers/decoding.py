"""From bytes to lines of text: which encoding a file has, and where its lines end."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.importers.code_pages import guess_code_page, telling_word
from neotoma_core.model.values.text import quoted
from neotoma_core.results.imports import Notice, notice

_CHUNK = 1 << 18
_SAMPLE = 1 << 16
# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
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


def head_of(stream: BinaryIO) -> bytes:
    """Return the first bytes of a file."""
    stream.seek(0)
    return stream.read(4096)


def unicode_form(head: bytes) -> str | None:
    """Return the encoding that a byte-order mark names, or that the zero bytes of UTF-16 give away."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 10, 4 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decode(stream: BinaryIO, name: str, given: str | None) -> tuple[str, list[Notice | str]]:
    """Return the encoding in which the whole file can be read, and a warning if it was guessed."""
    head = head_of(stream)
    evident = unicode_form(head)
    wanted = _known(given, evident) if given else None
    marked = head.startswith(tuple(mark for mark, _ in _MARKS))
    encoding = (evident if marked else wanted or evident) or "utf-8"
    line = _first_fault(stream, encoding)
    if line is None:
        overruled = f"{name} starts with the byte-order mark of {encoding}, so it was not read as {wanted}."
        return encoding, [overruled] if wanted and wanted != encoding else []
    if marked:
        raise NeotomaError(f"{name}, line {line}: this is not {encoding}, as the file says it is. Save it again.")
    if not (wanted or evident):
        sample = _beyond_ascii(stream)
        guess = None if _mostly_utf8(sample) else guess_code_page(sample)
        if guess and _first_fault(stream, guess) is None:
            word = quoted(telling_word(sample.decode(guess, "ignore")))
            cause, fix = (
                f"{name} is not UTF-8 and was read as {guess}, as in {word}.",
                "If that is wrong, pass --encoding NAME.",
            )
            return guess, [notice(cause, code="guessed_encoding", fix=fix, file=name, encoding=guess)]
    raise NeedsChoice(
        f"{name}, line {line}: this is not {encoding} text.",
        fix=f"Mend that line, save the file as UTF-8, or pass --encoding NAME, {_EXAMPLES}.",
        code="wrong_encoding",
        argument="encoding",
        choices=["utf-8", "cp1252", "shift_jis"],
        file=name,
        line=line,
    )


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


def _known(given: str, evident: str | None) -> str:
    try:
        # Codecs that are no character set, such as base64 and idna, fail one of these.
        "a".encode(given).decode(given, "replace")
        encoding = codecs.lookup(given).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise NeotomaError(
            f"{quoted(given)} is not an encoding.",
            code="unknown_encoding",
            fix=f"Pass --encoding with a name {_EXAMPLES}.",
        ) from None
    if encoding in ("utf-16", "utf-32"):
        return evident if evident and evident.startswith(encoding) else f"{encoding}-le"
    return encoding


def _first_fault(stream: BinaryIO, encoding: str) -> int | None:
    """Return the first line that cannot be decoded, if there is one."""
    try:
        for _ in codecs.iterdecode(_chunks(stream), encoding):
            pass
    except UnicodeError:
        numbered = enumerate(Text(stream, "", encoding).lines(), 1)
        return next((number for number, line in numbered if "\ufffd" in line), 1)
    return None


def _beyond_ascii(stream: BinaryIO) -> bytes:
    """Return a sample of the lines that are not ASCII, since only they tell code pages apart."""
    sample = bytearray()
    for line in Text(stream, "", "latin-1").lines():
        if not line.isascii():
            words = (word for word in line.split(" ") if not word.isascii())
            sample += (line if len(line) < _SAMPLE else " ".join(islice(words, 1000))).encode("latin-1") + b"\n"
            if len(sample) > _SAMPLE:
                break
    return bytes(sample[: 4 * _SAMPLE])


def _mostly_utf8(sample: bytes) -> bool:
    """Tell a damaged or mixed UTF-8 file, which any code page would garble, from a file in a code page."""
    text = sample.decode(errors="replace")
    faults = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - faults >= faults
