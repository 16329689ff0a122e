"""Keeps the rows of one file apart, and leads each back to the entity that it gave in an earlier import."""

from collections.abc import Iterable, Iterator

from neotoma_core.model.records import Draft


class FileRows:
    """Decides which namesake, if any, each row of an import belongs to."""

    def arranged(self, rows: Iterable[tuple[Draft, bool]]) -> Iterator[tuple[Draft, bool]]:
        """Yield the rows in the order in which to write them.

        It must see every row whole, also one that will be left out as nothing new, since that row takes its entity.
        Each row must be written before the next is asked for.
        """
        yield from rows
