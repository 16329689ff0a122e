"""What exporting, backing up and erasing return."""

from typing import Literal, TypeAlias

from neotoma_core.results.base import Result
from neotoma_core.results.entities import Mention

Format: TypeAlias = Literal["jsonl", "markdown", "csv"]


class ErasePreview(Result):
    """What an erase would remove. `mentioned_by` lists the entities whose own text would still name the entity."""

    entity: Mention
    entries: int
    files: list[str]
    """The imported files whose bytes would go. Their other records stay."""
    suggestions: int
    referrers: list[Mention]
    referrers_total: int
    mentioned_by: list[Mention]
    mentioned_by_total: int
    backups: int
    """How many automatic backups there are, which may hold the entity."""


class Written(Result):
    """An export or a backup: where it is, and how many files and bytes it has."""

    path: str
    format: str
    files: int
    size: int
