"""Masks the secrets in an assistant's transcript, and tells whether its chat took place in an excluded folder."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import orjson

from neotoma_core.config import is_excluded
from neotoma_core.importers import Join, Row, Unread
from neotoma_core.model.chats.captured import stand_in_title
from neotoma_core.model.chats.masking import masked

FORMATS = ("claude-code", "codex", "gemini-cli")


def masked_rows(rows: Iterator[Row | Join | Unread]) -> Iterator[Row | Join | Unread]:
    """Yield a transcript's rows without secrets. A conversation comes right before its first message."""
    conversation = None
    for row in rows:
        if isinstance(row, Row) and row.is_extra:
            conversation = row
            continue
        if isinstance(row, Row):
            text = row.record.get("text", "")
            row.record.update({"text": masked(text)} if text else {})
            if conversation:
                # A stand-in title is clipped anew, since a secret that was cut off has lost its form.
                title = conversation.record["title"]
                is_stand_in = title == stand_in_title(text)
                conversation.record["title"] = stand_in_title(row.record["text"]) if is_stand_in else masked(title)
                yield conversation
                conversation = None
        yield row


def is_from_excluded(stream: BinaryIO, path: Path, excluded: Collection[str]) -> bool:
    """Tell whether any part of a transcript was said in one of some folders."""
    folders, hashes = set[str](), [hashlib.sha256(one.encode(errors="replace")).hexdigest() for one in excluded]
    # Gemini CLI names its folder in a file above its chats, and by a hash in each.
    with suppress(OSError):
        folders.add((path.parent.parent / ".project_root").read_text("utf-8", "replace").strip())
    stream.seek(0)
    for line in stream:
        if b'"projectHash"' in line and any(one.encode() in line for one in hashes):
            return True
        with suppress(orjson.JSONDecodeError, AttributeError):
            record = orjson.loads(line) if b'"cwd"' in line else {}
            folders.add(str(record.get("cwd") or record.get("payload", {}).get("cwd") or ""))
    return any(is_excluded(folder, excluded) for folder in folders)
