"""Rows are known again when the account, the zone or the columns differ from last time, and when they were erased."""

import json

import pytest

from neotoma_core import Memory

STATEMENT = "Date,Description,Amount\n2026-01-13,Rent,-800.00\n2026-01-14,Bread,-3.10\n2026-01-14,Bread,-3.10\n"
ICE, TEA = "2026-01-15,Ice,-2.00\n", "2026-01-16,Tea,-2.50\n"


def load(memory, text, entity_type=None, name="export.csv", **options):
    return memory.import_file(name, entity_type, content=text.encode(), **options)


def column(memory, entity_type, name):
    return [(one.fields | one.preserved).get(name) for one in memory.find(entity_type).items]


@pytest.mark.parametrize("is_named_later", [False, True])
def test_a_grown_statement_without_its_account_is_known_as_that_accounts(memory, is_named_later):
    load(memory, "Date,Description,Amount\n2026-01-02,Fuel,-50.00\n", account="Visa")
    if is_named_later:
        load(memory, STATEMENT)
    load(memory, STATEMENT + ICE, account="Giro")

    report = load(memory, STATEMENT + ICE + TEA)

    assert column(memory, "transaction", "account") == ["Visa"] + ["Giro"] * 5
    assert [one.code for one in report.notices] == ["account_recognised"]
    assert load(memory, STATEMENT + TEA, account="Giro").created == 0


def test_one_equal_payment_does_not_give_a_statement_an_account(memory):
    load(memory, STATEMENT, account="Giro")
    load(memory, "Date,Description,Amount\n2026-01-14,Bread,-3.10\n" + TEA)
    assert column(memory, "transaction", "account") == ["Giro"] * 3 + [None] * 2


def test_events_without_a_uid_or_a_zone_stay_after_a_change_of_zone(memory):
    def calendar(*days):
        events = (f"BEGIN:VEVENT\nSUMMARY:Choir\nDTSTART:202603{day}T190000\nEND:VEVENT\n" for day in days)
        return f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n"

    load(memory, calendar(10, 11), name="a.ics")
    for zone, days in (("Asia/Tokyo", (10, 11, 12)), ("America/Lima", (13, 12, 11, 10))):
        with Memory(memory.path, timezone=zone) as abroad:
            assert load(abroad, calendar(*days), name="a.ics").created == 1
    assert [start[8:13] for start in column(memory, "event", "start")] == ["10T19", "11T19", "12T10", "14T00"]


def test_an_export_that_gains_a_column_repeats_no_cell(memory, agent):
    load(memory, "name,email,role\nUte Berg,ute@example.org,Trainee\n", "contact")
    agent.store({"entity_type": "contact", "name": "Ute Berg", "role": "Master"})
    for text in (
        "name,role,email,notes\nUte Berg,Trainee,ute@example.org,Early riser\n",
        "name,role,email,notes\nUte Berg,Trainee,ute@example.org,Early riser\nBo Lind,,,\n",
        "name,email,role\nUte Berg,ute@example.org,Trainee\nCy Roth,,\n",
    ):
        load(memory, text, "contact")
        assert (column(memory, "contact", "role")[0], column(memory, "contact", "notes")[0]) == (
            "Master",
            "Early riser",
        )


def test_rows_without_a_key_stay_single_when_their_table_gains_a_column(memory):
    load(memory, "day,kwh\n2026-01-01,5\n2026-01-02,6\n", "reading")
    load(memory, "day,kwh,remark\n2026-01-01,5,\n2026-01-02,6,\n2026-01-03,7,cold\n", "reading")
    assert column(memory, "reading", "kwh") == ["5", "6", "7"]


@pytest.mark.parametrize(
    ("entity_type", "table", "added", "left"),
    [
        ("reading", "day,n\n2026-01-01,5\n2026-01-02,6\n", "2026-01-03,7\n", "67"),
        ("reading", "day,n\n2026-01-01,5\n2026-01-01,5\n", "2026-01-01,5\n", "55"),
        ("run", "name,date,n\nLoop,2026-01-01,5\nLoop,2026-01-02,6\n", "Loop,2026-01-03,7\n", "67"),
        ("run", "name,date,n\nLoop,2026-01-01,5\n", "Loop,2026-01-03,7\n", "7"),
        ("contact", "name,role,n\nLi Wei,Doctor,5\nLi Wei,Cook,6\n", "Bo Lind,Baker,7\n", "67"),
    ],
)
def test_an_erased_row_stays_out_and_no_other_does(memory, entity_type, table, added, left):
    load(memory, table, entity_type)
    memory.erase(memory.find(entity_type).items[0].id)

    report = load(memory, table + added, entity_type)

    assert "".join(column(memory, entity_type, "n")) == left
    assert any("erased" in warning for warning in report.warnings)
    assert memory.verify().ok


@pytest.mark.parametrize(("erased", "left"), [(0, ["Bread", "Bread", "Ice"]), (1, ["Rent", "Bread", "Ice"])])
def test_an_erased_payment_stays_out_when_its_statement_gains_an_account(memory, erased, left):
    load(memory, STATEMENT)
    memory.erase(memory.find("transaction").items[erased].id)
    load(memory, STATEMENT + ICE, account="Giro")
    assert column(memory, "transaction", "description") == left


def graph(*people):
    lines = [{"type": "entity", "name": name, "entityType": "person", "observations": []} for name in ("Ana", *people)]
    lines += [{"type": "relation", "from": "Ana", "to": name, "relationType": "plays with"} for name in people]
    return "\n".join(map(json.dumps, lines))


def partners(memory):
    return sorted(one.name for one in memory.related("Ana").items)


def test_a_relation_that_is_said_again_does_not_bring_back_an_ended_link(memory):
    load(memory, graph("Bo", "Cy"), name="memory.jsonl")
    memory.unlink("Ana", "plays_with", "Bo")
    report = load(memory, graph("Bo", "Cy", "Di"), name="memory.jsonl")
    assert (partners(memory), report.created, report.unchanged) == (["Cy", "Di"], 2, 5)


def test_a_relation_stands_for_as_long_as_an_export_says_it(memory):
    first = load(memory, graph("Bo", "Cy"), name="memory.jsonl")
    second = load(memory, graph("Bo", "Di"), name="memory.jsonl")
    memory.undo(first.change_id)
    assert partners(memory) == ["Bo", "Di"]
    load(memory, graph("Cy"), name="memory.jsonl")
    memory.undo(second.change_id)
    assert partners(memory) == ["Cy"]
    assert memory.verify().ok


def test_a_column_can_name_the_rows_of_a_new_type(memory):
    table, columns = "Who,Name,Desk\nAna Lo,al,4\n", {"Who": "name"}
    load(memory, table, "member", columns=columns)
    load(memory, table.replace("4", "5") + "Bo Lind,bl,6\n", "member", columns=columns)
    load(memory, table.replace("4", "5"), "member")
    assert memory.get("Ana Lo").preserved == {"name": "Ana Lo", "Name (preserved)": "al", "Desk": "5"}
    assert memory.find("member").total == 2
