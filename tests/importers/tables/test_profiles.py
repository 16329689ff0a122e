import pytest

from neotoma_core.errors import NeedsChoice, NeotomaError

TICKTICK = (
    '"Date: 2025-11-25+0000"\n"Version: 7.1"\n'
    "List Name,Title,Tags,Due Date,Priority,Status,Created Time,Completed Time,Timezone,Is All Day,taskId\n"
    'H,Pay,"a, b",2023-03-28T22:00:00+0000,5,2,2023-01-01T10:00:00+0000,2025-11-25T09:00:00+0000,Europe/Berlin,true,1'
)


@pytest.mark.parametrize(
    "header",
    [
        "Given Name,Family Name,E-mail 1 - Value,Phone 1 - Value",
        "FIRST NAME,LAST NAME,E-MAIL ADDRESS,MOBILE PHONE",
        "First Name,Last Name,Primary Email,Mobile Number",
        "Vorname,Nachname,E-Mail-Adresse,Telefon geschäftlich",
        "Vorname,Name,E-Mail,Handy",
        "Prénom,Nom,Adresse de messagerie,Téléphone (domicile)",
        "Nombre,Apellidos,Dirección de correo electrónico,Teléfono móvil",
    ],
)
def test_an_address_book_is_recognised(load, header):
    result = load(f"{header}\nAna,Ruiz,ana@example.com,+4930555010\n", None)
    (fields,) = result.fields
    assert (fields["name"], fields["email"], fields["phone"]) == ("Ana Ruiz", ["ana@example.com"], ["+4930555010"])
    assert result.parsed.choices["type"] == "contact"


def test_an_address_books_bookkeeping_is_one_text_and_its_other_columns_are_preserved(load):
    header = "First Name,Home Street,Home City,Birth Year,Birth Month,Birth Day,Hobby,Priority"
    assert load(f"{header}\nAna,1 Elm,Rome,1990.0,2,3,Chess,Normal\n", None).records == [
        {
            "name": "Ana",
            "address": "1 Elm, Rome",
            "birthday": "1990-02-03",
            "other_details": "Home Street: 1 Elm\nHome City: Rome\nFirst Name: Ana",
            "Hobby": "Chess",
        }
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Name,Website,Industry",
        "Invoice Number,Date,Amount",
        "Date,Label,Value",
        "Date,In,Out",
        "a,b,c",
        "Name,Status,Due,Amount",
    ],
)
def test_other_tables_need_a_type(load, header):
    with pytest.raises(NeotomaError, match="--type") as refusal:
        load(f"{header}\nx,y,z\n", None)
    assert refusal.value.details["argument"] == "entity_type"


@pytest.mark.parametrize(
    "content",
    [
        "Task,Due,Done\nPay,14/03/2026,yes",
        "Aufgabe;Fällig am;Status\nPay;14.03.2026;erledigt",
        "Tâche;Échéance;Statut\nPay;14/03/2026;Terminé",
        "Tarea;Fecha límite;Estado\nPay;14/03/2026;hecho",
    ],
)
def test_a_task_list_is_recognised(load, content):
    assert load(content, None).fields == [{"title": "Pay", "due_date": "2026-03-14", "status": "done"}]


def test_a_revision_time_dates_its_row_unless_it_cannot(memory):
    content = b"Task,Last Modified\nPay,2020-01-02\nCall,2999-01-01\nAsk,lately"
    memory.import_file("a.csv", content=content, as_of="2021-01-01")
    times = [str(memory.why(title, "title").observations[0].observed_at)[:10] for title in ("Pay", "Call", "Ask")]
    assert times == ["2020-01-02", "2021-01-01", "2021-01-01"]
    assert memory.get("Ask").fields["other_details"] == "Last Modified: lately"


def test_ticktick_keeps_its_days_statuses_and_tasks_across_backups(load):
    result = load(TICKTICK, None)
    (fields,) = result.fields
    assert (fields["due_date"], fields["status"], fields["priority"]) == ("2023-03-29", "done", "high")
    assert (fields["tags"], result.column("observed_at")) == (["a", "b"], ["2025-11-25T09:00:00+00:00"])
    renumbered = load(TICKTICK.replace("Pay", "Pay rent") + "7", None)
    assert renumbered.column("external_id") == result.column("external_id")


def test_todoists_notes_and_labels_belong_to_their_task(load):
    rows = "section,Home,,,\ntask,Pay @bills,1,1,every month\nnote,By card,,,\n,,,,\ntask,Call,4,1,2026-03-14"
    pay, call = load(f"TYPE,CONTENT,PRIORITY,INDENT,DATE\n{rows}", None).fields
    assert (pay["title"], pay["tags"], pay["notes"]) == ("Pay", ["bills"], "By card")
    assert pay["other_details"] == "Due: every month\nSection: Home"
    assert (call["due_date"], call.get("notes")) == ("2026-03-14", None)


