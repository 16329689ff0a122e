"""A column of dates: day or month first, and years of two digits."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from functools import lru_cache

from neotoma_core.importers.reading import Options
from neotoma_core.importers.tables.cells.conventions import Convention
from neotoma_core.importers.tables.cells.month_names import in_english
from neotoma_core.importers.tables.cells.numbers import unwrapped
from neotoma_core.model.values.times import MONTHS, Unreadable, read_moment

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_NUMERIC = re.compile(r"(?:[a-z]{2,9}\.?,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?((?:[ ,t].*)?)", re.IGNORECASE)
_WEEKDAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
_NAMED = re.compile(r"(\d\d?)([-/ ]?)([a-z]{3,9})\2(\d{4}|\d\d)((?: .*)?)", re.IGNORECASE)
# With a time only as OFX writes it, since fourteen bare digits may as well be a reference.
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{6}(?:\.\d{3})?\[[^\[\]]{1,12}\])?")
_RUN_TOGETHER = re.compile(r"^(\d\d)(\d\d)((?:19|20)\d\d)$")
_EASTERN = re.compile(r"(\d{4})(?: ?[年년]|\.) ?(\d\d?) ?[月월.] ?(\d\d?) ?[日일.]?((?: .*)?)")
_SHORT = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)((?: .*)?)")
_ISO = re.compile(r"\d{4}-\d\d-\d\dT")
_WITHIN = re.compile(r"(?<![\w./-])\d\d?([-/.])\d\d?\1(?:\d{4}|\d\d)(?![\w/-]|\.\d)")
_GERMAN = re.compile(
    r"datum|tag\b|buchung|wertstellung|valuta|f(?:ä|ae)llig|frist|termin|wann|geb(?:\.|oren)|ge(?:ä|ae)ndert",
    re.IGNORECASE,
)
_PATTERN = re.compile(r"\b(?:(?P<day>dd|tt|jj)[-/.]mm|mm[-/.]dd)[-/.](?:yy|jj|aa)", re.IGNORECASE)
# Outlook and some databases write these for no date.
_NO_DATE = {"0/0/00", "0/0/0000", "00/00/0000", "0.0.00", "00.00.0000", "0000-00-00"}


def given_order(options: Options) -> str | None:
    """Return the order of day and month that the owner gave."""
    return None if options.day_first is None else DAY_FIRST if options.day_first else MONTH_FIRST


def has_order(cell: str) -> bool:
    """Tell whether a cell is a date whose day and month are both numbers before the year."""
    return len(cell) <= 80 and bool(_NUMERIC.fullmatch(cell))


def is_date(cell: str) -> bool:
    """Tell whether a cell is a date in either order."""
    return any(_readings(cell[:81], 1970)[:2])


def days_of(cells: Sequence[str]) -> list[list[int]]:
    """Return the ordinals of some dates under each order of day and month that can read them all."""
    readings = [_readings(cell[:81], 1970)[:2] for cell in cells]
    ways = ([day.toordinal() for day in way if day] for way in zip(*readings, strict=True))
    return [days for days in ways if len(days) == len(cells)]


def order_of(cells: Sequence[str]) -> int:
    """Return 1 if dates rise, -1 if they fall, and 0 if they do neither or if that depends on how they are read."""
    found = {order for days in days_of(cells) for order in (1, -1) if days[::order] == sorted(days)}
    return found.pop() if len(found) == 1 else 0


def dates_in(text: str) -> list[str]:
    """Return the dates within a text whose day and month are both numbers before the year."""
    return [found[0] for found in _WITHIN.finditer(text[:300])]


def _separator_of(cell: str) -> str:
    return found[2] if (found := _NUMERIC.fullmatch(cell[:80])) else ""


class DateColumn(Convention):
    """Reads the cells of a column that feeds a date or datetime field."""

    ways = (DAY_FIRST, MONTH_FIRST)
    noun, code, argument, choices = "a date", "date_order", "day_first", (True, False)

    def __init__(self, key: str, file: str, field: str, days_only: bool, part: str = "column") -> None:
        super().__init__(key, file, part)
        self._days_only = days_only
        # No clock may decide a century, and births lie further back than other dates.
        self._first_year = 1930 if "birth" in field else 1970
        self._short_year = self._zoned = ""
        self._last: dict[str, int] = {}
        self._shorts: set[tuple[str, ...]] = set()
        self._is_year_first = False
        self._days: list[tuple[int, int]] = []
        """Under both ways, each date that differs from the one before it, for as long as no cell proves a way."""

    def see(self, cell: str) -> None:
        """Take note of what a cell shows."""
        if cell in _NO_DATE:
            return
        one, other, short_year = _readings(cell[:81], self._first_year)
        if not (moment := one or other):
            self.note_unread(cell)
            return
        for way, day in ((DAY_FIRST, one), (MONTH_FIRST, other)):
            self._last[way] = max(self._last.get(way, 0), day.toordinal() if day else 0)
        if not (one and other):
            self.proofs.setdefault(DAY_FIRST if one else MONTH_FIRST, cell)
        elif one != other and not self.doubt:
            self.doubted = cell
            self.doubt = f"{cell} may be {one.day} {MONTHS[one.month - 1]} or {other.day} {MONTHS[other.month - 1]}"
        if one and other and not self.proofs and [days := (one.toordinal(), other.toordinal())] != self._days[-1:]:
            self._days.append(days)
        if short_year:
            self._short_year = self._short_year or cell
            self._shorts.update([found.groups()[:3]] if (found := _SHORT.fullmatch(cell)) else [])
        if self._days_only and isinstance(moment, datetime) and moment.tzinfo and moment.time() != time():
            self._zoned = self._zoned or cell

    def look_around(self, titled: Iterable[str], beside: Iterable[str]) -> None:
        """Look for a clue to the order in the dates of other columns and of the titles, or in the language."""
        if not (separator := _separator_of(self.doubted)):
            return
        if stated := _PATTERN.search(self.key):
            self.clue = DAY_FIRST if stated["day"] else MONTH_FIRST, "its header says"
            return
        cells, titles = DateColumn(self.key, self.file, "", False), DateColumn(self.key, self.file, "", False)
        for column, dates in ((cells, beside), (titles, titled)):
            for cell in dates:
                if _separator_of(cell) == separator:
                    column.see(cell)
        if len(proofs := titles.proofs | cells.proofs) == 1:
            ((way, cell),) = proofs.items()
            # A spreadsheet rewrites cells and leaves titles alone, which shows as rows later than the statement.
            if cells.proofs or self._last.get(way, 0) <= titles._last[way]:
                self.clue = way, f"the file also has the date {cell}"
        elif not proofs and separator == "." and _GERMAN.search(self.key):
            self.clue = DAY_FIRST, "German dates with dots are written"

    def follow_order(self, has_decimal_comma: bool) -> None:
        """Look for a clue in the habits of statements, which list the payments of some weeks in their order."""
        firsts, lasts = (sorted({int(parts[at]) for parts in self._shorts}) for at in (0, 2))
        if self._shorts and firsts[-1] - firsts[0] < 2 < lasts[-1] - lasts[0]:
            # A statement's rows do not fall on one day of the month in years far apart.
            self._is_year_first = all(_dated(2000 + int(y), m, d, "") for y, m, d in self._shorts) and firsts[0] > 12
        if self.clue or self.proofs or not self.doubt:
            return
        days = dict(zip(self.ways, zip(*self._days, strict=True), strict=True))
        ordered = [way for way in days if [*days[way]] in (sorted(days[way]), sorted(days[way], reverse=True))]
        if len(ordered) == 1 and len(self._days) > 2:
            self.clue = ordered[0], "only then are its dates in order"
        elif _separator_of(self.doubted) == "." or has_decimal_comma:
            self.clue = DAY_FIRST, f"dates {'beside decimal commas' if has_decimal_comma else 'with dots'} are written"
        elif len(distinct := {*self._days}) > 2:
            # Payments on one day of each month would leave no month out.
            spans = {way: max(days[way]) - min(days[way]) for way in days}
            if len(distinct) <= spans[way := min(spans, key=spans.__getitem__)] < 12:
                self.clue = way, "its payments would else fall on the same day of scattered months"

    def read(self, cell: str) -> str:
        """Return a cell in ISO form, as it is if it is no date, or empty if it stands for no date."""
        if cell in _NO_DATE:
            return ""
        if self._is_year_first and (found := _SHORT.fullmatch(cell)):
            cell = "20{}-{}-{}{}".format(*found.groups())
        one, other, _ = _readings(cell[:81], self._first_year)
        moment = (other or one) if self.way == MONTH_FIRST else (one or other)
        return moment.isoformat() if moment and not _ISO.match(cell) else cell

    def warnings(self) -> list[str]:
        """Say what was odd about the column, and what was assumed."""
        found = super().warnings()
        if self._short_year:
            found.append(
                f"{self.where}: years of two digits were read as {self._first_year} to {self._first_year + 99}, "
                f"so {self._short_year} is {self.read(self._short_year)}."
            )
        if self._zoned:
            found.append(
                f"{self.where}: {self._zoned} is a time with a zone, and the field holds days. "
                "The day was taken as written; your local day may be one off."
            )
        return found


@lru_cache(maxsize=1 << 15)
def _readings(cell: str, first_year: int) -> tuple[date | None, date | None, bool]:
    """Return a cell's date with the day first and with the month first, and whether its year had two digits."""

    def full(year: str) -> int:
        return int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100

    cell = in_english(" ".join(unwrapped(cell).removeprefix("'").split())) if len(cell) <= 80 else ""
    cell = _RUN_TOGETHER.sub(r"\1/\2/\3", cell)
    if (found := _NUMERIC.fullmatch(cell)) and (cell[0].isdigit() or cell.lower().startswith(_WEEKDAYS)):
        first, _, second, year, rest = found.groups()
        return _dated(full(year), second, first, rest), _dated(full(year), first, second, rest), len(year) == 2
    if found := _NAMED.fullmatch(cell):
        moment = _moment(f"{found[1]} {found[3]} {full(found[4]):04}{found[5]}")
        return moment, moment, len(found[4]) == 2
    if found := _EASTERN.fullmatch(cell):
        moment = _dated(int(found[1]), found[2], found[3], found[4])
        return moment, moment, False
    moment = _moment("-".join(found.groups()) if (found := _COMPACT.fullmatch(cell)) else cell)
    return moment, moment, False


def _dated(year: int, month: str, day: str, clock: str) -> date | None:
    # Days and times repeat far more than their pairs do, so each is read and cached apart.
    found = _moment(f"{year:04}-{month:0>2}-{day:0>2}")
    if not (found and clock):
        return found
    timed = _moment("2000-01-01" + clock)
    return datetime.combine(found, timed.timetz()) if isinstance(timed, datetime) else None


@lru_cache(maxsize=1 << 15)
def _moment(text: str) -> date | None:
    try:
        return read_moment(text)
    except Unreadable:
        return None
