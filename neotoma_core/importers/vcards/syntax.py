"""From the lines of a vCard file to cards and their properties."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from neotoma_core.importers.decoding import Text, text_of
from neotoma_core.importers.reading import Place, Unread

_PROPERTY = re.compile(rb'(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*+"|[^:])*+)?):')
_EDGE = re.compile(rb"(?i)\s*(begin|end) ?: ?vcard\s*$")
_CHARSET = re.compile(r'CHARSET="?([\w-]+)')
_MEDIA = (b"PHOTO", b"LOGO", b"SOUND", b"KEY")
_TEXTS = (b"FN", b"N", b"NOTE", b"ORG", b"TITLE", b"ADR")
_LABEL = re.compile(rb'(?i);LABEL="([^"]*)"')
_ESCAPE = re.compile(r"\\([nN,;:\\\"])")


class Property(NamedTuple):
    """One line of a card. Its name and parameters are in capitals, and its value still has its escapes."""

    group: str
    name: str
    parameters: str
    value: str

    @property
    def text(self) -> str:
        return _unescaped(self.value)

    def parts(self, separator: str = ";") -> list[str]:
        """Return the pieces of the value between the separators that are not escaped."""
        pieces = re.findall(rf"(?s)((?:\\.|[^{separator}])*+){separator}", f"{self.value} {separator}")
        return [_unescaped(piece) for piece in pieces]


class Card(NamedTuple):
    """A card, with the numbers of its lines that are no property."""

    place: Place
    properties: list[Property]
    faults: list[int]


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value).strip()


def cards(text: Text) -> Iterator[Card | Unread]:
    """Yield each card. One that lacks its end stops where the next begins."""
    number = first = last = depth = 0
    properties: list[Property] = []
    faults: list[int] = []
    in_media = awaits_agent = False
    is_wide = text.encoding.startswith(("utf-16", "utf-32"))
    encoding = "utf-8" if is_wide else text.encoding
    for start, end, line in _unfolded(text, is_wide):
        edge = found[1].lower() if (found := _EDGE.match(line)) else None
        head = _PROPERTY.match(line)
        if depth or (edge == b"begin" and awaits_agent):
            # Version 2.1 nests the card of a person's assistant, whose details are not the person's.
            depth, awaits_agent = depth + (edge == b"begin") - (edge == b"end"), False
        elif edge:
            if first:
                yield Card(Place(f"card {number}", first, end if edge == b"end" else last), properties, faults)
            first, properties, faults = start if edge == b"begin" else 0, [], []
            number, in_media, awaits_agent = number + bool(first), False, False
        elif head:
            if not first:
                number, first = number + 1, start
            in_media = head[2].upper() in _MEDIA or (b"BASE64" in head[3].upper() and head[2].upper() not in _TEXTS)
            awaits_agent = head[2].upper() == b"AGENT" and not line[head.end() :].strip()
            if not in_media:
                properties.append(_property(head, line[head.end() :], encoding))
        elif not first:
            yield Unread(Place(f"line {start}", start, end), "it stands outside any card.")
        elif not in_media:
            faults.append(start)
        last = end
    if first:
        yield Card(Place(f"card {number}", first, last), properties, faults)


def _property(head: re.Match[bytes], raw: bytes, encoding: str) -> Property:
    value = raw
    group, name, parameters = (part.decode("latin-1").upper() for part in head.groups(b""))
    if "QUOTED-PRINTABLE" in parameters:
        value = binascii.a2b_qp(value)
    elif re.search(r"ENCODING=B\b|BASE64", parameters):
        with suppress(binascii.Error):
            value = binascii.a2b_base64(value)
    if name == "ADR" and not value.strip(b"; ") and (label := _LABEL.search(head[3])):
        value = b";;" + label[1].replace(b"^n", b"\\n").replace(b";", b"\\;")
    # The file's encoding says nothing about the bytes inside quoted-printable or base64.
    charset = found[1] if (found := _CHARSET.search(parameters)) else encoding if value is raw else None
    return Property(group, name, parameters, re.sub(r"\r\n?", "\n", text_of(value, charset)))


def _unfolded(text: Text, is_wide: bool) -> Iterator[tuple[int, int, bytes]]:
    """Yield each logical line with its first and last number. It is bytes, as it may declare its own charset."""
    pieces: list[bytes] = []
    first = last = 0
    is_quoted = is_old = False
    for number, physical in enumerate((text if is_wide else Text(text.stream, "", "latin-1")).lines(), 1):
        line = physical.encode("utf-8" if is_wide else "latin-1").removeprefix(b"\xef\xbb\xbf").strip(b"\0\x1a")
        if is_quoted and pieces[-1].endswith(b"=") and not _EDGE.match(line):
            pieces[-1:] = pieces[-1][:-1], line
        elif pieces and line[:1] in (b" ", b"\t") and not _EDGE.match(line):
            # Version 2.1 folds at a space, which stays.
            pieces.append(line if is_old and pieces[0][:4].upper() == b"NOTE" else line[1:])
        elif line.strip():
            if pieces:
                yield first, last, b"".join(pieces)
            if glued := re.match(rb"(?i)END:VCARD(?:\xef\xbb\xbf)?(?=BEGIN:VCARD)", line):
                yield number, number, b"END:VCARD"
                line = line[glued.end() :]
            pieces, first = [line], number
            is_quoted = b"QUOTED-PRINTABLE" in line.partition(b":")[0].upper()
            is_old = b"2.1" in line if line[:8].upper() == b"VERSION:" else is_old
        else:
            continue
        last = number
    if pieces:
        yield first, last, b"".join(pieces)
