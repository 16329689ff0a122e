"""What exporting, backing up and erasing return."""

from typing import Literal, TypeAlias

from pydantic import Field

from neotoma_core.results.base import Result
from neotoma_core.results.entities import Mention

Format: TypeAlias = Literal["jsonl", "markdown", "csv"]


class Remnant(Result):
    """A place, other than an entity, in which a name stays after an erase. `id` is its own, or a type."""

    kind: Literal["file", "file_details", "schema", "suggestion", "undone", "change", "rule"]
    id: str
    name: str
    part: str = ""
    """For a rule that has just one word of the name, and may be about somebody else, that word."""


class ErasePreview(Result):
    """What an erase would remove. `mentioned_by` and `remnants` list all that would still hold the name."""

    entity: Mention
    entries: int
    files: list[str]
    """The imported files whose bytes would go. Their other records stay."""
    suggestions: int
    referrers: list[Mention]
    referrers_total: int
    mentioned_by: list[Mention]
    mentioned_by_total: int
    messages: list[str] = Field(default_factory=list)
    """The ids of the messages that the entity wrote. Their text stays, unless they are erased too."""
    remnants: list[Remnant] = Field(default_factory=list)
    remnants_total: int = 0
    rules: int = 0
    """How many filing rules would go, as they set the entity or name it in a condition."""
    backups: int
    """How many automatic backups there are, which may hold the entity."""
    unreachable_folders: list[str] = Field(default_factory=list)
    """The backup folders that cannot be looked into now, and may hold more."""


class Original(Result):
    """The file that an entity was read from. `file_name` is safe to save it under, and `source_id` holds its bytes."""

    entity_id: str
    file_name: str
    media_type: str
    """What the file is, or for an attachment that was not read what its mail says it is."""
    source_id: str
    has_bytes: bool
    """False once the bytes have gone with an erased entity, and for an agent from which any type is hidden."""


class Written(Result):
    """An export, a backup or an original: where it is, and how many files and bytes it has."""

    path: str
    format: str
    files: int
    size: int
