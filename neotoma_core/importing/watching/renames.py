"""Finds the files that were renamed or moved, by their bytes or else by their words."""

import posixpath
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from neotoma_core.importing.watching.scanning import Found

START = 100_000
"""How many bytes of two files are compared."""
_ALIKE, _ALIKE_WITH_HINT, _MARGIN = 0.7, 0.4, 0.05
_FEW_WORDS, _NEIGHBOURS, _MAX_PAIRS = 8, 30, 100_000


class Gone(NamedTuple):
    """A file that has left its path. `start` fetches its first bytes, or None if the owner erased them."""

    name: str
    hash: str
    inode: int
    is_recent: bool
    start: Callable[[], bytes | None]


def paired(
    new: Mapping[str, Found], hashes: Mapping[str, str], gone: Mapping[str, Gone], present: Mapping[str, Found]
) -> dict[str, str]:
    """Return the key that each renamed file had, by its new one."""
    by_hash: dict[str, list[str]] = {}
    for key, one in gone.items():
        by_hash.setdefault(one.hash, []).append(key)
    pairs: dict[str, str] = {}
    # Among equal files, those with a hint choose first.
    for needs_hint, (key, file) in product((True, False), new.items()):
        equal = by_hash.get(hashes[key], []) if key not in pairs and file.stamp[0] else []
        if old := next((one for one in equal if not needs_hint or _is_hinted(file, gone[one])), None):
            equal.remove(pairs.setdefault(key, old))
    taken = set(pairs.values())
    left = {key: one for key, one in gone.items() if one.is_recent and key not in taken}
    return pairs | _edited({key: file for key, file in new.items() if key not in pairs}, left, present)


def _is_hinted(file: Found, old: Gone) -> bool:
    """Tell whether two files share their inode or their name. Neither is proof: a freed inode is soon used again."""
    return file.inode == old.inode or posixpath.basename(file.name) == posixpath.basename(old.name)


def _edited(new: Mapping[str, Found], gone: Mapping[str, Gone], present: Mapping[str, Found]) -> dict[str, str]:
    @cache
    def words(path: str) -> list[bytes]:
        with suppress(OSError), Path(path).open("rb") as stream:
            return stream.read(START).split()
        return []

    @cache
    def old_words(key: str) -> list[bytes] | None:
        return None if (start := gone[key].start()) is None else start.split()

    def likeness(file: Found, old: str) -> float:
        is_hinted, said, before = _is_hinted(file, gone[old]), words(file.path), old_words(old)
        if before is None:  # It had better stay out by mistake than come back.
            return _ALIKE_WITH_HINT if is_hinted else 0
        if not (before and said) or not (is_hinted or len(before) >= _FEW_WORDS):
            return 0
        score = Indel.normalized_similarity(before, said)
        if said[: len(before)] == before:
            score = max(score, _ALIKE)
        if score < (_ALIKE_WITH_HINT if is_hinted else _ALIKE):
            return 0
        # Notes from one template are all alike, so it must be more like the old file than its neighbours are.
        folder = posixpath.dirname(gone[old].name)
        others = (one for key, one in present.items() if key not in new and posixpath.dirname(one.name) == folder)
        usual = (Indel.normalized_similarity(before, words(one.path)) for one in islice(others, _NEIGHBOURS))
        return score + is_hinted if score > max(usual, default=0) + _MARGIN else 0

    is_few = len(new) * len(gone) <= _MAX_PAIRS
    scored = [
        (score, key, old)
        for (key, file), old in product(new.items(), gone)
        if (is_few or _is_hinted(file, gone[old])) and (score := likeness(file, old))
    ]
    pairs: dict[str, str] = {}
    for _, key, old in sorted(scored, reverse=True):
        if key not in pairs and old not in pairs.values():
            pairs[key] = old
    return pairs
