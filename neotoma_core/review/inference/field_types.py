"""Chooses a field's type from its values, and from its name where they leave a doubt. In doubt, it is text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC

from neotoma_core.model.schema.definition import Field, Policy
from neotoma_core.model.values.text import Json, as_text, fold, label, slug
from neotoma_core.model.values.times import Ambiguous, Unreadable, date_order
from neotoma_core.model.values.types import READERS, FieldType, date_reader, elements, is_blank
from neotoma_core.review.inference.confidence import MAYBE_THOUSANDS
from neotoma_core.review.inference.name_hints import hint, is_flag

_CLEAR = 0.9
"""The share of a column, placeholders aside, that must be of a type. The rest stays preserved."""

_CHOICE_VALUES = 12
_MAX_CHOICES = 8

_PLACEHOLDER = re.compile(
    r"[-–—?._/*]+|#?n[/.]?a\.?|tb[dca]|unknown|none|null|nil|nan|undefined|missing|pending|never|\(?(?:blank|empty)\)?"
    r"|not (?:set|known|available|applicable|provided|given)|#[a-z/0]+[!?]|k\. ?a\.|unbekannt|inconnu|desconocido|n/d"
)
_DIALLED = re.compile(
    r"(?:tel:)?(?:\(?\+[1-9](?!\d*\.\d{1,6}$)[\d ()./-]{7,}|(?:1[ -]?)?\(\d{2,5}\) ?\d[\d -]{5,}"
    r"|(?:1[-. ])?[2-9]\d\d([-.])\d{3}\1\d{4}|0(?=(?:\D*\d){8,12}(?!\d))\d{1,4}(?:[ /]+\d{2,8}){1,4}"
    r"|0\d(?:\.\d\d){4})(?:,? ?(?:x|ext\.?) ?\d+)?"
)
_NOT_DIALLED = re.compile(r"-.*|\d+\.\d{1,2}|(?:\d{1,3}\.){3}\d{1,3}")
_FILE = re.compile(r"[^/]*\.(?:pdf|docx?|xlsx?|pptx?|csv|txt|md|json|xml|html?|png|jpe?g|gif|svg|zip|gz|mp[34]|py|js)")
_WEB = re.compile(r"https?://|www\.|[\w.-]+\.(?!js/)[a-z]{2,3}/")
_SETS = re.compile(r"(?:tag|label|keyword|topic|categorie|skill|interest|hobbie|language|allergie|aliase|genre)s$")
_ORDERED = re.compile(r"step|stop|route|order|sequence|itinerar|instruction|direction|rank|schritt|etape|paso")
_WORDS_OF_A_LABEL = 4
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+")
_LABEL = re.compile(r"[^\W_]+(?:[ _/&-]+[^\W_]+){0,2}")


class _Column:
    """The different values of a column as trimmed text, with how often each occurs."""

    def __init__(self, name: str, counts: Counter[str]) -> None:
        self.name, self.hint, self.counts, self.size = name, hint(name), counts, counts.total()

    def share(self, test: Callable[[str], object]) -> float:
        return sum(count for text, count in self.counts.items() if test(text)) / self.size

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Tell whether nearly all values pass a test, stopping as soon as too many have failed."""
        failed = 0
        for text, count in self.counts.items():
            failed += 0 if test(text) else count
            if (self.size - failed) / self.size < _CLEAR:
                return False
        return True


def infer(name: str, values: list[Json]) -> Field:
    """Return a field for the values that were preserved under a name."""
    is_list = any(type(value) is list for value in values)
    singles = [v for value in values for v in elements(value) if v is not None and not is_blank(v)]
    if any(type(value) in (list, dict) for value in singles):
        return Field(type="json")
    texts = Counter(as_text(value).strip() for value in singles)
    real = Counter({text: count for text, count in texts.items() if not _PLACEHOLDER.fullmatch(text.lower())})
    field_type: FieldType = "text"
    if real and real.total() * 3 >= len(singles):
        column = _Column(name, real)
        found = _boolean(column) or _moment(column) or _phone(column) or _address(column)
        field_type = found or _number(column, singles) or "text"
    if field_type == "text" and any(type(value) is bool for value in singles):
        return Field(type="json")
    choices = _choices(name, texts) if field_type == "text" else []
    # A union forgets order and keeps what a later list drops, which suits labels and addresses but not a route.
    is_set = is_list and (field_type in ("email", "phone", "url") or _SETS.search(slug(name)))
    merge: Policy = "union" if is_set else "latest"
    day_first = date_order(real)[0] if field_type in ("date", "datetime") else None
    field_type = "choice" if choices else field_type
    return Field(type=field_type, choices=choices, list=is_list, merge=merge, day_first=day_first)


def is_ordered(name: str, values: Iterable[Json]) -> bool:
    """Tell whether the order of some lists matters, as that of a recipe's steps does. A union would forget it."""
    lists = [list(map(as_text, value)) for value in values if type(value) is list]
    words = [len(text.split()) for texts in lists for text in texts]
    has_repeats = any(len(set(texts)) < len(texts) for texts in lists)
    is_named_so = any(_ORDERED.match(word) for word in slug(name).split("_"))
    return is_named_so or has_repeats or sum(words) > _WORDS_OF_A_LABEL * len(words)


def _read(field_type: FieldType, text: str) -> Json:
    try:
        return READERS[field_type](text, UTC)
    except Unreadable:
        return None


