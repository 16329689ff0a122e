"""ChatGPT's conversations.json, its shards, and single saved conversations."""

import re

from neotoma_core.importers.chats import turns
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog

_SIGNS = (r"\A\s*[\[{]", r'"mapping"\s*:\s*\{', r'"author"\s*:\s*\{[^{]*"role"|"current_node"\s*:')


def _fits(upload: Upload, options: Options) -> bool:
    return all(re.search(sign, upload.start) for sign in _SIGNS)


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.chats import chatgpt

    return turns.parsed("chatgpt", upload, options, chatgpt.rows)


FORMAT = Format("chatgpt", order=53, fits=_fits, read=_read, max_bytes=turns.MAX_EXPORT)
