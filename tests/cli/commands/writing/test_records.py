import json

import pytest

TASKS = [{"entity_type": "task", "title": "Call Ana"}, {"entity_type": "task", "title": "Café"}]
LINES = "\n".join(json.dumps(task, ensure_ascii=False) for task in TASKS) + "\n"


def titles(memory):
    return [task.name for task in memory.find("task").items]


def test_pairs_store_a_record_and_a_repeated_field_makes_a_list(cli, memory):
    run = cli("store", "task", "title=Call Ana", "due=2027-03-15", "tags=a", "tags=b", "notes=x=y", "mood=grim")
    task = memory.get("Call Ana")
    assert (task.fields["due_date"], task.fields["tags"], task.fields["notes"]) == ("2027-03-15", ["a", "b"], "x=y")
    assert "created; preserved mood" in run.row(task.id)
    assert run.out.startswith(memory.changes().items[0].id)


def test_pairs_with_an_id_need_no_type(cli, memory, put):
    task = put("task", title="Call Ana")
    assert "changed status" in cli("store", f"entity_id={task}", "status=done").row(task)
    assert memory.get(task).fields["status"] == "done"


@pytest.mark.parametrize("text", [json.dumps(TASKS, indent=2), LINES], ids=["array", "lines"])
@pytest.mark.parametrize("way", ["argument", "file", "stdin", "dash"])
def test_json_is_stored_however_it_arrives(cli, memory, file, text, way):
    arguments = {"argument": [text], "file": [file("a=b.json", text)], "stdin": [], "dash": ["-"]}[way]
    assert len(cli("store", *arguments, "--json", stdin=text.encode()).json["entities"]) == 2
    assert titles(memory) == ["Call Ana", "Café"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_with_a_byte_order_mark_is_read(cli, memory, encoding):
    cli("store", stdin=LINES.encode(encoding))
    assert titles(memory) == ["Call Ana", "Café"]


def test_a_long_amount_stays_exact(cli, memory):
    cli("store", '{"entity_type": "transaction", "description": "Big", "amount": 12345678901234567.89}')
    assert memory.get("Big").fields["amount"] == "12345678901234567.89"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "no records"),
        (b'{"entity_type": "task", "title": "a"}\n{"title": ', "line 2"),
        (b'{"entity_type": "task", "title": "a", "title": "b"}', "appears twice"),
        (b'[{"entity_type": "task", "title": "a"}, {"title": "b"}]', "record 2"),
        (b"[1]", "not an object"),
        (b"name,email\n", "neotoma import"),
        (b"\x89PNG\xff", "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=["empty", "cut", "repeated key", "no type", "number", "csv", "binary", "deep"],
)
def test_bad_json_is_refused_with_its_cause(refused, data, reason):
    assert reason in refused("store", stdin=data)


def test_a_missing_file_and_a_folder_are_refused(refused, tmp_path):
    assert "There is no file" in refused("store", tmp_path / "absent.json")
    assert "cannot be read" in refused("store", tmp_path)


def test_an_unquoted_value_is_a_usage_error(cli, memory):
    assert cli("store", "task", "title=Call", "Ana").status == 2
    assert titles(memory) == []


def test_an_idempotency_key_gives_the_first_receipt_again(cli, refused):
    command = ("store", "--idempotency-key", "k", "transaction", "amount=-5")
    assert cli(*command, "--json").json == cli(*command, "--json").json
    assert "already used" in refused(*command, "currency=EUR")


def test_a_long_receipt_says_how_much_it_leaves_out(cli):
    records = [{"entity_type": "transaction", "amount": n} for n in range(25)]
    assert "And 5 more" in cli("store", json.dumps(records)).out


def test_an_import_reports_its_columns_and_a_second_changes_nothing(cli, memory, file):
    path = file("people.csv", "Name,E-mail,Shoe size\nAna,ana@example.com,38\nBen,ben@example.com,44\n")
    run = cli("import", path, "--type", "contact")
    assert "2 created" in run.out
    assert run.row("E-mail").split() == ["E-mail", "email"]
    assert run.row("Shoe size").endswith("2")
    again = cli("import", path, "--type", "contact", "--json")
    assert again.json["repeated"]
    assert "already imported" in again.err
    assert memory.find("contact").total == 2


def test_a_dry_run_shows_what_would_change_and_stores_nothing(cli, memory, put, file):
    task = put("task", title="Call", assignee="Ana")
    before = memory.digest()
    run = cli("import", file("t.csv", "title,assignee\nCall,Ben\n"), "--type", "task", "--dry-run")
    assert "nothing stored" in run.out
    overwritten, matched = (line for line in run.out.splitlines() if task in line)
    assert ("Ana" in overwritten, "row 2" in matched) == (True, True)
    assert memory.digest() == before


@pytest.mark.parametrize(
    ("flags", "date", "amount"),
    [
        (["--day-first", "--decimal-comma"], "2026-04-03", "1234"),
        (["--month-first", "--decimal-point"], "2026-03-04", "1.234"),
    ],
)
def test_flags_settle_what_a_file_leaves_open(cli, refused, memory, file, flags, date, amount):
    command = ("import", file("bank.csv", "date;amount;description\n03/04/2026;1.234;Rent\n"), "--type", "transaction")
    assert "Pass --" in refused(*command)
    cli(*command, *flags)
    assert memory.get("Rent").fields.items() >= {"date": date, "amount": amount, "description": "Rent"}.items()


def test_an_import_takes_an_encoding_and_a_time(cli, memory, file):
    path = file("p.csv", "name,role\nИра,шеф\n".encode("koi8-r"))
    cli("import", path, "--type", "contact", "--encoding", "koi8-r", "--as-of", "2020-05-01")
    assert memory.why("Ира", "role").observations[0].observed_at.date().isoformat() == "2020-05-01"


def test_unreadable_rows_are_named_on_standard_error(cli, file):
    run = cli("import", file("t.jsonl", LINES + "{broken\n"), "--json")
    assert (run.json["created"], run.json["unreadable"]) == (2, 1)
    assert "line 3" in run.err


def test_progress_goes_to_a_terminal_on_standard_error(cli, file, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    run = cli("import", file("[red]t.jsonl", LINES), "--json")
    assert run.json["created"] == 2
    assert "Importing [red]t.jsonl" in run.err
    assert "100%" in run.err
