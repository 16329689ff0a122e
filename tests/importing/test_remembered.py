"""The owner's choices for a table hold for the next one of its layout."""

import pytest

from neotoma_core import NeedsChoice, NeotomaError

CLUB = "Called,Instrument\n{},Viola\n"
DAYS = "date,amount,description\n{},-4.00,Tram\n"


def statement(*rows, account=""):
    lines = (f"2026-05-{day:02},{amount},Shop {day},{balance}\n" for day, amount, balance in rows)
    return f"{account and f'Account: {account}'}\ndate,amount,description,balance\n{''.join(lines)}"


@pytest.fixture
def take(memory):
    return lambda text, *args, **options: memory.import_file("a.csv", *args, content=text.encode(), **options)


def used(report):
    return {key: value for one in report.remembered for key, value in one.options.items()}


def account_of(report):
    return report.choices.get("account"), [one.code for one in report.notices if "account" in one.code]


def test_the_next_table_gets_the_type_and_the_mapping_until_that_import_is_undone(memory, take):
    first = take(CLUB.format("Ida Berg"), "contact", columns={"Called": "name"})
    assert not first.remembered
    report = take(CLUB.format("Jo Lund"))
    assert used(report) == {"entity_type": "contact", "columns": {"Called": "name"}}
    assert sorted(one.name for one in memory.find("contact").items) == ["Ida Berg", "Jo Lund"]
    memory.undo(first.change_id)
    with pytest.raises(NeedsChoice, match="what type"):
        take(CLUB.format("Kai Moe"))


def test_options_that_are_given_win_and_are_remembered_in_turn(take):
    take(CLUB.format("Ida Berg"), "contact", columns={"Called": "name", "Instrument": "notes"})
    report = take(CLUB.format("Jo Lund"), columns={"Instrument": "role"})
    assert used(report)["columns"] == {"Called": "name"}
    assert take(CLUB.format("Kai Moe")).columns == {"Called": "name", "Instrument": "role"}
    assert not take(CLUB.format("The Moes"), "band").remembered


def test_another_layout_gets_nothing(take):
    take(CLUB.format("Ida Berg"), "contact", columns={"Called": "name"})
    with pytest.raises(NeedsChoice, match="what type"):
        take("Called,Breed\nRex,Collie\n")


def test_an_agents_choices_are_not_remembered(agent, take):
    agent.import_file("a.csv", "contact", content=CLUB.format("Ida Berg").encode(), columns={"Called": "name"})
    with pytest.raises(NeedsChoice, match="what type"):
        take(CLUB.format("Jo Lund"))


def test_a_remembered_convention_settles_only_what_the_file_leaves_open(take):
    take(DAYS.format("03/04/2026"), day_first=True)
    report = take(DAYS.format("05/06/2026"))
    assert (report.samples[0]["date"], used(report)) == ("2026-06-05", {"day_first": True})
    report = take(DAYS.format("05/07/2026") + "05/13/2026,-1.00,Bun\n")
    assert (report.samples[0]["date"], used(report)) == ("2026-05-07", {})


def test_a_file_that_was_read_by_memory_can_be_imported_again_with_other_choices(memory, take):
    take(DAYS.format("03/04/2026"), day_first=True)
    take(DAYS.format("05/06/2026"))
    assert take(DAYS.format("05/06/2026"), columns={"description": "description"}).repeated
    take(DAYS.format("05/06/2026"), day_first=False)
    assert sorted(one.fields["date"] for one in memory.find("transaction").items) == ["2026-04-03", "2026-05-06"]


def test_balances_tell_two_accounts_of_one_layout_apart(take):
    take(statement((1, -5, 95), (2, -7, 88)), account="Joint")
    other = statement((3, -1, 499), (4, -2, 497))
    assert account_of(take(other, dry_run=True)) == (None, ["account_unclear"])
    take(other, account="Savings")
    assert account_of(take(statement((8, -8, 80), (9, -3, 77)))) == ("Joint", [])
    assert account_of(take(statement((12, -6, 71)))) == ("Joint", [])
    assert used(take(statement((9, -4, 490), (8, -3, 494)))) == {"account": "Savings"}


