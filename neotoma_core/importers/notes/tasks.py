"""The checkbox lines of a note as tasks, with the marks of Obsidian's Tasks and Dataview."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator

from neotoma_core.importers.reading import Place, Row
from neotoma_core.model.schema.definition import EXTERNAL_ID
from neotoma_core.model.values.text import Json, fold
from neotoma_core.model.vault.markdown import WIKILINK, as_shown, prose_lines, unbracketed, wikilinks
from neotoma_core.model.vault.names import TASK_ID

CHECKBOX = re.compile(r"(?m)^[ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t]++\[([^\]\n])\][ \t]++(\S.*)")

_STATES = {"x": "done", "X": "done", "-": "cancelled", "/": "in_progress"}
_STATES |= dict.fromkeys(" ><!?", "open")  # Themes use the other letters for bullets that are no tasks.
_DATES = {"📅": "due", "📆": "due", "🗓": "due", "⏳": "scheduled", "⌛": "scheduled", "🛫": "start", "➕": "created"}
_DATES |= {"✅": "completion", "❌": "cancelled"}
_WORDS = {"🔁": "repeat", "🆔": "id", "⛔": "depends on", "🏁": "on completion"}
_PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}
_VALUE = r"(?:\[\[[^\[\]]*+\]\]|[^\[\]()])*+"
_MARK = re.compile(
    rf"(?P<dated>[{''.join(_DATES)}])\ufe0f? *+(?P<date>(?:\[\[)?\d{{4}}-\d\d-\d\d(?:\]\])?)"
    rf"|(?P<worded>[{''.join(_WORDS)}])\ufe0f? *+(?P<words>[\w ,!-]++)"
    rf"|(?P<priority>[{''.join(_PRIORITIES)}])\ufe0f?"
    rf"|[\[(](?P<key>\w[\w -]{{0,40}}+)::(?P<value>{_VALUE})[\])]"
    r"|(?<!\S)#(?P<tag>(?!\d+(?![\w/-]))[\w/-]++)"
    r"|(?<!\S)\^[\w-]++\s*+$"
)


def tasks_in(body: str, note_id: str, lines_above: int) -> Iterator[Row]:
    """Yield a row for each checkbox. Its id holds its note, its title, and its place among those of that title."""
    seen = Counter[str]()
    for number, line in prose_lines(body) if CHECKBOX.search(body) else ():
        if (box := CHECKBOX.match(line)) and box[1] in _STATES and (fields := _fields(box[2])):
            stem = hashlib.sha256(fold(fields["title"]).encode()).hexdigest()[:12]
            seen[stem] += 1
            key, at = f"{note_id}{TASK_ID}{stem}-{seen[stem]}", lines_above + number
            record = {"entity_type": "task", **fields, "status": _STATES[box[1]], EXTERNAL_ID: key}
            yield Row(record, Place(f"line {at}", at, at), {})


def _fields(line: str) -> dict[str, Json]:
    details: dict[str, str] = {}
    tags: list[str] = []
    for mark in _MARK.finditer(line):
        if mark["tag"]:
            tags.append(mark["tag"])
        elif mark["priority"]:
            details["priority"] = _PRIORITIES[mark["priority"]]
        elif key := _DATES.get(mark["dated"]) or _WORDS.get(mark["worded"]) or mark["key"]:
            details[fold(key)] = unbracketed((mark["date"] or mark["words"] or mark["value"] or "").strip())
    # A tag may be a word of the sentence, so only those at its end leave the title.
    words = _MARK.sub(lambda mark: mark[0] if mark["tag"] else " ", line).split()
    while len(words) > 1 and words[-1][1:] in tags and words[-1][0] == "#":
        words.pop()
    if not (text := " ".join(words)):
        return {}
    # Without its brackets, a title that is only a link would make the name of its target ambiguous.
    fields: dict[str, Json] = {"title": text if WIKILINK.fullmatch(text) else as_shown(text), "tags": tags}
    fields |= {"due_date": details.pop("due", ""), "priority": details.pop("priority", "")}
    details["links"] = " ".join(link[0] for link in wikilinks(line))
    fields["other_details"] = "\n".join(f"{key.capitalize()}: {value}" for key, value in details.items() if value)
    return {key: value for key, value in fields.items() if value}
