"""A newer export of the same data adds only its news."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest

from neotoma_core import Memory, NeotomaError


def observations(memory):
    with closing(sqlite3.connect(memory.path)) as db:
        return db.execute("select count(*) from log where kind = 'observation'").fetchone()[0]


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def table(count, role="Tiler", phone=""):
    rows = [f"Ana,ana@example.com,{role},{phone},Kiln Ltd", *(f"P{n},p{n}@example.com,Cook,," for n in range(count))]
    return "\n".join(["name,email,role,phone,company", *rows]).encode()


def cards(count, role="Tiler", phone=""):
    ana = f"UID:ana-7f3a9c\nFN:Ana\nEMAIL:ana@example.com\nORG:Kiln Ltd\nTITLE:{role}\nTEL:{phone}"
    bodies = [ana, *(f"FN:P{n}\nEMAIL:p{n}@example.com" for n in range(count))]
    return "".join(f"BEGIN:VCARD\nVERSION:3.0\n{body}\nEND:VCARD\n" for body in bodies).encode()


@pytest.fixture(params=[table, cards])
def export(request, memory):
    """Import an address book with Ana and some others, each time under another name."""
    suffix = "csv" if request.param is table else "vcf"
    return lambda count, into=memory, **ana: into.import_file(
        f"book-{count}.{suffix}", "contact", content=request.param(count, **ana)
    )


def role(memory):
    return memory.get("ana@example.com").fields.get("role")


def set_role(agent):
    agent.store({"entity_type": "contact", "email": "ana@example.com", "role": "Foreman"})


def test_unchanged_rows_are_not_logged_and_beat_nothing_learnt_since(memory, agent, export):
    export(3), set_role(agent)
    before, report = observations(memory), export(4)
    assert (report.created, report.updated, report.unchanged, report.total) == (1, 0, 4, 5)
    assert (observations(memory) - before, role(memory)) == (1, "Foreman")


def test_only_the_changed_cell_of_a_row_is_news(memory, agent, export):
    export(1), set_role(agent)
    assert export(1, phone="+49 30 111111").updated == 1
    assert (role(memory), len(memory.get("Ana").fields["phone"])) == ("Foreman", 1)
    before = observations(memory)
    export(2, phone="+49 30 111111")
    assert (observations(memory) - before, role(memory)) == (1, "Foreman")


@pytest.mark.parametrize("between", ["Potter", ""])
def test_a_cell_that_changes_back_is_news(memory, agent, export, between):
    export(1), export(2, role=between), set_role(agent), export(3)
    assert (role(memory), memory.verify().problems) == ("Tiler", [])


def test_an_older_export_that_is_dated_does_not_become_the_last_word(memory, agent, export):
    name = export(1).file
    memory.import_file(name, "contact", content=(table if "csv" in name else cards)(0, "Pupil"), as_of="2019-01-01")
    set_role(agent), export(2)
    assert (role(memory), memory.get("Ana", at="2020-01-01").fields["role"]) == ("Foreman", "Pupil")


def test_a_table_with_other_columns_is_news(memory, agent):
    memory.import_file("a.csv", "contact", content=table(1)), set_role(agent)
    memory.import_file("a.csv", "contact", content=b"name,email,role\nAna,ana@example.com,Tiler\n")
    assert role(memory) == "Tiler"


def test_undoing_an_earlier_export_keeps_what_a_newer_one_still_says(memory, export):
    empty = memory.digest()
    first, second = export(2, phone="+49 30 111111"), export(1, role="Potter", phone="+49 30 222222")
    both = memory.digest()
    undone = memory.undo(first.change_id)
    ana = memory.get("ana@example.com").fields
    assert sorted(one.name for one in memory.find("contact").items) == ["Ana", "P0"]
    assert (ana["role"], len(ana["phone"]), memory.get(ana["company"]).name) == ("Potter", 1, "Kiln Ltd")
    assert memory.verify().problems == []
    last = memory.undo(second.change_id)
    assert (memory.digest(), memory.verify().problems) == (empty, [])
    memory.undo(last.change_id), memory.undo(undone.change_id)
    assert (memory.digest(), memory.verify().problems) == (both, [])


def test_an_undone_export_is_forgotten(memory, export):
    memory.undo(export(1).change_id)
    assert export(2).created == 3
    memory.undo(export(3, role="Potter").change_id)
    assert (export(4, role="Potter").updated, role(memory)) == (1, "Potter")


def test_what_was_said_outlasts_a_rebuild_and_a_move_to_another_store(memory, agent, export, tmp_path):
    export(1), export(2, phone="+49 30 111111"), set_role(agent), memory.rebuild()
    memory.export(tmp_path / "log.jsonl")
    with Memory(tmp_path / "other.db") as other:
        other.import_file(tmp_path / "log.jsonl")
        for store in (memory, other):
            assert (export(3, store, phone="+49 30 111111").unchanged, role(store)) == (3, "Foreman")


def test_what_was_said_outlasts_an_erase_and_keeps_no_erased_name(memory, agent, export):
    export(2), export(3), set_role(agent), memory.erase("p1@example.com"), memory.erase("Kiln Ltd")
    before = observations(memory)
    assert (export(4).created, observations(memory) - before, role(memory)) == (1, 1, "Foreman")
    stored = b"".join(file.read_bytes() for file in memory.path.parent.glob("memory.db*"))
    assert b"p1@example.com" not in stored and b"Kiln" not in stored


def test_an_export_in_between_counts_when_both_come_in_one_zip(memory):
    memory.import_file("book.csv", "contact", content=table(0))
    memory.import_file("all.zip", "contact", content=zipped(a_csv=table(1, "Potter"), b_csv=table(2)))
    assert role(memory) == "Tiler"


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        ("2026-01-01,80\n2026-01-02,81", "2026-01-01,80\n2026-01-02,81\n2026-01-03,80", 3),
        ("2026-01-01,80\n2026-01-01,80", "2026-01-01,80\n2026-01-01,80\n2026-01-01,80", 3),
        ("2026-01-01,80\n2026-01-02,81", "2026-01-03,82\n2026-01-02,81", 3),
    ],
)
@pytest.mark.parametrize("way", ["one by one", "in one zip", "with a schema in between"])
def test_a_row_without_key_or_name_is_known_by_content_and_place(memory, first, second, total, way):
    first, second = (f"day,kg\n{rows}\n".encode() for rows in (first, second))
    if way == "in one zip":
        memory.import_file("scale.zip", "weight", content=zipped(a_csv=first, b_csv=second))
    else:
        memory.import_file("a.csv", "weight", content=first)
        if way == "with a schema in between":
            memory.review.approve("weight")
        memory.import_file("b.csv", "weight", content=second)
    assert memory.find("weight").total == total


def test_a_change_log_keeps_a_value_that_returns_in_a_later_export(memory):
    header = "name,role,observed_at\n"
    memory.import_file("a.csv", "contact", content=f"{header}Ana,Tiler,2023-01-01\n".encode())
    memory.import_file("b.csv", "contact", content=f"{header}Ana,Tiler,2025-01-01\nAna,Cook,2024-01-01\n".encode())
    whole = f"{header}Ana,Tiler,2023-01-01\nAna,Cook,2024-01-01\nAna,Tiler,2025-01-01\nBo,Cook,2025-01-01\n"
    before = observations(memory)
    memory.import_file("c.csv", "contact", content=whole.encode())
    assert (memory.get("Ana").fields["role"], observations(memory) - before) == ("Tiler", 1)


def calendar(*events):
    bodies = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Example//EN\n{bodies}END:VCALENDAR\n".encode()


def event(uid, title, day, rest=""):
    return f"UID:{uid}\nSUMMARY:{title}\nDTSTART:202603{day:02}T100000{rest}"


CHAT = "25/11/2025, 10:00 - Ana: hi\n25/11/2025, 10:01 - Bo: hello\n"


@pytest.mark.parametrize("zones", [("Europe/Berlin", "America/New_York"), ("America/New_York", "Asia/Tokyo")])
@pytest.mark.parametrize(
    ("name", "entity_type", "first", "second"),
    [
        ("WhatsApp Chat with Bo.txt", "message", CHAT.encode(), f"{CHAT}26/11/2025, 10:01 - Bo: more\n".encode()),
        ("a.ics", "event", calendar(event(1, "Yoga", 1)), calendar(event(1, "Yoga", 1), event(2, "Run", 2))),
        (
            "a.csv",
            "event",
            b"title,start,place\nYoga,2025-03-01 10:00,Gym\nSwim,2025-03-01 18:00,Pool\n",
            b"title,start,place\nYoga,2025-03-01 10:00,Gym\nSwim,2025-03-01 18:00,Lake\nRun,2025-03-02 10:00,Park\n",
        ),
    ],
    ids=["chat", "calendar", "table"],
)
def test_old_rows_stay_when_a_grown_export_is_read_in_another_zone(tmp_path, zones, name, entity_type, first, second):
    times = []
    for zone, content in zip(zones, (first, second), strict=True):
        with Memory(tmp_path / "m.db", timezone=zone) as memory:
            memory.import_file(name, entity_type, content=content)
            found = memory.find(entity_type).items
            times.append([(one.id, one.fields.get("start"), one.fields.get("sent_at")) for one in found])
    assert times[1][:-1] == times[0]


def test_a_new_stamp_on_every_event_is_no_news(memory, agent):
    memory.import_file("a.ics", content=calendar(event("a1b2c3d4", "Yoga", 1, "Z\nDTSTAMP:20200101T000000Z")))
    agent.store({"entity_type": "event", "entity_id": "Yoga", "location": "Gym", "observed_at": "2021-01-01"})
    report = memory.import_file("a.ics", content=calendar(event("a1b2c3d4", "Yoga", 1, "Z\nDTSTAMP:20220101T000000Z")))
    assert (report.unchanged, memory.get("Yoga").fields["location"]) == (1, "Gym")


@pytest.mark.parametrize("uid", ["1", "0@default", "event-1"])
def test_one_plain_id_in_two_calendars_is_two_events(memory, uid):
    memory.import_file("school.ics", content=calendar(event(uid, "Algebra", 2)))
    memory.import_file("health.ics", content=calendar(event(uid, "Dentist", 9)))
    memory.import_file("moved.ics", content=calendar(event(uid, "Dentist", 12)))
    memory.import_file("renamed.ics", content=calendar(event(uid, "Geometry", 2)))
    found = {one.name: one.fields["start"][:10] for one in memory.find("event").items}
    assert found == {"Geometry": "2026-03-02", "Dentist": "2026-03-12"}


def test_one_plain_id_in_two_address_books_of_one_zip_is_two_people(memory):
    one, other = (f"BEGIN:VCARD\nVERSION:3.0\nUID:card1\nFN:{name}\nEND:VCARD\n" for name in ("Ana", "Bo"))
    memory.import_file("books.zip", content=zipped(a_vcf=one, b_vcf=other))
    assert memory.find("contact").total == 2


NOTE = "The kiln needs a new element before the spring market.\n"


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "Vault/Work").mkdir(parents=True)
    (tmp_path / "Vault/Work/Kiln.md").write_text(NOTE)
    (tmp_path / "Vault/Other.md").write_text("Buy clay.\n")
    return tmp_path / "Vault"


@pytest.mark.parametrize(("text", "total"), [(NOTE, 2), (NOTE + "Ordered.\n", 2), ("Ring Jo: 3pm, Friday\n", 3)])
def test_a_note_imported_alone_is_the_vaults_if_its_text_is_alike(memory, vault, text, total):
    memory.import_file(vault)
    memory.import_file("Kiln.md", content=text.encode())
    assert memory.find("note").total == total


def test_a_note_imported_alone_is_found_again_in_its_vault(memory, vault):
    memory.import_file("Kiln.md", content=NOTE.replace("spring", "autumn").encode())
    memory.import_file(vault)
    assert (memory.find("note").total, memory.get("Kiln").fields["text"]) == (2, NOTE.strip())


def test_a_note_of_a_vault_that_changes_back_is_news(memory, vault):
    for text in (NOTE, "Sold.\n", NOTE):
        (vault / "Work/Kiln.md").write_text(text)
        memory.import_file(vault)
    assert (memory.get("Kiln").fields["text"], memory.import_file(vault).repeated) == (NOTE.strip(), True)


@pytest.mark.parametrize("attendee", ["ATTENDEE;CN=Ana R:mailto:ana@example.com", "ATTENDEE:mailto:ana@example.com"])
def test_an_email_that_a_calendar_gave_too_stays_when_the_address_book_is_undone(memory, attendee):
    book = memory.import_file("book.vcf", content=cards(0))
    memory.import_file("a.ics", content=calendar(event("a1b2c3d4", "Yoga", 1, f"Z\n{attendee}")))
    memory.undo(book.change_id)
    assert memory.get("ana@example.com").fields == {"name": "Ana", "email": ["ana@example.com"]}
    assert memory.verify().problems == []


CLUB = b"name,Job,joined\nAna,Tiler,03/04/2020\n"


def test_the_same_bytes_with_other_choices_take_the_place_of_the_first_import(memory):
    first = memory.import_file("club.csv", "contact", content=CLUB, columns={"Job": "notes"})
    before = memory.digest()
    assert memory.import_file("club.csv", "contact", content=CLUB, columns={"Job": "notes"}).repeated
    memory.import_file("club.csv", "contact", content=CLUB, columns={"Job": "role"}, dry_run=True)
    assert memory.digest() == before
    second = memory.import_file("club.csv", "contact", content=CLUB, columns={"Job": "role"})
    assert [one.details for one in second.notices if one.code == "replaces_import"] == [
        {"change_ids": [first.change_id]}
    ]
    assert (memory.get("Ana").fields, memory.verify().problems) == ({"name": "Ana", "role": "Tiler"}, [])
    memory.undo(second.change_id)
    assert (memory.digest(), memory.verify().problems) == (before, [])


def test_another_order_of_dates_replaces_the_payments(memory):
    content = b"date,amount,description\n03/04/2026,-5.00,Clay\n"
    for day_first in (False, True):
        memory.import_file("bank.csv", "transaction", content=content, day_first=day_first)
    assert [one.fields["date"] for one in memory.find("transaction").items] == ["2026-04-03"]


def test_other_choices_for_one_file_of_a_zip_are_refused(memory):
    memory.import_file("all.zip", "contact", content=zipped(club_csv=CLUB, book_csv=table(1)))
    before = memory.digest()
    with pytest.raises(NeotomaError) as refusal:
        memory.import_file("club.csv", "contact", content=CLUB, columns={"Job": "notes"})
    assert (refusal.value.code, memory.digest()) == ("imported_with_others", before)