def test_a_name_follows_the_account_number_that_it_was_given_for(memory, take):
    take(statement((1, -5, 95), (2, -7, 88), account="44719021"), account="Joint")
    assert account_of(take(statement((8, -8, 80), (9, -3, 77), account="44719022")))[0] == "44719022"
    assert account_of(take(statement((20, -1, 9), (21, -1, 8), account="44719021")))[0] == "Joint"
    ofx = "<OFX><STMTRS><ACCTID>44719021<STMTTRN><DTPOSTED>20260601<TRNAMT>-2.00</STMTTRN></STMTRS></OFX>"
    assert take(ofx).samples[0]["account"] == "Joint"


def test_without_balances_the_only_account_is_taken_unless_it_has_other_payments_in_those_days(take):
    take(DAYS.format("2026-05-10"), account="Card")
    assert account_of(take(DAYS.format("2026-06-10"))) == ("Card", ["account_remembered"])
    assert account_of(take(DAYS.format("2026-05-01") + "2026-05-20,-1.00,Bun\n")) == (None, ["account_unclear"])
    take(DAYS.format("2026-07-10"), account="Other card")
    assert account_of(take(DAYS.format("2026-08-10"))) == (None, ["account_unclear"])


def test_naming_the_account_moves_the_payments_that_were_only_assumed_to_be_anothers(memory, take):
    take(DAYS.format("2026-05-10"), account="Card")
    take(DAYS.format("2026-06-10"))
    assert take(DAYS.format("2026-06-10") + "2026-06-11,-1.00,Bun\n").created == 1
    assert take(DAYS.format("2026-06-10") + "2026-06-11,-1.00,Bun\n", account="Purse").created == 0
    assert [one.fields["account"] for one in memory.find("transaction").items] == ["Card", "Purse", "Purse"]


def test_each_file_of_a_folder_has_its_own_choices(memory, tmp_path):
    (folder := tmp_path / "drop").mkdir()
    (folder / "club.csv").write_text(CLUB.format("Ida Berg"))
    (folder / "bank.csv").write_text(DAYS.format("03/04/2026"))
    own = {"club.csv": {"entity_type": "contact", "columns": {"Called": "name"}}, "bank.csv": {"day_first": True}}
    with pytest.raises(NeotomaError, match=r"no file clubs\.csv"):
        memory.import_file(folder, files={"clubs.csv": own["club.csv"]})
    assert memory.import_file(folder, files=own).types == {"contact": 1, "transaction": 1}
    (folder / "club.csv").write_text(CLUB.format("Jo Lund"))
    (folder / "bank.csv").write_text(DAYS.format("05/06/2026"))
    assert [one.file for one in memory.import_file(folder).remembered] == ["drop/bank.csv", "drop/club.csv"]


@pytest.mark.parametrize("field", ["description", "counterparty", None])
@pytest.mark.parametrize("first", [{}, {"Whither": None}])
@pytest.mark.parametrize("others", [("", ""), (",Memo", ",Card"), (",Zork", ",Some words")])
def test_mapping_a_column_of_text_later_doubles_no_payment(memory, field, first, others):
    def statement(*places):
        rows = (f"2026-04-11,-6.00,{place}{others[1]}" for place in places)
        return "\n".join([f"date,amount,Whither{others[0]}", *rows]).encode()

    memory.import_file("a.csv", "transaction", content=statement("Corner shop", "Bakery"), columns=first)
    later = statement("Corner shop", "Bakery", "Tram stop")
    memory.import_file("b.csv", "transaction", content=later, columns={"Whither": field})
    assert memory.find("transaction").total == 3
