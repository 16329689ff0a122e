"""What every kind of log entry declares, and the registry of kinds."""

from collections.abc import Callable, Mapping
from inspect import get_annotations
from typing import ClassVar, Protocol, TypeAlias, dataclass_transform

from neotoma_core.errors import NeotomaError
from neotoma_core.model.history import EMPTY, Move
from neotoma_core.model.redaction import Redactor
from neotoma_core.model.values.text import Json, quoted

Payload: TypeAlias = dict[str, Json]
Rows: TypeAlias = Mapping[str, tuple[object, ...]]
KINDS: dict[str, type["Kind"]] = {}


class Context(Protocol):
    """What a summary may ask the store about the change that it describes."""

    def how_many(self, kind: type["Kind"]) -> int: ...
    def name(self, entity_id: str, *, before: bool = False) -> str: ...
    def summary_of(self, change: int) -> str | None: ...


@dataclass_transform(kw_only_default=True)
class Kind:
    """A log entry. A subclass's annotations are the parts of its payload; those with a default may be left out."""

    __slots__ = ("__dict__", "in_change", "seq")  # The payload itself is the `__dict__`, so reading copies nothing.
    NAME: ClassVar[str]
    PARTS: ClassVar[frozenset[str]] = frozenset()
    REQUIRED: ClassVar[frozenset[str]] = frozenset()
    seq: int
    in_change: int
    erased = False

    def __init_subclass__(cls, name: str = "") -> None:
        own = {part for part in get_annotations(cls) if part.islower()}
        # A redaction that is inherited was written without knowing the new parts.
        if cls.redact is Kind.redact or (own and "redact" not in vars(cls)):
            raise TypeError(f"{cls.__name__} must define `redact`, or an erased name could stay in its entries.")
        if taken := ({name} & KINDS.keys()) | (own & set(dir(Kind))):
            raise TypeError(f"{cls.__name__} cannot use the name {min(taken)}, which is taken.")
        cls.PARTS |= own
        cls.REQUIRED = frozenset(part for part in cls.PARTS if not hasattr(cls, part))
        if name:
            cls.NAME, KINDS[name] = name, cls

    def __init__(self, **payload: Json) -> None:
        self.__dict__ = payload

    @property
    def payload(self) -> Payload:
        return self.__dict__

    def refers_to(self) -> set[str]:
        """Return the ids of the entities that must be reduced again when this entry is undone."""
        return set()

    def is_needed_by(self, move: Move, is_back: bool, restated: Callable[[], bool]) -> bool:
        """Tell whether a later merge or split forbids undoing this entry or, with `is_back`, bringing it back.

        `restated` tells whether a merge said values other than the name again, so as to keep them.
        """
        return False

    def project(self) -> Rows:
        """Return the row that this entry adds to each projection, by table."""
        return EMPTY

    def describe(self, context: Context) -> str:
        """Return the summary of a change that starts with this entry, or nothing to leave that to the next."""
        return ""

    def redact(self, redactor: Redactor) -> Payload:
        """Return the payload without what it says of an erased entity."""
        raise NotImplementedError

    def holds_no_text(self, redactor: Redactor) -> Payload:
        """The redaction of a kind whose parts are all ids, hashes or numbers."""
        return self.payload


def read(name: str, payload: Payload, seq: int = 0, change: int = 0) -> Kind:
    """Return a payload as an entry of its kind, or refuse a kind that this release does not know."""
    if name not in KINDS:
        cause = f"Log entry {seq} is of the unknown kind {quoted(name)}. A newer release of Neotoma may read it."
        raise NeotomaError(cause, code="unknown_kind", kind=name, seq=seq)
    entry = object.__new__(KINDS[name])
    entry.__dict__, entry.seq, entry.in_change = payload, seq, change
    return entry
