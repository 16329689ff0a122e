"""A filing rule."""

from datetime import datetime

from neotoma_core.model.values.text import Json
from neotoma_core.results.base import Result


class FilingRule(Result):
    """Where an entity of a `type` fits the conditions in `where`, the fields in `set` are filled."""

    id: str
    type: str
    where: list[str]
    set: dict[str, Json]
    names: dict[str, str]
    """The names of the entities whose ids stand in `where` and `set`."""
    count: int
    """How many entities have a value from it."""
    problems: list[str]
    """Why all or part of it is out of use, such as a deleted target or a retired field."""
    actor: str
    recorded_at: datetime
    change_id: str
    suggestion: str | None = None
    """The title of the suggestion whose approval made it."""