def _boolean(column: _Column) -> FieldType | None:
    if not column.mostly(lambda text: _read("boolean", text) is not None):
        return None
    words = {text.lower() for text in column.counts}
    if any(word.isdigit() and word not in "01" for word in words):
        return None
    # Alone, `N` may be north, `no` Norway, and 0 and 1 a count.
    is_clear = words & {"true", "false", "yes"} or {"y", "n"} <= words or "No" in column.counts
    return "boolean" if is_clear or is_flag(column.name) else None


def _moment(column: _Column) -> FieldType | None:
    read: list[str] = []
    day_first, _ = date_order(column.counts)
    reader = READERS["datetime"] if day_first is None else date_reader("datetime", day_first=day_first)

    def is_moment(text: str) -> bool:
        try:
            read.extend([reader(text, UTC)] * column.counts[text])
        except Unreadable as reason:
            return isinstance(reason, Ambiguous)
        return True

    # A date that may be either of two days is still a date, but a field must be able to read some.
    if not column.mostly(is_moment) or not read:
        return None
    return "datetime" if any(len(moment) > 10 for moment in read) else "date"


def _phone(column: _Column) -> FieldType | None:
    def could_be(text: str) -> bool:
        return bool(_read("phone", text)) and sum(map(str.isdigit, text)) >= 6 and not _NOT_DIALLED.fullmatch(text)

    if column.hint in ("measure", "count", "version") or not column.mostly(could_be):
        return None
    if column.hint in ("code", "document") and label(column.name) != "number":
        return "phone" if column.mostly(lambda text: text[0] in "+(" and _DIALLED.fullmatch(text)) else None
    return "phone" if column.hint == "phone" or column.share(_DIALLED.fullmatch) >= 0.5 else None


def _address(column: _Column) -> FieldType | None:
    if column.mostly(lambda text: "@" in text and _read("email", text)):
        return "email"
    if not column.mostly(lambda text: _read("url", text) and (_WEB.match(text) or not _FILE.fullmatch(text.lower()))):
        return None
    return "url" if column.hint == "url" or column.share(lambda text: _WEB.match(text.lower())) >= 0.5 else None


def _number(column: _Column, given: list[Json]) -> FieldType | None:
    if column.hint in ("code", "phone") or not column.mostly(lambda text: _is_number(text) or _GROUPED.fullmatch(text)):
        return None
    numbers = [text for text in column.counts if _is_number(text)]
    # One `007` or `12b` shows that the others are labels too.
    if any(re.fullmatch(r"0\d+|\d+[a-zA-Z]|\d+(?:\.\d+){2,}", text) for text in column.counts):
        return None
    if column.share(_is_number) < 0.7:
        return None
    fractions = [text for text in numbers if not text.lstrip("+-−").isdigit()]
    is_typed = all(type(value) is not str for value in given)
    if column.hint == "version":
        return "integer" if not fractions and max(map(len, numbers)) < 4 and is_typed else None
    if fractions:
        return "decimal" if is_typed or _are_fractions(column, fractions) else None
    if any(_read("integer", text) is None for text in numbers):
        return None
    if column.hint == "measure":
        return "decimal"
    return "integer" if column.hint == "count" or not _are_labels(column, numbers, is_typed) else None


def _is_number(text: str) -> bool:
    return _read("decimal", text) is not None or bool(re.fullmatch(r"-?\d(?:\.\d+)?e-\d+", text))


def _are_fractions(column: _Column, dotted: list[str]) -> bool:
    """Tell whether the dots in some numbers are decimal points, and not separators of thousands or of versions."""
    if all(MAYBE_THOUSANDS.fullmatch(text) for text in dotted):
        is_round = any(text.endswith("00") for text in dotted)
        return column.hint == "measure" and not is_round and len(dotted) == len(column.counts)
    # Amounts are padded with zeros or are not, so 3.9 beside 3.10 is a series of versions.
    short = {text[:-2] for text in dotted if re.fullmatch(r"\d\d?\.\d", text)}
    padded = {text[:-3] for text in dotted if re.fullmatch(r"\d\d?\.[1-3]0", text)}
    return column.hint == "measure" or not short & padded


def _are_labels(column: _Column, numbers: list[str], is_typed: bool) -> bool:
    """Tell whether whole numbers name things, which their length shows: amounts vary in it, and are shorter."""
    lengths = {len(text) for text in numbers}
    if column.hint == "document":
        return min(lengths) >= 3
    if lengths in ({10}, {13}) and all("12" <= text < "20" for text in numbers):
        return False  # Seconds or milliseconds since 1970.
    return max(lengths) > 15 or (len(lengths) == 1 and min(lengths) >= (10 if is_typed else 8))


def _choices(name: str, texts: Counter[str]) -> list[str]:
    """Return the labels of a column that its name and its repeats show to be a closed set, the commonest first."""
    is_state = label(name) == "state" and all(text.islower() for text in texts)
    if not (hint(name) == "choice" or is_state) or texts.total() < _CHOICE_VALUES:
        return []
    spellings: dict[str, str] = {}
    counts = Counter[str]()
    for text, count in texts.most_common():
        if _PLACEHOLDER.fullmatch(fold(text)) and not (text.isalpha() and len(text) > 3 and count > 1):
            continue
        # Choices are matched without their signs, so `A+` and `A-` would become one.
        if len(text) > 24 or not _LABEL.fullmatch(text) or text[0].isdigit():
            return []
        counts[spellings.setdefault(label(text), text)] += count
    repeated = sum(count for count in counts.values() if count > 1)
    is_closed = 2 <= len(counts) <= min(_MAX_CHOICES, counts.total() / 3) and repeated >= 0.95 * counts.total()
    return [choice for choice, _ in counts.most_common()] if is_closed else []
