def drop(page, *files):
    page.app.get("file_uploader")[0].set_value([(name, content, "text/plain") for name, content in files])
    return page.run()


def test_preview_shows_format_and_columns_and_a_column_can_be_moved_before_importing(visit, memory):
    page = drop(visit("/sources?view=import"), ("people.csv", b"Name,Email,Gig\nAna,ana@example.com,Pilot\n"))
    assert all(words in page.text for words in ("Read as csv · Contact (1)", "1 would be added", "Kept as given Gig"))
    page.set("selectbox", "Change a column", "Gig").set("selectbox", "Read it as", "role")
    assert ("Role Gig" in page.text, memory.changes().total) == (True, 0)
    assert "1 row: 1 added" in page.press("Import").text
    assert memory.get("Ana").fields["role"] == "Pilot"


def test_several_files_are_one_import(visit, memory):
    card = b"BEGIN:VCARD\nVERSION:3.0\nFN:Bo Lind\nEND:VCARD\n"
    page = drop(visit("/sources?view=import"), ("bo.vcf", card), ("idea.md", b"# Idea\n\nPlant a pear tree.\n"))
    assert "Imported 2 files" in page.press("Import").text
    assert (memory.changes().total, memory.sources().total, memory.get("Idea").type) == (1, 2, "note")
    assert {one.name for one in memory.sources().items} == {"bo.vcf", "idea.md"}
    assert memory.why("Bo Lind", "name").observations[0].source.name == "bo.vcf"
    assert memory.preview_erase("Bo Lind").files == ["bo.vcf"]
    assert {one.name for one in memory.coverage().items} == {"bo.vcf", "idea.md"}
    assert memory.get("Idea").fields["external_id"].endswith("2 files/idea.md")  # As released stores have it.


def test_each_of_several_files_has_its_own_choices_and_they_are_remembered(visit, memory):
    bank = b"date,amount,description\n03/04/2026,-4.00,Tram\n"
    page = drop(visit("/sources?view=import"), ("club.csv", b"Title,Shelf\nEmma,3\n"), ("bank.csv", bank))
    page.set("selectbox", "What does it hold?", "note").set("radio", "How does the file write dates?", "Day first")
    assert "2 rows: 2 added" in page.press("Import").text
    assert (memory.get("Emma").type, memory.get("Tram").fields["date"]) == ("note", "2026-04-03")
    page = drop(page, ("may.csv", bank.replace(b"04/", b"05/")))
    assert "may.csv: read with your earlier choices: day first." in page.text


def test_preview_shows_fields_in_the_schemas_order(visit, memory):
    book = b"Nickname,First Name,Labels,E-mail 1 - Value\nAni,Ana,Friends,ana@example.com\n"
    assert "Name Email Nickname Ana ana@example.com Ani" in drop(visit("/sources?view=import"), ("a.csv", book)).text


def test_the_direction_of_a_cards_amounts_can_be_given_on_the_page(visit, memory):
    card = b"Date,Description,Card Member,Amount\n2026-03-14,Tea,Ana,3.50\n"
    page = drop(visit("/sources?view=import"), ("card.csv", card))
    page.set("radio", "What is a positive amount?", "Money out").press("Import")
    assert memory.find("transaction").items[0].fields["amount"] == "-3.50"


def test_the_report_of_an_import_says_when_it_has_been_undone(visit, memory):
    page = drop(visit("/sources?view=import"), ("people.csv", b"Name,Email\nAna,ana@example.com\n")).press("Import")
    memory.undo(memory.changes().items[0].id)
    assert "The import of people.csv has been undone" in page.run().text
    assert "1 added" not in page.text


def test_an_imported_file_can_be_imported_again_with_another_mapping(visit, memory):
    content = b"Name,Gig\nAna,Pilot\n"
    memory.import_file("people.csv", "contact", content=content)
    page = drop(visit("/sources?view=import"), ("people.csv", content))
    assert "already in your memory" in page.text
    assert page.widget("button", "Import again with other choices").disabled
    page.set("selectbox", "Change a column", "Gig").set("selectbox", "Read it as", "role")
    assert "takes the place of the earlier import" in page.text
    page.press("Import again with other choices")
    assert (memory.get("Ana").fields["role"], memory.get("Ana").preserved) == ("Pilot", {})


def test_the_report_lists_the_rows_that_matched_by_name_alone(visit, put):
    put("contact", name="Ana")
    page = drop(visit("/sources?view=import"), ("people.csv", b"Name,Email\nAna,ana@example.com\n"))
    assert "1 row would go into an existing entity by name alone" in page.text
    assert "1 row went into an existing entity by name alone" in page.press("Import").text


def test_the_page_says_whether_a_statements_balances_add_up(visit):
    rows = b"Date,Description,Amount,Balance\n2026-03-14,Tea,-3.50,96.50\n2026-03-15,Bus,-2.00,94.50\n"
    assert "The 2 balances of a.csv add up." in drop(visit("/sources?view=import"), ("a.csv", rows)).text
    gap = rows + b"2026-03-17,Cab,-9.00,80.00\n"
    assert "stop adding up in row 4" in drop(visit("/sources?view=import"), ("b.csv", gap)).text
