"""The files that documents were read from, as `memory.originals`."""

import os

from neotoma_core import config
from neotoma_core.api.arguments import with_checked_arguments
from neotoma_core.importing import originals
from neotoma_core.results import Original, Written
from neotoma_core.store import Session, copies


@with_checked_arguments
class Originals:
    """The original of a document, or of a note that was a PDF. Any other entity has none."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self, entity_id: str) -> Original | None:
        """Return the name and kind of an entity's original, if it has one."""
        with self._session.reading() as reader:
            return originals.described(reader, reader.resolve(entity_id))

    def read(self, entity_id: str) -> bytes:
        """Return an entity's original exactly as it came in."""
        return self._read(entity_id)[1]

    def save(self, entity_id: str, path: str | os.PathLike[str] = ".") -> Written:
        """Write an entity's original to a new file, or into a folder under its own name."""
        (original, data), target = self._read(entity_id), config.checked_path(path)
        target = target / original.file_name if target.is_dir() else target
        with copies.new_file(target) as draft:
            draft.write_bytes(data)
        return Written(path=str(target), format="original", files=1, size=len(data))

    def _read(self, entity_id: str) -> tuple[Original, bytes]:
        with self._session.reading() as reader:
            entity = reader.resolve(entity_id)
            self._session.must_see_all("read an original")  # Any file may hold what is hidden.
            return originals.read(reader, entity)
