"""Which positions in the log were written by imports."""

from bisect import bisect_right

from neotoma_core.store.file.database import Database

_END = 2**62


class Imported:
    """The runs of the log that imports wrote, whether or not they were undone."""

    def __init__(self, db: Database) -> None:
        self._runs: list[tuple[int, int]] = db.execute(
            f"select seq, coalesce((select seq from changes where id = c.id + 1), {_END}) from changes c"
            " where id in (select change from sources) order by seq"
        ).fetchall()

    def __contains__(self, seq: int) -> bool:
        place = bisect_right(self._runs, (seq, _END))
        return place > 0 and seq < self._runs[place - 1][1]

    def between(self) -> list[tuple[int, int]]:
        """Return the other runs: where each starts, and the position after its end."""
        edges = [0, *(edge for run in self._runs for edge in run), _END]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