def test_an_events_days_and_times_are_joined(load):
    rows = "Gig,3/14/2026,9:30 PM,1:00 AM,False\nFair,3/15/2026,12:00 AM,12:00 AM,True"
    result = load(f"Subject,Start Date,Start Time,End Time,All Day Event\n{rows}", "event")
    assert result.column("Start Date") == ["2026-03-14T21:30:00", "2026-03-15"]
    assert result.column("end") == ["2026-03-15T01:00:00", None]


@pytest.mark.parametrize("content", ["Wer,Name,Role\nAna,x,CTO", '[{"Wer": "Ana", "Name": "x", "Role": "CTO"}]'])
def test_the_owners_mapping_overrides_the_headers(load, content):
    result = load(content, columns={"Wer": "name", "Name": None, "Role": None})
    assert result.records == [{"name": "Ana", "Name (preserved)": "x", "Role (preserved)": "CTO"}]
    assert result.parsed.columns == {"Wer": "name", "Name": None, "Role": None}
    with pytest.raises(NeotomaError, match='Did you mean "Role"'):
        load(content, columns={"Roles": "role"})
    with pytest.raises(NeotomaError, match="Did you mean phone"):
        load(content, columns={"Wer": "phon"})


@pytest.mark.parametrize("row", ["03/04/2026,-5", '2026-03-04,"-1,234"'])
def test_an_ambiguous_column_is_a_question(load, row):
    with pytest.raises(NeedsChoice):
        load(f"Date,Amount\n{row}", "transaction")


@pytest.mark.parametrize(
    "header",
    [
        "First Name,Home Address,Home Address 2,Home ZipCode,Home City",
        "First Name,Home Street,Home Street 2,Home Postal Code,Home City",
        "Vorname,Privat: Adresse,Privat: Adresse 2,Privat: PLZ,Privat: Ort",
    ],
)
def test_an_address_has_all_its_parts(load, header):
    result = load(f"{header},Primary Email\nAna,1 Elm,Flat 2,01067,Dresden,", None)
    assert result.fields[0]["address"] == "1 Elm, Flat 2, 01067, Dresden"


def test_outlooks_directory_path_gives_way_to_the_address_in_the_display_name(load):
    header = "First Name,Last Name,E-mail Address,E-mail Type,E-mail Display Name"
    result = load(f"{header}\nBo,Li,/o=Labs/ou=Group/cn=Recipients/cn=bo,EX,Bo Li (bo@example.com)", None)
    assert result.fields[0]["email"] == ["bo@example.com"]


def test_namesakes_in_an_address_book_stay_apart_and_nameless_entries_are_found_again(memory):
    book = b"First Name,Phone 1 - Value,Organization Name\nAlex,0171 222,\nAlex,0171 333,\n,030 444,Pizza\n"
    assert memory.import_file("a.csv", content=book).created == 3
    later = memory.import_file("b.csv", content=book + b"Bo,0171 555,\n")
    assert (later.created, later.unchanged) == (1, 3)


def test_a_couple_with_one_email_stays_two_people(memory):
    memory.import_file("a.csv", content=b"First Name,E-mail 1 - Value\nAnn,lees@example.com\nBob,lees@example.com\n")
    assert sorted(one.name for one in memory.find("contact").items) == ["Ann", "Bob"]


def test_asanas_tasks_are_known_by_id_and_done_once_they_have_a_day_of_completion(memory):
    rows = "Task ID,Completed At,Name,Section/Column,Projects\n11,2026-03-04,Review,A,Web\n12,,Review,A,Web"
    memory.import_file("a.csv", content=rows.encode())
    assert sorted(task.fields["status"] for task in memory.find("task", linked_to="Web").items) == ["done", "open"]


@pytest.mark.parametrize(
    "content",
    [
        'Name,Status,Due\nPay,Done,"March 7, 2026 → March 9, 2026"',
        'Name,Status,Due\nPay,Done,"March 9, 2026 3:00 PM (GMT+1) → 4:00 PM"',
        "Card ID,Card Name,List Name,Due Date\nabc,Pay,Doing,2026-03-09",
        "Summary,Issue key,Due date,a,b,c,d,e,f\nPay,AB-1,09/Mar/26 12:00 AM",
        "TYPE,CONTENT,PRIORITY,INDENT,DATE,DEADLINE\ntask,Pay,1,1,every month,2026-03-09",
    ],
)
def test_task_apps_give_their_due_dates(load, content):
    (fields,) = load(content, None).fields
    assert (fields["title"], fields["due_date"]) == ("Pay", "2026-03-09")


def test_ticktick_numbers_that_a_spreadsheet_gave_a_point_keep_their_meaning(load):
    (task,) = load("List Name,Title,Status,Priority,Created Time\nHome,Sand,2.0,5.0,2026-03-14", None).fields
    assert (task["status"], task["priority"]) == ("done", "high")
