"""Claude's conversations.json and memories.json."""

import re

from neotoma_core.importers.chats import turns
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog

_CHATS = (r"\A\s*[\[{]", r'"chat_messages"\s*:\s*\[', r'"sender"\s*:\s*"(?:human|assistant)"|"uuid"\s*:')
_MEMORIES = re.compile(r'[\s\[]*\{[^{]{0,200}?"(?:conversations_memory|project_memories)"\s*:')


def _fits(upload: Upload, options: Options) -> bool:
    return all(re.search(sign, upload.start) for sign in _CHATS) or bool(_MEMORIES.match(upload.start))


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.chats import claude

    return turns.parsed("claude", upload, options, claude.memory_rows if _MEMORIES.match(upload.start) else claude.rows)


FORMAT = Format("claude", order=52, fits=_fits, read=_read, max_bytes=turns.MAX_EXPORT)
