"""Numbered migrations of what cannot be rebuilt: the log, the sources' bytes and the settings."""

import sqlite_utils
from sqlite_utils import Migrations

migrations = Migrations("neotoma")


@migrations()
def m001_log(db: sqlite_utils.Database) -> None:
    """Lay out the log. The chain covers each payload's salted hash, so a payload can go and leave the chain valid."""
    for name, key, columns in (
        ("log", "seq", {"seq": int, "change": int, "kind": str, "digest": bytes, "chain": bytes}),
        ("payloads", "seq", {"seq": int, "salt": bytes, "body": str}),
        ("blobs", ("hash", "part"), {"hash": str, "part": int, "data": bytes}),
        ("settings", "name", {"name": str, "value": str}),
    ):
        db.create_table(name, columns, pk=key, not_null=set(columns), strict=True)
    _make_append_only(db)


@migrations()
def m002_more_kinds(db: sqlite_utils.Database) -> None:
    """Leave the tables as they are. The log may now hold kinds of entry, such as filing rules, that format 1 lacks."""


def clear_log(db: sqlite_utils.Database) -> None:
    """Empty the log, so that an exported one can take its place."""
    for trigger in db.triggers:
        db.execute(f"drop trigger {trigger.name}")
    for table in ("log", "payloads", "blobs"):
        db.execute(f"delete from {table}")
    _make_append_only(db)


def _make_append_only(db: sqlite_utils.Database) -> None:
    refuse = "begin select raise(abort, 'the log is append-only'); end"
    unless_erasing = "when (select kind from log order by seq desc limit 1) is not 'erase'"
    for table, condition in (("log", ""), ("payloads", unless_erasing), ("blobs", unless_erasing)):
        for action in ("update", "delete"):
            db.execute(f"create trigger {table}_no_{action} before {action} on {table} {condition} {refuse}")
    # `insert or replace` deletes a row without firing its delete trigger.
    for table in ("log", "payloads"):
        taken = f"when exists (select 1 from {table} where seq = new.seq)"
        db.execute(f"create trigger {table}_no_replace before insert on {table} {taken} {refuse}")
