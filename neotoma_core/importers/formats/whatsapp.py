"""WhatsApp's exported chats."""

import re

from neotoma_core.importers.chats import stamps
from neotoma_core.importers.notes.sniffing import MARKDOWN
from neotoma_core.importers.reading import Format, Options, Parsed, Upload
from neotoma_core.model.schema.lens import Catalog


def _fits(upload: Upload, options: Options) -> bool:
    lines = re.split(r"[\r\n]+", upload.start.lstrip(), maxsplit=200)[:200]
    is_named = bool(re.search(r"(?i)whatsapp[^/]*\.txt$|_chat\.txt$", upload.name))
    if not any(map(stamps.split, lines[: 5 if is_named else 1])):
        return False
    rests = [found[1] for line in lines if (found := stamps.split(line))]
    # A program's log has such stamps too, with a level in the place of a sender.
    senders = [rest.partition(":")[0] for rest in rests if re.match(r"[^:;\t]{1,100}:(?:\s|$)", rest)]
    levels = [one for one in senders if re.search(r"\b(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE|FATAL)\b", one)]
    return is_named or (upload.suffix not in ("log", *MARKDOWN) and len(senders) > 2 * len(levels))


def _read(upload: Upload, options: Options, catalog: Catalog) -> Parsed:
    from neotoma_core.importers.chats import whatsapp

    return whatsapp.read(upload, options)


FORMAT = Format("whatsapp", order=40, fits=_fits, read=_read)
