"""The errors that Neotoma raises on purpose."""

import copy
from typing import Any, Self


class NeotomaError(Exception):
    """A refusal: nothing was stored. `str(error)` names the cause and the fix.

    `code` is a stable word for the kind of refusal, and `details` holds what it is about as plain JSON data. `fix` is
    worded for the command line; an adapter with other means, such as a box or a tool, words its own from the code.
    """

    code = "refused"

    def __init__(
        self, cause: object = "", /, *more: object, code: str | None = None, fix: str = "", **details: Any
    ) -> None:
        super().__init__(cause, *more)
        self.cause, self.fix, self.details, self.context = str(cause), fix, details, ""
        self.code = code or self.code

    def __str__(self) -> str:
        return f"{self.context}{self.cause} {self.fix}" if self.fix else self.context + self.cause

    def within(self, context: str, **details: Any) -> Self:
        """Return this refusal with words before it that say where it arose, such as which record of a batch."""
        placed = copy.copy(self)
        placed.context, placed.details = context + self.context, self.details | details
        return placed


class NotFound(NeotomaError):
    """The entity, type, field, change, source or suggestion that was named does not exist."""

    code = "not_found"


class NeedsChoice(NeotomaError):
    """There are several readings, and only the caller can say which. `details` has the `argument` and its `choices`."""

    code = "needs_choice"


class Busy(NeotomaError):
    """Another writer held the store for too long. The same call may succeed later."""

    code = "busy"
