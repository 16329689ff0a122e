"""Writes that are not records: corrections, links, deletions, merges and splits."""

from neotoma_core.store.write.edits.corrections import correct, release, remove
from neotoma_core.store.write.edits.deleting import delete, restore
from neotoma_core.store.write.edits.links import bind, link, link_once, link_text, unlink
from neotoma_core.store.write.edits.merging import merge, split, touched_by_moves
from neotoma_core.store.write.edits.statements import Outcomes

__all__ = [
    "Outcomes",
    "bind",
    "correct",
    "delete",
    "link",
    "link_once",
    "link_text",
    "merge",
    "release",
    "remove",
    "restore",
    "split",
    "touched_by_moves",
    "unlink",
]
