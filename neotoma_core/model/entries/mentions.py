"""Entries about mentions, which are not logged themselves."""

from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.redaction import Redactor


class Dismissal(Kind, name="dismissal"):
    """The owner's decision that the text of a `record` does not speak of the `target` that it seems to name."""

    record: str
    target: str

    def project(self) -> Rows:
        return {"dismissals": (self.seq, self.in_change, self.record, self.target)}

    def describe(self, context: Context) -> str:
        return f"Dismissed a mention of {context.name(self.target)}"

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.all_or_nothing(self.payload)
