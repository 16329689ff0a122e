"""Makes the queued writes, once each and in order, in whichever process comes next."""

import time
from contextlib import suppress
from pathlib import Path

from neotoma_core.errors import NeotomaError
from neotoma_core.model.redaction import erased_key
from neotoma_core.model.values.times import zone_named
from neotoma_core.store.file.database import FAULTS, Database
from neotoma_core.store.queue import files
from neotoma_core.store.write import receipts
from neotoma_core.store.write.requests import WriteRequest
from neotoma_core.store.write.writer import Author

_UNWANTED = ("read_only", "hidden_type", "excluded_folder")
"""The refusals that are the owner's own choice, so that nothing is kept of the write."""
_LONGEST_SECONDS = 2.0


def apply(db: Database) -> list[NeotomaError]:
    """Make what waits, unless the store is busy, and return what went wrong. A long queue takes several calls.

    A fault of the store leaves the rest waiting. A write that is refused for what it says is set aside.
    """
    errors: list[NeotomaError] = []
    until = time.monotonic() + _LONGEST_SECONDS
    for file in files.listed(db.path):
        try:
            with db.impatient():
                _make(db, file)
            file.unlink(missing_ok=True)
        except NeotomaError as error:
            if error.code in FAULTS:
                return errors if error.code == "busy" else [*errors, error]
            with suppress(OSError):
                if error.code in _UNWANTED:
                    file.unlink()
                else:
                    errors.append(error.within("A queued write was set aside. "))
                    file.replace(file.with_suffix(files.REFUSED))
        except OSError as error:
            return [*errors, NeotomaError(f"{file} cannot be used: {error.strerror}.", code="unwritable")]
        if time.monotonic() > until:
            break
    return errors


def _make(db: Database, file: Path) -> None:
    # Read under the lock, since another process may have made or erased it meanwhile.
    with db.transaction(write=True), db.unscreened():
        try:
            write = files.read(file)
            request = WriteRequest.from_json(write.action, write.arguments)
        except FileNotFoundError:
            return
        except (ValueError, TypeError):
            raise NeotomaError(f"{file.name} holds no write that this release can read.", code="bad_queued") from None
        keys = (write.key, erased_key(write.key), write.actor)
        if not db.value("select 1 from changes where key in (?, ?) and actor = ?", keys):
            author = Author(write.actor, zone_named(write.zone))
            receipts.submit(db, author, request, said_at=write.at, key=write.key, request="")
