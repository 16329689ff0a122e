from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neotoma_core import Memory, NeotomaError

CUSTOM_ZONE = """BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16010101T020000
TZOFFSETTO:-0500
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:-0400
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""


def block(*lines, kind="VEVENT"):
    return "\n".join([f"BEGIN:{kind}", *lines, f"END:{kind}\n"])


def calendar(*blocks):
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(blocks)}END:VCALENDAR\n"


SERIES = block("UID:s", "SUMMARY:Yoga", "DTSTART;TZID=Europe/Berlin:20240325T090000", "DURATION:PT1H",
               "RRULE:FREQ=WEEKLY;COUNT=4", "EXDATE:20240415T070000Z")  # fmt: skip
MOVED = block("UID:s", "SUMMARY:Late yoga", "RECURRENCE-ID;TZID=Europe/Berlin:20240401T090000",
              "DTSTART:20240402T180000Z", "DTEND:20240402T190000Z")  # fmt: skip


@pytest.fixture
def load(memory, tmp_path):
    def run(content):
        path = tmp_path / "calendar.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return memory.import_file(path)

    return run


def only(memory, entity_type="event"):
    (entity,) = memory.find(entity_type).items
    return entity.fields


def dated(memory):
    return [(item.at, item.entity_name) for item in memory.timeline(kind="dated", entity_type="event").items]


@pytest.mark.parametrize(
    ("line", "start"),
    [
        (":20240701T090000Z", "09:00"),
        (":20240701T090000", "00:00"),
        (";TZID=Europe/Berlin:20240701T090000", "07:00"),
        (";tzid=europe/berlin:20240701T090000", "07:00"),
        (";TZID=Eastern Standard Time:20240701T090000", "13:00"),
        (';TZID="(UTC-03:00) Brasília":20240701T090000', "12:00"),
        (";TZID=(UTC+01:00) Amsterdam, Berlin:20240701T090000", "07:00"),
        (";TZID=/mozilla.org/20070129_1/America/New_York:20240701T090000", "13:00"),
        (";TZID=Customized Time Zone:20240701T090000", "13:00"),
    ],
)
def test_every_kind_of_zone_gives_the_instant(memory, load, line, start):
    load(calendar("X-WR-TIMEZONE:Asia/Tokyo\n", block(f"DTSTART{line}"), CUSTOM_ZONE))
    assert only(memory)["start"] == f"2024-07-01T{start}:00Z"


def test_an_unknown_zone_is_named_in_a_warning(load):
    assert '"Narnia"' in load(calendar(block("DTSTART;TZID=Narnia:20240701T090000"))).warnings[0]


@pytest.mark.parametrize("start", [";TZID=Customized Time Zone:20240304T090000", ":20240304T140000Z"])
def test_a_series_keeps_the_clock_of_its_files_zone(memory, load, start):
    usual = "X-WR-TIMEZONE:America/New_York\n" * start.endswith("Z")
    load(calendar(usual, CUSTOM_ZONE, block(f"DTSTART{start}", "RRULE:FREQ=WEEKLY;COUNT=2")))
    assert [at for at, _ in dated(memory)] == ["2024-03-04T14:00:00Z", "2024-03-11T13:00:00Z"]


@pytest.mark.parametrize(
    ("start", "line", "end"),
    [
        (":20240301", "DTEND:20240301", None),
        (";VALUE=DATE:20240301", "DTEND;VALUE=DATE:20240302", None),
        (":20240301", "DTEND:20240304", "2024-03-03"),
        (":20240301", "DURATION:P1W", "2024-03-07"),
        (";TZID=Europe/Berlin:20240330T090000", "DURATION:P1D", "2024-03-31T07:00:00Z"),
        (";TZID=Europe/Berlin:20240330T090000", "DURATION:PT24H", "2024-03-31T08:00:00Z"),
        (":20240301T090000Z", "DURATION:soon", None),
    ],
)
def test_the_end_is_the_last_day_or_an_instant(memory, load, start, line, end):
    load(calendar(block(f"DTSTART{start}", line)))
    assert only(memory).get("end") == end


def test_people_become_contacts_and_alarms_become_nothing(memory, load):
    alarm = block("SUMMARY:Ring", "ATTENDEE:mailto:alarm@example.com", kind="VALARM")
    people = ['ORGANIZER;CN="Kim, Ana":MAILTO:Ana@example.com', "ATTENDEE:mailto:bo@example.com"]
    report = load(calendar(block(alarm, "SUMMARY:Tea\\, cake", "STATUS:TENTATIVE", *people)))
    event = only(memory)
    assert (report.total, report.preserved, event["title"], event["status"]) == (1, {}, "Tea, cake", "tentative")
    assert memory.get(event["organizer"]).fields == {"name": "Kim, Ana", "email": ["ana@example.com"]}
    assert [memory.get(one).fields["email"] for one in event["attendees"]] == [["bo@example.com"]]
    assert memory.find("contact").total == 2


def test_todos_and_journals_of_several_calendars_become_tasks_and_notes(memory, load):
    todo = block("SUMMARY:Pay", "DUE:20240301T100000Z", "STATUS:COMPLETED", "CATEGORIES:a,b", kind="VTODO")
    load(calendar(todo) + calendar(block("DESCRIPTION:Rain\\nall day", "DTSTART:20240302", kind="VJOURNAL")))
    assert only(memory, "task").items() >= {"status": "done", "due_date": "2024-03-01"}.items()
    assert only(memory, "task")["tags"] == ["a", "b"]
    assert only(memory, "note").items() >= {"title": "Rain", "text": "Rain\nall day", "date": "2024-03-02"}.items()


def test_a_broken_component_costs_only_itself(memory, load):
    report = load(calendar(block("DTSTART:never"), "BEGIN:VEVENT\nSUMMARY:Cut\n", block("SUMMARY:Whole", "junk")))
    assert ([problem.line for problem in report.problems], report.total) == ([3, 6], 3)
    assert only(memory)["title"] == "Whole"


def test_events_without_a_uid_or_with_the_same_one_are_kept_apart_and_not_repeated(load):
    events = [block(uid, f"DTSTART:2024030{n}") for n, uid in enumerate(["", "", "UID:x", "UID:x"], 1)]
    assert load(calendar(*events)).created == 4
    assert load(calendar(*events, block("DTSTART:20240309"))).created == 1


def test_a_newer_export_clears_what_it_drops_and_an_older_one_does_not_bring_it_back(memory, load):
    def export(year, *lines):
        stamps = f"LAST-MODIFIED:{year}0101T000000Z", "DTSTAMP:20240101T000000Z"
        load(calendar(block("UID:a", "DTSTART:20240301", *stamps, *lines)))

    export(2021, "LOCATION:Hall", "RRULE:FREQ=DAILY")
    export(2022)
    export(2020, "LOCATION:Shed", "RRULE:FREQ=WEEKLY")
    assert only(memory).keys() == {"title", "start", "external_id"}
    assert len(dated(memory)) == 1


@pytest.mark.parametrize("files", [[MOVED + SERIES], [SERIES, MOVED], [MOVED, SERIES]])
def test_an_edited_occurrence_replaces_its_original_in_any_order_of_arrival(memory, load, files):
    for content in files:
        load(calendar(content))
    assert dated(memory) == [
        ("2024-03-25T08:00:00Z", "Yoga"), ("2024-04-02T18:00:00Z", "Late yoga"), ("2024-04-08T07:00:00Z", "Yoga"),
    ]  # fmt: skip
    assert memory.find("event").total == 2
    assert memory.verify().ok


def test_an_edited_occurrence_is_linked_to_its_series(memory, load):
    load(calendar(MOVED, SERIES))
    assert [one.name for one in memory.related("Late yoga").items] == ["Yoga"]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\n")])
def test_any_encoding_line_end_and_case_is_read(memory, load, encoding, end):
    load(calendar(block("SUMMARY:grüße für mü\n ller")).lower().replace("\n", end).encode(encoding))
    assert only(memory)["title"] == "grüße für müller"


def test_a_fold_inside_a_character_is_mended(memory, load):
    load(calendar(block("SUMMARY:Café")).encode().replace(b"\xa9", b"\r\n \xa9"))
    assert only(memory)["title"] == "Café"


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(30, 720), st.binary(max_size=2) | st.sampled_from([b"9", b"0", b"\n", b";"]))))
def test_any_bytes_give_records_or_a_refusal(tmp_path_factory, edits):
    data, folder = bytearray(calendar(CUSTOM_ZONE, SERIES, MOVED).encode()), tmp_path_factory.mktemp("ics")
    for at, new in edits:
        data[at : at + 1] = new
    (folder / "a.ics").write_bytes(data)
    with Memory(folder / "memory.db") as memory, suppress(NeotomaError):
        report = memory.import_file(folder / "a.ics")
        assert report.created + report.updated + report.skipped == report.total
        assert memory.timeline().total >= report.created


@pytest.mark.parametrize(
    ("description", "notes"),
    [
        ('<b>Tea</b> &amp; cake\\n<a href="https://example.com">Map</a>', "Tea & cake\nMap (https://example.com)"),
        ("Ask <ana@example.com> if a<b", "Ask <ana@example.com> if a<b"),
    ],
)
def test_a_description_in_html_becomes_text(memory, description, notes):
    content = calendar(block("SUMMARY:A", "DTSTART:20260301", f"DESCRIPTION:{description}"))
    memory.import_file("a.ics", content=content.encode())
    assert memory.get("A").fields["notes"] == notes
