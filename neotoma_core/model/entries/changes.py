"""Entries about the log itself: changes, their files and receipts, undos and erasures."""

from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.redaction import ERASED, Redactor, erased_key
from neotoma_core.model.values.text import Json, counted


class Header(Kind, name="change"):
    """Opens a change. An import has a `name`, and a write with an idempotency `key` the hash of its `request`.

    A write that was approved has the positions of the entry that `held` it and of the owner's `decision`.
    """

    kind: str
    actor: str
    recorded_at: int
    zone: str
    name: str = ""
    rows: int = 0
    records: int = 0
    key: str | None = None
    request: str = ""
    held: int = 0
    decision: int = 0

    def project(self) -> Rows:
        return {"changes": (self.in_change, self.seq, self.kind, self.actor, self.recorded_at, self.zone, self.key, 0)}

    def describe(self, context: Context) -> str:
        if self.kind == "import":
            return f"Imported {self.name} ({counted(self.rows, 'row')})"
        if self.kind == "setup":
            return "Set up the built-in types"
        return f"Stored {counted(self.records, 'record')}" if self.records > 1 else ""

    def redact(self, redactor: Redactor) -> Payload:
        key = {"key": erased_key(self.key)} if self.key and redactor.labels(self.key) else {}
        return redactor.masked(self.payload, "name") | key


class Source(Kind, name="source"):
    """An imported file, and how it was read.

    A newer export of some data has `repeats`: the first and last position of each run of observations that it
    says again, and therefore does not log.
    """

    hash: str
    name: str
    type: str | None = None
    size: int
    rows: int
    format: str
    encoding: str | None = None
    columns: Json = None
    choices: Json = None
    account: str | None = None
    repeats: list[list[int]] | None = None

    def project(self) -> Rows:
        return {"sources": (self.seq, self.in_change, self.hash, self.type)}

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.masked(self.payload, "name", "account", "columns", "choices")


class Withheld(Kind, name="withheld"):
    """A source whose bytes were not kept, as they name an erased entity or are a watched transcript's."""

    hash: str
    redact = Kind.holds_no_text


class KeptReceipt(Kind, name="receipt"):
    """The answer to give again for an idempotency key."""

    change_id: str
    summary: str
    entities: list[Payload]
    held: bool = False

    def redact(self, redactor: Redactor) -> Payload:
        is_its_own = len(self.entities) == 1 and redactor.holds_id(self.entities[0]["id"])
        summary = ERASED if is_its_own or redactor.labels(self.summary) else self.summary
        return self.payload | {"summary": summary, "entities": list(map(redactor.of_outcome, self.entities))}


class Undo(Kind, name="undo"):
    change: int
    redact = Kind.holds_no_text

    def project(self) -> Rows:
        return {"undos": (self.in_change, self.change)}

    def describe(self, context: Context) -> str:
        if (count := context.how_many(Undo)) > 1:
            return f"Undid {counted(count, 'change')}"
        return f"Undid: {summary}" if (summary := context.summary_of(self.change)) else "Took back an undo"


class Erase(Kind, name="erase"):
    """An entity's tombstone: salted hashes of its `marks`, and the new digest of each `redacted` payload."""

    id: str
    type: str
    salt: str
    marks: dict[str, list[str]]
    redacted: dict[str, str]
    files: list[str]
    redact = Kind.holds_no_text

    def describe(self, context: Context) -> str:
        return f"Erased a {self.type}"


class Erased(Kind, name="erased"):
    """Closes an erase: the log's triggers yield only while that is the last entry."""

    redact = Kind.holds_no_text
