"""What an import did, or would do."""

from contextlib import suppress
from datetime import datetime

from neotoma_core import wording
from neotoma_core.exporting.spreadsheet import flattened
from neotoma_core.model.values.text import clip, counted
from neotoma_core.results import ImportReport
from neotoma_core.ui import address
from neotoma_core.ui.display import Display, change_link, mention
from neotoma_core.ui.importing.wording import cause_for, fix_for
from neotoma_core.ui.markup import Content, joined, tag, text
from neotoma_core.ui.widgets import figure, heading, notice, table

_COLUMNS = 6
_UNSHOWN = ("entity_type", "external_id", "observed_at", "conversation", "series", "sent_by", "other_details")


def outcome(report: ImportReport, display: Display) -> Content:
    """Return what an import did."""
    if report.repeated:
        return notice(text(report.file), " is already in your memory, so nothing changed.", tone="good")
    counts = {"added": report.created, "updated": report.updated, "with nothing new": report.unchanged}
    counts |= {"unreadable": report.unreadable, "left in the file": _left(report)}
    words = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    types = (
        tag("a", text(wording.label(name)), f" ({number:,})", href=address.to("browse", type=name))
        for name, number in report.types.items()
        if number
    )
    # An exported log brings its own changes, and undoing the last of them would not take the import back.
    change = None if report.format == "neotoma" else report.change_id
    parts: list[Content] = [
        notice(
            tag("strong", "Imported ", text(report.file)), f". {counted(report.total, 'row')}: {words}.", tone="good"
        ),
        _warnings(report),
        tag("p", "Browse what came in: ", joined(", ", types)),
        tag("p", change_link(change, "See or undo this import")) if change else None,
    ]
    if report.preserved:
        kept = joined(", ", map(text, report.preserved))
        review = tag("a", "Review them", href=address.to("review"))
        parts.append(tag("p", "Kept as given, outside the schema: ", tag("span.muted", kept), ". ", review))
    return [parts, _details(report, display)]


def undone(report: ImportReport) -> Content:
    """Return that an import has been taken back since."""
    change = change_link(report.change_id or "", "See that import")
    return notice("The import of ", tag("strong", text(report.file)), " has been undone. ", change, tone="warning")


def preview(report: ImportReport, display: Display) -> Content:
    """Return the format that was found, what would be stored, and the first records as they were read."""
    if report.repeated:
        earlier = change_link(report.change_id or "", "See or undo that import")
        advice = "To import it again with other choices, change a column or an answer on this page. "
        return [outcome(report, display), tag("p", advice, earlier)]
    figures = (
        figure(report.created, "would be added"),
        figure(report.updated, "would be updated"),
        figure(report.unchanged, "with nothing new"),
        figure(report.unreadable, "cannot be read", is_risk=True),
        figure(_left(report), "would stay in the file") if _left(report) else None,
    )
    return [
        heading("Preview", "Nothing is stored until you import"),
        read_as(report),
        tag("div.figures", figures),
        _warnings(report),
        (_samples(report, name, display) for name in dict.fromkeys(one["entity_type"] for one in report.samples)),
        _details(report, display),
    ]


def read_as(report: ImportReport) -> Content:
    """Return the format that was found and the types of the records."""
    if report.repeated:
        return tag("p", "It is already in your memory.")
    types = ", ".join(f"{wording.label(name)} ({number:,})" for name, number in report.types.items() if number)
    encoding = f" · {report.encoding}" if report.encoding else ""
    return tag("p", "Read as ", tag("strong", text(report.format)), text(f" · {types}{encoding}"))


def _samples(report: ImportReport, entity_type: str, display: Display) -> Content:
    """Return the first records of one type under the names of their fields, in the schema's order."""
    fields = display.fields(entity_type)
    fed = {header: field for header, field in report.columns.items() if field in fields}
    fed |= {header: "amount" for header, field in report.columns.items() if field in ("money_out", "money_in")}
    samples = [
        {fed.get(key, key): value for key, value in one.items() if value is not None}
        for one in report.samples
        if one["entity_type"] == entity_type
    ]
    given = dict.fromkeys(key for one in samples for key in one if key not in _UNSHOWN)
    keys = [key for key in dict.fromkeys((*fields, *given)) if key in given][:_COLUMNS]

    def cell(key: str, words: str) -> Content:
        if key in fields and fields[key].type == "datetime" and words.endswith("Z"):
            with suppress(ValueError, OverflowError):
                return display.moment(datetime.fromisoformat(words))
        return text(clip(words, 60))

    rows = ([cell(key, flattened(one.get(key, ""))) for key in keys] for one in samples)
    numeric = [at for at, key in enumerate(keys) if key in fields and fields[key].type in ("decimal", "integer")]
    return table([text(display.label(entity_type, key)) for key in keys], rows, numeric)


def mapping(report: ImportReport) -> Content:
    """Return each field with the columns that feed it, and then the columns that are preserved."""
    fed: dict[str | None, list[str]] = {}
    for header, field in sorted(report.columns.items(), key=lambda one: (one[1] is None, one[1] == "other_details")):
        fed.setdefault(field, []).append(header)
    rows = (
        (text(wording.label(field)) if field else tag("span.muted", "Kept as given"), joined(", ", map(text, headers)))
        for field, headers in fed.items()
    )
    return heading("Columns"), table(["Field", "From"], rows)


def _warnings(report: ImportReport) -> Content:
    worded = (
        f"{cause_for(one.code) or one.cause} {fix_for(one.code, one.details) or one.fix}".strip()
        for one in report.notices
    )
    added_up = wording.balances_added_up(report)
    said = (tag("p", text(words)) for words in (*wording.remembered_choices(report), added_up) if words)
    return [*said, *(notice(text(words), tone="warning") for words in worded)]


def _left(report: ImportReport) -> int:
    return report.skipped - report.unchanged - report.unreadable


def _details(report: ImportReport, display: Display) -> Content:
    parts: list[Content] = []
    if report.problems:
        rows = ((text(problem.place), text(problem.reason)) for problem in report.problems)
        parts += [table(["Not read", "Why"], rows), _more(report.unreadable - len(report.problems))]
    if report.overwrites:
        names = display.names(value for one in report.overwrites for value in (one.before, one.after))
        changed = (
            (mention(one.entity_id, one.entity_name), display.changes(one.entity_type, [one], names))
            for one in report.overwrites
        )
        parts += [table(["Existing values", "Change"], changed), _more(report.overwritten - len(report.overwrites))]
    if report.name_matches:
        went = "went" if report.change_id else "would go"
        words = f"{counted(report.matched_by_name, 'row')} {went} into an existing entity by name alone"
        matched = ((text(one.place), mention(one.entity_id, one.entity_name)) for one in report.name_matches)
        rest = _more(report.matched_by_name - len(report.name_matches))
        parts.append(tag("details", tag("summary", words), table(["Row", "Entity"], matched), rest))
    return parts


def _more(number: int) -> Content:
    return tag("p.muted", f"And {number:,} more.") if number else None
