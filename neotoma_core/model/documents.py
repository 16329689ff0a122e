"""The names and ids of documents, and a name under which an original can safely be saved."""

import re
import unicodedata

TYPES = ("document", "imported_document", "imported_file")
"""The type of imported documents is the first of these that the owner does not use for something else."""
CONTENT_ID = "sha256:"
"""Starts the id of a document, which is known by its bytes."""
ATTACHED_TO = "attached_to"
ATTACHMENTS = "attachments"
"""Among a mailbox's logged choices, shows that its attachments were read. The first release only named them."""

_MAX_STEM_BYTES = 180
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)")


def safe_file_name(given: str) -> str:
    """Return a name without folders, and without what a file system, a header or a terminal would act on."""
    name = "".join(one for one in re.split(r"[/\\]", given)[-1] if not unicodedata.category(one).startswith("C"))
    name = re.sub(r'[<>:"|?*;%]', "_", " ".join(name.split())).strip(". ").lstrip("-. ")
    stem, ending = found.groups() if (found := re.fullmatch(r"(.+)(\.\w{1,10})", name)) else (name, "")
    name = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore") + ending
    return f"_{name}" if _DEVICE.match(name) else name or "original"
