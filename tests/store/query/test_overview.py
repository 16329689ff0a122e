from datetime import date

import pytest

from neotoma_core import Memory, NeotomaError

CHAT = "14/03/2024, 09:10 - Iga: Dzień dobry\n14/03/2024, 21:30 - Olek: Cześć\n15/03/2024, 08:00 - Iga: Hej\n"


def listed(day):
    return [(one.entity.name, one.field, one.time, one.messages) for one in day.items]


def test_a_day_holds_every_type_with_messages_folded_and_no_imports(memory, put):
    memory.import_file("WhatsApp Chat with Iga.txt", content=CHAT.encode())
    memory.import_file("people.csv", content=b"Name,Email\nZofia,z@example.com\n", as_of="2024-03-14")
    put("transaction", description="Kino", amount=-30, date="2024-03-14")
    put("event", title="Basen", start="2024-03-07T07:00:00Z", end="2024-03-07T08:00:00Z", recurrence="FREQ=WEEKLY")
    put("pet", name="Mruczek", observed_at="2024-03-14T12:00:00Z")
    memory.delete(put("transaction", description="Pomyłka", amount=-1, date="2024-03-14"))
    [chat] = memory.find("conversation").items
    assert listed(memory.day("2024-03-14")) == [
        ("Kino", "date", None, 0),
        ("Basen", "start", "07:00", 0),
        (chat.name, None, "09:10", 2),
        ("Mruczek", None, "12:00", 0),
    ]
    assert memory.day("2024-03-14", limit=1, offset=3).total == 4


def test_a_day_is_the_readers_and_names_the_earlier_years_that_hold_something(memory, put):
    put("event", title="Sylwester", start="2021-12-31T23:30:00Z")
    put("contact", name="Iga", birthday="1990-01-01")
    put("task", title="Skok", due_date="2020-02-29")
    with Memory(memory.path, timezone="Europe/Warsaw") as local:
        assert local.day("2025-01-01").earlier == [date(2022, 1, 1), date(1990, 1, 1)]
        assert listed(local.day("2022-01-01")) == [("Iga", "birthday", None, 0), ("Sylwester", "start", "00:30", 0)]
    assert memory.day("2024-02-29").earlier == [date(2020, 2, 29)]
    with pytest.raises(NeotomaError):
        memory.day("9999-12-31")


def covered(memory):
    return [(one.kind, one.name, str(one.first), str(one.last), one.imports) for one in memory.coverage().items]


def test_imports_of_the_same_data_are_one_line_and_an_undone_one_covers_nothing(memory):
    def statement(name, account, *days):
        rows = "".join(f"{day},Sklep,-5\n" for day in days)
        return memory.import_file(name, content=f"Date,Description,Amount\n{rows}".encode(), account=account)

    statement("styczen.csv", "Konto", "2024-01-02", "2024-01-30")
    last = statement("luty.csv", "Konto", "2024-01-30", "2024-02-27")
    statement("karta.csv", "Karta", "2024-02-05")
    memory.import_file("WhatsApp Chat with Iga.txt", content=CHAT.encode())
    memory.import_file("WhatsApp Chat with Iga (1).txt", content=f"{CHAT}20/03/2024, 08:00 - Iga: No?\n".encode())
    memory.import_file("WhatsApp Chat with Ula.txt", content=b"21/03/2024, 08:00 - Ula: Hej\n")
    memory.import_file("people.csv", content=b"Name,Email\nZofia,z@example.com\n", as_of="2023-06-01")
    assert covered(memory) == [
        ("statement", "Karta", "2024-02-05", "2024-02-05", 1),
        ("statement", "Konto", "2024-01-02", "2024-02-27", 2),
        ("chat", "WhatsApp Chat with Iga (1).txt", "2024-03-14", "2024-03-20", 2),
        ("chat", "WhatsApp Chat with Ula.txt", "2024-03-21", "2024-03-21", 1),
        ("address_book", "people.csv", "None", "None", 1),
    ]
    assert memory.coverage().items[-1].as_of == date(2023, 6, 1)
    memory.undo(last.change_id)
    assert covered(memory)[1] == ("statement", "Konto", "2024-01-02", "2024-01-30", 1)


def test_a_folder_gives_a_line_for_each_kind_of_data_in_it(memory, tmp_path):
    (folder := tmp_path / "Dom").mkdir()
    (folder / "a.md").write_text("# Piwnica\n")
    (folder / "b.md").write_text("# Strych\n")
    (folder / "konto.csv").write_text("Date,Description,Amount\n2024-01-02,Sklep,-5\n")
    (folder / "list.eml").write_text("From: iga@example.com\nDate: 3 Feb 2024 10:00 +0000\nSubject: Hej\n\nCo tam?\n")
    memory.import_file(folder)
    assert covered(memory) == [
        ("statement", "konto.csv", "2024-01-02", "2024-01-02", 1),
        ("mail", "list.eml", "2024-02-03", "2024-02-03", 1),
        ("notes", "Dom", "None", "None", 1),
    ]
