"""Warns of lines that an earlier import read differently, so that their payments are about to count twice."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from neotoma_core.model.payments import PAYMENT
from neotoma_core.model.payments.accounts import same_account
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, counted
from neotoma_core.results import Notice
from neotoma_core.results.imports import notice
from neotoma_core.store import Reader, blobs, lookups

if TYPE_CHECKING:
    from neotoma_core.importing.staging import Staging


def notices(reader: Reader, staged: "Staging") -> Iterator[Notice]:
    """Name each standing import whose file has the very lines that now give new payments."""
    files = {at: one for at, one in enumerate(staged.sources) if one.get("format") == "csv" and _has_payments(one)}
    earlier = [one for one in lookups.sources_of(reader, "csv") if _has_payments(one[1])] if files else []
    if not earlier:
        return
    is_new: dict[int, dict[int, bool]] = {at: {} for at in files}
    for draft, _ in staged.drafts(PAYMENT):
        if draft.notes["source"] in files and (key := draft.fields.get(EXTERNAL_ID)):
            is_known = draft.entity_id or lookups.is_known(reader, PAYMENT, str(key))
            is_new[draft.notes["source"]][draft.notes["place"][1]] = not is_known
    new = _new_lines(staged, {at: rows for at, rows in is_new.items() if any(rows.values())})
    for change_id, source in earlier if new else ():
        theirs = {*_lines(blobs.parts_of(reader.db, source["hash"]), source)}
        for at, lines in new.items():
            own, shared = files[at], len(lines & theirs)
            # One equal line may be a payment on another card, or one that could not be read before.
            if shared >= min(2, own["rows"]) and not _are_of_two_accounts(own, source):
                cause = (
                    f"{own['name']}: {counted(shared, 'line')} of it came with {source['name']} in {change_id} too, "
                    "where the reading differed, so those payments are stored twice."
                )
                fix = f"Unless they are another account's, undo {change_id}, or else this import."
                yield notice(cause, code="read_differently", fix=fix, file=own["name"], change_id=change_id)


def _new_lines(staged: "Staging", is_new: dict[int, dict[int, bool]]) -> dict[int, set[str]]:
    """Return, by file, the lines that give a new payment and no known one."""
    packed: dict[str, list[bytes]] = {staged.sources[at]["hash"]: [] for at in is_new}
    for content_hash, _, part in staged.parts if packed else ():
        packed.get(content_hash, []).append(part)
    found = {}
    for at, rows in is_new.items():
        source = staged.sources[at]
        lines = dict(enumerate(_lines(map(zlib.decompress, packed[source["hash"]]), source), 1))
        known = {lines.get(number) for number in rows if not rows[number]}
        found[at] = {line for number in rows if (line := lines.get(number)) and line not in known}
    return found


def _lines(parts: Iterable[bytes], source: dict[str, Json]) -> list[str]:
    return re.split(r"\r\n?|\n", b"".join(parts).decode(source["encoding"], "replace").removeprefix("\ufeff"))


def _has_payments(source: dict[str, Json]) -> bool:
    return PAYMENT in (source.get("type"), (source.get("choices") or {}).get("type"))


def _are_of_two_accounts(*sources: dict[str, Json]) -> bool:
    one, other = (str((source.get("choices") or {}).get("account", "")) for source in sources)
    return bool(one and other) and not same_account(one, other)
