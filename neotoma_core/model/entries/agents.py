"""The entry that keeps an agent's write until the owner decides on it."""

from collections.abc import Sequence

from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.ids import suggestion_id
from neotoma_core.model.redaction import Redactor
from neotoma_core.model.values.text import Json

HOLD = "hold"
"""The kind of a change that holds a write."""


class HeldWrite(Kind, name="held_write"):
    """A write's `action` and `arguments`, with the `summary`, main `type` and `entities` that it had when checked.

    `after` has the positions of the same agent's held writes that it builds on. One that was queued has the time
    that it was `said_at` and, if it is held because it then failed, that `refusal`.
    """

    action: str
    arguments: list[Json]
    summary: str
    type: str
    entities: list[str]
    after: Sequence[int] = ()
    said_at: int = 0
    refusal: str = ""

    @property
    def suggestion(self) -> str:
        return suggestion_id("write", str(self.seq))

    def project(self) -> Rows:
        return {"held_writes": (self.seq, self.in_change, self.suggestion)}

    def describe(self, context: Context) -> str:
        return "Kept a queued write that failed" if self.refusal else "Held a write for review"

    def redact(self, redactor: Redactor) -> Payload:
        is_named = redactor.labels(self.summary) or redactor.spells([self.arguments, self.refusal])
        return {"erased": True} if is_named else redactor.all_or_nothing(self.payload)
