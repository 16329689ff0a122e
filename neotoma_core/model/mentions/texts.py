"""The free text of a record: what somebody wrote, without an export's bookkeeping and a reply's quotation."""

import re
from collections.abc import Iterable, Iterator

from neotoma_core.model.mentions.letters import composed
from neotoma_core.model.mentions.names import FIRM, PERSON, is_other_name
from neotoma_core.model.schema.lens import Lens
from neotoma_core.model.values.text import Json, slug, word_set

_BOOKKEEPING = word_set(
    "other_details speaker attachments account currency status priority recurrence time_zone original_start"
    " id uid uuid guid url path file media_type"
)
_HEADER = re.compile(r"[\w* ]{1,14}:")
_RULE = ("----", "____")
_QUOTE_LENGTH, _LEAD = 200, 70


def is_free_text(lens: Lens, key: str) -> bool:
    """Tell whether a field, or a preserved value, may hold a mention. A person's or a firm's own names do not."""
    if slug(key) in _BOOKKEEPING or slug(key).endswith("_id") or is_other_name(key):
        return False
    if lens.type in (PERSON, FIRM) and key in (lens.by_name, "address"):
        return False
    return key not in lens.fields or lens.fields[key].type in ("text", "ref")


def free_text(value: Json, lens: Lens) -> str:
    """Return the text in a value."""
    text = composed(value if type(value) is str else "\n".join(_texts([value])))
    if lens.type == "message" and ("\n" in text or text.startswith(">")):
        text = "\n".join(_unquoted(text.splitlines()))
    return text


def _unquoted(lines: list[str]) -> Iterator[str]:
    """Yield the lines of a message that its own writer wrote. The signs of a quotation are alike in all languages."""
    for place, line in enumerate(lines):
        # A quotation without marks starts with a mail's headers, or with "On 3 May, Ana <ana@example.com> wrote:".
        is_marked = "@" in line or (place > 0 and lines[place - 1].startswith(_RULE))
        if is_marked and sum(bool(_HEADER.match(one)) for one in lines[place : place + 3]) == 3:
            return
        if line.rstrip().endswith(":"):
            if next(filter(str.strip, lines[place + 1 : place + 4]), "").lstrip().startswith(">"):
                continue
            if "@" in line and "<" in line:
                return
        # That line is often wrapped inside the address.
        is_wrapped = "<" in line and "".join(lines[place + 1 : place + 2]).rstrip().endswith(":")
        if not line.lstrip().startswith(">") and not (is_wrapped and any(map(str.isdigit, line))):
            yield line


def _texts(values: Iterable[Json]) -> Iterator[str]:
    for value in values:
        if type(value) is str:
            yield value
        elif type(value) in (list, dict):
            yield from _texts(value.values() if type(value) is dict else value)


def quote_of(text: str, start: int, end: int) -> str:
    """Return the words around a place in a text, on one line."""
    first = start - _LEAD if len(text) > _QUOTE_LENGTH else 0
    first = 0 if first <= 0 else max(text.rfind("\n", first, start), text.find(" ", first, start), first - 1) + 1
    last = max(first + _QUOTE_LENGTH, end)
    if last < len(text) and (space := text.rfind(" ", end, last)) > 0:
        last = space
    is_cut = first > 0 and text[first - 1] != "\n"
    return "…" * is_cut + " ".join(text[first:last].split()) + "…" * bool(text[last:].strip())
