"""The whole log, with its sources, as JSON Lines: out of one store and into an empty one."""

import base64
import binascii
import sqlite3
from collections.abc import Iterator
from typing import BinaryIO

import orjson

from neotoma_core.errors import NeotomaError
from neotoma_core.model import ids
from neotoma_core.results import ImportReport
from neotoma_core.store.file import stamp
from neotoma_core.store.file.database import Database
from neotoma_core.store.log import chain as log
from neotoma_core.store.projections import replay
from neotoma_core.store.projections.tables import LIVE
from neotoma_core.store.session import Session

SIGNATURE = b'{"neotoma_export":'
_PAYLOAD = b',"payload":'


def is_export(stream: BinaryIO) -> bool:
    """Tell whether a file is an exported log."""
    stream.seek(0)
    return stream.read(64).removeprefix(b"\xef\xbb\xbf").startswith(SIGNATURE)


def refuse_if_damaged(db: Database) -> None:
    """Refuse to export a log whose chain is broken."""
    if fault := log.first_fault(db):
        raise NeotomaError(f"{fault} No store would import this log. Export a backup, or export as Markdown or CSV.")


def lines(db: Database) -> Iterator[bytes]:
    """Yield an export's lines. The header counts the rest, so that a cut-off file is noticed."""
    refuse_if_damaged(db)
    parts = db.value("select count(*) from blobs")
    yield orjson.dumps({"neotoma_export": stamp.FORMAT_VERSION, "entries": log.head(db), "parts": parts}) + b"\n"
    rows = db.execute(
        "select seq, change, kind, digest, chain, salt, body from log join payloads using (seq) order by 1"
    )
    for seq, change, kind, digest, chain, salt, body in rows:
        entry = {
            "seq": seq,
            "change": change,
            "kind": kind,
            "digest": digest.hex(),
            "chain": chain.hex(),
            "salt": salt.hex(),
        }
        # The payload goes last and byte for byte, since the digest is of those bytes.
        yield orjson.dumps(entry)[:-1] + _PAYLOAD + body.encode() + b"}\n"
    for content_hash, part, data in db.execute("select hash, part, data from blobs order by 1, 2"):
        yield orjson.dumps({"source": content_hash, "part": part, "data": base64.b64encode(data).decode()}) + b"\n"


def take_in(session: Session, stream: BinaryIO, name: str, dry_run: bool) -> ImportReport:
    """Replace the log of a store that holds no records with an exported one, whose last change the report names."""
    session.author.must_own("import an exported log")
    db = session.db
    with db.transaction(write=True, commit=not dry_run):
        if db.value("select 1 from entities"):
            cause = f"{name} is a whole log, and {db.path} already holds records."
            raise NeotomaError(cause, code="store_not_empty", fix="Import it into a new store, with --db.")
        from neotoma_core.store.file import migrations  # Loads sqlite-utils.

        migrations.clear_log(db.utils)
        _load(db, stream, name)
        if fault := log.first_fault(db):
            raise NeotomaError(f"{name} is damaged. {fault} Export it again.")
        replay.replay(db)
        if faults := replay.source_faults(db):
            raise NeotomaError(f"{name} is damaged. {faults[0]} Export it again.")
        types = dict(db.execute(f"select type, count(*) from entities where status = {LIVE} group by 1"))
        change = None if dry_run else ids.change_id(db.value("select max(id) from changes"))
    count = sum(types.values())
    return ImportReport(change_id=change, file=name, format="neotoma", total=count, created=count, types=types)


def _load(db: Database, stream: BinaryIO, name: str) -> None:
    stream.seek(0)
    number = 1
    try:
        header = orjson.loads(stream.readline().removeprefix(b"\xef\xbb\xbf"))
        if header["neotoma_export"] > stamp.FORMAT_VERSION:
            raise NeotomaError(f"{name} was exported by a newer release of Neotoma. Upgrade Neotoma to import it.")
        for number, line in enumerate(map(bytes.strip, stream), 2):  # noqa: B007 - the refusal names the line
            if not line:
                continue
            item = orjson.loads(line)
            if "source" in item:
                db.execute(
                    "insert into blobs values (?, ?, ?)", (item["source"], item["part"], base64.b64decode(item["data"]))
                )
                continue
            digest, chain, salt = (bytes.fromhex(item[key]) for key in ("digest", "chain", "salt"))
            db.execute(
                "insert into log values (?, ?, ?, ?, ?)", (item["seq"], item["change"], item["kind"], digest, chain)
            )
            db.execute(
                "insert into payloads values (?, ?, ?)", (item["seq"], salt, line.partition(_PAYLOAD)[2][:-1].decode())
            )
        is_whole = (header["entries"], header["parts"]) == (log.head(db), db.value("select count(*) from blobs"))
    except (
        ValueError,
        KeyError,
        TypeError,
        OverflowError,
        binascii.Error,
        sqlite3.IntegrityError,
        sqlite3.ProgrammingError,
    ):
        raise NeotomaError(f"{name}, line {number}, is not as Neotoma exported it. Export it again.") from None
    if not is_whole or not header["entries"]:
        raise NeotomaError(f"{name} is cut off. Copy or export it again.")
