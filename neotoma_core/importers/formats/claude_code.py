"""Claude Code's transcripts, in JSON Lines."""

import re

from neotoma_core.importers.chats import turns
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog

_LINE = re.compile(r"\s*\{[ \t]*\"")
# The keys of each kind of line, since a pasted picture or a snapshot can fill the whole start of a file.
_SIGNS = (
    (r'"parentUuid"\s*:', r'"sessionId"\s*:|"isSidechain"\s*:'),
    (r'"sessionId"\s*:', r'"type"\s*:\s*"(?:user|assistant)"', r'"message"\s*:\s*\{', r'"content"\s*:'),
    (r'"type"\s*:\s*"summary"', r'"leafUuid"\s*:'),
    (r'"type"\s*:\s*"(?:file-history-snapshot|queue-operation)"',),
)


def _fits(upload: Upload, options: Options) -> bool:
    is_lines = upload.suffix == "jsonl" or _LINE.match(upload.start)
    return bool(is_lines) and any(all(re.search(sign, upload.start) for sign in signs) for signs in _SIGNS)


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.chats import claude_code

    return turns.parsed("claude-code", upload, options, claude_code.rows)


FORMAT = Format("claude-code", order=51, fits=_fits, read=_read, max_bytes=turns.MAX_EXPORT)
