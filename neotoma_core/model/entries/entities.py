"""Entries about entities: what is said of one, and how two are merged or split."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from neotoma_core.model.entries.kind import Context, Kind, Payload, Rows
from neotoma_core.model.history import EMPTY, Move, Refs
from neotoma_core.model.redaction import Redactor
from neotoma_core.model.values.text import Json, canonical, counted
from neotoma_core.model.values.types import text_key


class Statement(Kind):
    """An entry about one entity, which the reducer applies. `at` is left out if it is the time of the write."""

    SUMMARY: ClassVar[str] = ""
    entity: str
    type: str = ""
    fields: Mapping[str, Json] = EMPTY
    refs: Refs = EMPTY
    at: int | None = None

    def targets(self) -> set[str]:
        """Return the ids that the refs lead to."""
        return {target for texts in self.refs.values() for target in texts.values()}

    def refers_to(self) -> set[str]:
        return {self.entity, *self.targets()}

    def is_needed_by(self, move: Move, is_back: bool, restated: Callable[[], bool]) -> bool:
        started = self.entity if self.payload.get("match") in ("new", "named by a ref") else None
        return not is_back and (started in (move.origin, move.target) or self.seq in move.observations)

    def describe(self, context: Context) -> str:
        field, target = next(iter(self.fields or self.refs), ""), self.refs and context.name(min(self.targets()))
        return self.SUMMARY.format(name=context.name(self.entity), field=field, target=target)

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.without_refs(self.payload, self.seq, keep_empty=isinstance(self, Observation))


class Observation(Statement, name="observation"):
    """A record as it was given. `match` says how its entity was found, and `place` where in its `source` it stood.

    One that `revises` the observation of an earlier export holds only the cells of its row that have changed since.
    Under the keys in `adds`, its values add to the list before them.
    """

    match: str
    source: int | None = None
    place: Sequence[Json] = ()
    typed: Mapping[str, str] = EMPTY
    revises: int | None = None
    adds: Sequence[str] = ()
    suggestion: Mapping[str, Json] = EMPTY
    redact = Statement.redact

    def describe(self, context: Context) -> str:
        if self.match == "named by a ref":  # It comes before the entry that the change was made for.
            return ""
        verb = "Added" if self.match == "new" else "Wrote to"
        return f"{verb} the {self.type.replace('_', ' ')} {context.name(self.entity)}"


class Correction(Statement, name="correction"):
    SUMMARY = "Corrected the {field} of {name}"
    pin: bool = False
    match: str = ""
    redact = Statement.redact


class Release(Statement, name="release"):
    SUMMARY = "Released the {field} of {name}"


class Removal(Statement, name="removal"):
    SUMMARY = "Removed a value of {field} from {name}"


class Link(Statement, name="link"):
    SUMMARY = "Linked {name} to {target} ({field})"


class Unlink(Statement, name="unlink"):
    SUMMARY = "Unlinked {name} from {target} ({field})"


class Delete(Statement, name="delete"):
    SUMMARY = "Deleted {name}"


class Restore(Statement, name="restore"):
    SUMMARY = "Restored {name}"


class Binding(Statement, name="binding"):
    """Targets for the refs that an earlier observation left as text."""

    observation: int
    redact = Statement.redact

    def describe(self, context: Context) -> str:
        return f"Linked {counted(context.how_many(Binding), 'value')} to {context.name(min(self.targets()))}"


class Nickname(Kind, name="nickname"):
    """A text that stands for a target in a ref field of later records."""

    field: str
    text: str
    target: str

    def project(self) -> Rows:
        return {"nicknames": (text_key(self.text), self.field, self.seq, self.in_change, self.target)}

    def redact(self, redactor: Redactor) -> Payload:
        return redactor.all_or_nothing(self.payload)


class Transfer(Kind):
    """Moves some `observations` from one entity to another or, if it names none, all of them."""

    origin: str
    target: str
    observations: Sequence[int] = ()
    redact = Kind.holds_no_text

    def refers_to(self) -> set[str]:
        return {self.origin, self.target}

    def is_needed_by(self, move: Move, is_back: bool, restated: Callable[[], bool]) -> bool:
        # Two duplicates that were merged into one entity are independent, unless the later copied the other's values.
        if not self.observations and not move.observations and move.target == self.target:
            return move.origin == self.origin or restated()
        return bool(self.refers_to() & {move.origin, move.target})

    def project(self) -> Rows:
        return {"moves": (self.seq, self.in_change, self.origin, self.target, canonical(self.observations))}


class Merge(Transfer, name="merge"):
    def describe(self, context: Context) -> str:
        return f"Merged {context.name(self.origin, before=True)} into {context.name(self.target)}"


class Split(Transfer, name="split"):
    type: str
    redact = Kind.holds_no_text

    def describe(self, context: Context) -> str:
        return f"Split {context.name(self.target)} from {context.name(self.origin)}"
