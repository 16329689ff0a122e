"""The records of a transcript that holds one a line, and may be read while its last line is being written."""

import json
from collections.abc import Iterator

from neotoma_core.importers.chats.turns import object_in
from neotoma_core.importers.decoding import Text
from neotoma_core.importers.reading import Place
from neotoma_core.model.values.text import Json

BROKEN = "it is not a whole JSON object."
SUBAGENT = "it is a subagent's, whose prompts no person wrote."


def records(text: Text) -> Iterator[tuple[Place, dict[str, Json]]]:
    """Yield each line's object, which is empty if the line holds none."""
    for number, line in enumerate(text.lines(), 1):
        if line.strip():
            try:
                record = object_in(json.loads(line, strict=False))
            except (ValueError, RecursionError):
                record = {}
            yield Place(f"line {number}", number, number), record
