"""Exports, backups and erasing, for people."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from neotoma_core.cli import terminal
from neotoma_core.model.values.text import counted, quoted
from neotoma_core.wording import REMNANTS, why_listed

if TYPE_CHECKING:
    from neotoma_core.results import ErasePreview, Written
    from neotoma_core.wording import Wording


def written(result: Written, wording: Wording) -> None:
    """Print where an export or a backup went."""
    terminal.line(f"Wrote {result.path}: {counted(result.files, 'file')}, {counted(result.size, 'byte')}.")


def consequences(preview: ErasePreview, with_messages: bool) -> Iterator[str]:
    """Yield what an erase would remove and leave, a line each."""
    entity = preview.entity
    yield f"Erasing the {entity.type} {quoted(entity.name)} ({entity.id}) removes:"
    yield f"- {counted(preview.entries, 'log entry', 'log entries')} about it"
    messages = counted(len(preview.messages), "message")
    if preview.messages and with_messages:
        yield f"- {messages} that it wrote"
    if preview.referrers_total:
        yield f"- its name from {counted(preview.referrers_total, 'other entity', 'other entities')}"
    if preview.suggestions:
        yield f"- {counted(preview.suggestions, 'suggestion or prompt', 'suggestions and prompts')}"
    if preview.rules:
        yield f"- {counted(preview.rules, 'filing rule')}"
    yield from (f"- the stored copy of {name}, whose other records stay" for name in preview.files)
    if preview.mentioned_by_total:
        how_many = counted(preview.mentioned_by_total, "entity", "entities")
        yield f"It stays in the text of {how_many}, and in any stored file of theirs that is not named above:"
        yield from (f"- {one.id} {one.type} {quoted(one.name)}" for one in preview.mentioned_by)
        if rest := preview.mentioned_by_total - len(preview.mentioned_by):
            yield f"- and {rest:,} more"
    if preview.remnants:
        yield f"Its name also stays in {counted(preview.remnants_total, 'other place')}:"
        for one in preview.remnants:
            yield f"- {REMNANTS[one.kind]} {quoted(one.name)} ({one.id}){why_listed(one.part)}"
        if rest := preview.remnants_total - len(preview.remnants):
            yield f"- and {rest:,} more"
    if preview.messages and not with_messages:
        yield f"The text of {messages} that it wrote stays, unless you pass --delete-messages."
    if preview.backups:
        yield f"It may be in {counted(preview.backups, 'automatic backup')}, which --delete-backups deletes."
    for folder in preview.unreachable_folders:
        yield f"It may be in the backups in {folder}, which cannot be reached now."
    yield "Exports and backups that you made yourself keep it."


def erase_preview(preview: ErasePreview, wording: Wording, with_messages: bool) -> None:
    """Print what an erase would do."""
    for line in consequences(preview, with_messages):
        terminal.line(line)
