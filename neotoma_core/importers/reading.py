"""The input and output types of a format's reader."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from decimal import Decimal
from functools import cached_property
from typing import BinaryIO, Literal, NamedTuple, TypeAlias

from neotoma_core.errors import NeedsChoice, NeotomaError
from neotoma_core.importers.decoding import Text, decode, detect
from neotoma_core.model.schema.lens import Catalog
from neotoma_core.model.values.text import Json
from neotoma_core.results import BalanceCheck, Notice

MAX_BYTES = 500_000_000
"""The largest file, unless its format says otherwise."""


@dataclass(frozen=True)
class Options:
    """The options of an import, which settle what a file's content leaves open."""

    entity_type: str | None = None
    day_first: bool | None = None
    decimal_mark: Literal[".", ","] | None = None
    encoding: str | None = None
    account: str | None = None
    """The account that a statement is of."""
    columns: Mapping[str, str | None] = field(default_factory=dict)
    """The field that a header feeds, or None to preserve it, in place of what would be recognised."""
    zone: tzinfo = UTC


Warnings: TypeAlias = list[Notice | str]
"""A plain sentence is a warning that asks nothing of the owner."""


def stops_import(error: NeotomaError) -> bool:
    """Tell whether a refusal is about the meaning of values, which stops a whole folder's or workbook's import."""
    return isinstance(error, NeedsChoice) and error.details["argument"] in ("day_first", "decimal_mark", "columns")


def left_out(error: NeotomaError) -> Notice:
    """Return the warning for a file or sheet that was refused while the others were read."""
    return Notice(
        code=error.code, cause=f"Left out: {error.context}{error.cause}", fix=error.fix, details=error.details
    )


@dataclass
class Upload:
    """A file to read, with the options and the schemas. Its name may have folders.

    `beside` fetches a small file by its path from this one's.
    """

    stream: BinaryIO
    name: str
    size: int
    beside: Callable[[str], bytes | None]
    options: Options
    catalog: Catalog
    warnings: Warnings = field(default_factory=list)

    @cached_property
    def text(self) -> Text:
        """The whole file, decoded."""
        text, warnings = decode(self.stream, self.name, self.options.encoding)
        self.warnings += warnings
        return text

    @cached_property
    def head(self) -> bytes:
        """The first 256 KB."""
        self.stream.seek(0)
        return self.stream.read(1 << 18)

    @cached_property
    def start_encoding(self) -> str:
        """The encoding of the first 4 KB, which is enough to tell UTF-16 and UTF-32 from the rest."""
        found = detect(io.BytesIO(self.head[:4096]))
        return found if found.startswith(("utf-16", "utf-32")) else "utf-8"

    @cached_property
    def start(self) -> str:
        """The head as text, without its byte-order mark. Good enough to recognise a format, but not to read it."""
        return self.head.decode(self.start_encoding, errors="replace").lstrip("\ufeff")

    @property
    def suffix(self) -> str:
        return self.name.rpartition("/")[2].lower().rpartition(".")[2]

    def has(self, *patterns: str) -> bool:
        """Tell whether every pattern is found in the start of the file."""
        return all(re.search(pattern, self.start) for pattern in patterns)

    def parsed(self, name: str, rows: Iterable["Row | Join | Unread"] = ()) -> "Parsed":
        """Return the result for a text file of the format `name`, with its encoding and its warnings."""
        return Parsed(name, self.text.encoding, iter(rows), warnings=self.warnings)


class Place(NamedTuple):
    """Where in a file something stands: in words (`row 3`, `record 2`), and as its first and last line, from 1.

    The lines are 0 where they mean nothing, as in a workbook. `span`, its first byte and the one after its last,
    spares an excerpt the counting of a large file's lines.
    """

    label: str
    line: int
    last_line: int
    span: tuple[int, int] | None = None

    @property
    def logged(self) -> tuple[str | int, ...]:
        return (*self[:3], *(self.span or ()))


class Cells(NamedTuple):
    """One row of a table as typed, with the number that a spreadsheet would show and its first and last line."""

    number: int
    line: int
    last_line: int
    cells: list[str]


class FormerIds(NamedTuple):
    """How a payment's id would start had its account or its text been unknown, and what else must then agree."""

    stems: dict[str, tuple[str, ...]]
    """Each start, with the cells that a payment stored under it must have."""
    accounts: tuple[str, ...]


class LocalId(NamedTuple):
    """An id that is too plain to be unique beyond its origin. A revised row may differ in everything from before."""

    id: str
    is_revised: bool = False

    @property
    def is_count(self) -> bool:
        return self.id.partition(":")[2][:1].isdigit()


class Row(NamedTuple):
    """One flat record with its `entity_type`. `typed` has, by key, each cell as typed where its reading differs."""

    record: dict[str, Json]
    place: Place
    typed: dict[str, str]
    is_extra: bool = False
    """True for a record that the file's rows need, such as their conversation, and that does not count as a row."""
    id_hint: FormerIds | LocalId | None = None
    sheet: str = ""
    is_document: bool = False
    """True for a document, whose type has another name in a store where the owner has taken that one."""
    session: str = ""
    """For a turn of a transcript, the conversation under which a hook would have stored it."""


class Join(NamedTuple):
    """A link between two records of a file, each given by its `external_id`."""

    from_key: str
    relation: str
    to_key: str
    place: Place


class Unread(NamedTuple):
    """A part of a file that gives no record, and stays in the source. `is_meant` if that is on purpose."""

    place: Place
    reason: str
    is_meant: bool = False
    folder: str = ""

    @classmethod
    def discarded(cls, place: Place, folder: str) -> "Unread":
        """Return a part that is left out as `spam`, `trash` or one of the `drafts`, which the report counts."""
        return cls(place, f"it is in {folder}.", is_meant=True, folder=folder)


class Overlap(NamedTuple):
    """How a chat without ids may overlap a stored conversation whose `external_id` starts with `prefix`."""

    prefix: str
    probes: Callable[[Collection[str]], dict[str, list[str]]]
    """Gives, for each conversation that it may be, the ids of messages that would be stored if it is."""
    rows: Callable[[str], Iterator[Row | Unread]]
    """Reads the file as a part of one conversation."""


@dataclass
class Parsed:
    """A file's rows, read lazily, and how they were read. `warnings` may grow until the rows run out."""

    format: str
    encoding: str
    rows: Iterator[Row | Join | Unread]
    columns: dict[str, str | None] = field(default_factory=dict)
    """Each header, with the field that it feeds, or None if it is preserved."""
    choices: dict[str, Json] = field(default_factory=dict)
    """The conventions that were found or given, such as the separator. They go into the log."""
    warnings: Warnings = field(default_factory=list)
    balances: list[BalanceCheck] = field(default_factory=list)
    running: list[tuple[Decimal, Decimal]] = field(default_factory=list)
    """Each amount of a statement that has a balance beside it, with that balance."""
    overlap: Overlap | None = None
    answers: list[str] = field(default_factory=list)
    """For a single mail, how the `external_id` of each message that it may answer starts, the likeliest first."""


class Format(NamedTuple):
    """A kind of file. `fits` recognises it by its start and must be quick, and `read` reads it."""

    fits: Callable[[Upload], bool]
    read: Callable[[Upload], Parsed]
    max_bytes: int = MAX_BYTES
