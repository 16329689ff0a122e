"""A convention that holds for a whole column, such as day-first dates, and how it is decided."""

from collections.abc import Sequence
from typing import ClassVar

from neotoma_core.errors import NeedsChoice
from neotoma_core.model.values.text import Json, clip, counted, quoted


class Convention:
    """Gathers what a column's cells show about which of two ways they are written."""

    ways: ClassVar[tuple[str, str]]
    """The two ways, named as their flags are."""
    noun: ClassVar[str]
    code: ClassVar[str]
    argument: ClassVar[str]
    choices: ClassVar[tuple[Json, Json]]
    """The value of `argument` for each of the two ways."""

    def __init__(self, key: str, file: str, part: str = "column") -> None:
        self.key, self.file, self.where = key, file, f"{file}, {part} {quoted(key)}"
        self.way: str | None = None
        self.proofs: dict[str, str] = {}
        self.doubt: str | None = None
        self.doubted = ""
        """The first cell that the two ways read differently."""
        self.clue: tuple[str, str] | None = None
        """A way that something outside the columns shows, and what that is. It counts last, and is reported."""
        self._unread, self._example, self._assumed = 0, "", ""

    def note_unread(self, cell: str) -> None:
        """Count a cell that neither way can read."""
        self._unread += 1
        self._example = self._example or cell

    def decide(self, given: str | None, elsewhere: set[str]) -> None:
        """Choose a way by the column's cells, the option that was given or the file's other columns, or refuse."""
        proven = next(iter(self.proofs)) if len(self.proofs) == 1 else None
        if self.doubt and given and proven and given != proven:
            cause = f"{clip(self.proofs[proven], 40)} cannot be read as {given}."
            raise self._refusal(cause, f"Pass --{proven}, or mend that cell.", self.proofs[proven], proven=proven)
        borrowed = next(iter(elsewhere)) if len(elsewhere) == 1 and not self.proofs else None
        self.way = proven or given or borrowed
        if self.doubt and self.clue and not (self.way or self.proofs or elsewhere):
            self.way, self._assumed = self.clue
        if self.doubt and not self.way:
            mixed = " The column has both {} and {}.".format(*self.proofs.values()) if self.proofs else ""
            raise self._refusal(f"{self.doubt}.{mixed}", "Pass --{} or --{}.".format(*self.ways), self.doubted)

    def _refusal(self, cause: str, fix: str, sample: str, **more: Json) -> NeedsChoice:
        details = {"argument": self.argument, "choices": list(self.choices), "file": self.file, "column": self.key}
        return NeedsChoice(f"{self.where}: {cause}", code=self.code, fix=fix, sample=sample, **details, **more)

    def warnings(self) -> list[str]:
        """Say what was odd about the column."""
        found = [f"{self.where}: it was read {self.way}, as {self._assumed}."] if self._assumed else []
        if len(self.proofs) > 1:
            found.append("{}: it mixes {} and {}. Check its values.".format(self.where, *self.proofs.values()))
        if self._unread:
            found.append(
                f"{self.where}: {counted(self._unread, 'value')} could not be read as {self.noun}, "
                f"such as {quoted(self._example)}. Such values are preserved as typed."
            )
        return found


def proven_ways(columns: Sequence[Convention]) -> set[str]:
    """Return the ways that some cell of the columns proves."""
    return {way for column in columns for way in column.proofs}
