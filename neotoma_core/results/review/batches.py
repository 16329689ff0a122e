"""What became of several suggestions that were decided one by one."""

from neotoma_core.model.values.text import Json
from neotoma_core.results.base import Result
from neotoma_core.results.changes import Receipt


class Undecided(Result):
    """A suggestion that could not be decided, with the `code`, `cause` and `details` of its refusal."""

    suggestion_id: str
    title: str
    code: str
    cause: str
    details: dict[str, Json]


class Batch(Result):
    """A receipt for each suggestion that was decided, in order, and those that were not."""

    receipts: list[Receipt]
    undecided: list[Undecided]
