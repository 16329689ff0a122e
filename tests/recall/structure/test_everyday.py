import pytest

from neotoma_core import Memory

CARD = """Date,Description,Amount,Currency
2021-01-04,GREY HERON CAFE,-4.50,EUR
2021-01-20,GREY HERON CAFE,-5.50,EUR
2021-01-25,M LINDQVIST,-700.00,EUR
2021-03-02,GREY HERON CAFE,-6.00,EUR
2021-03-16,M LINDQVIST,-700.00,EUR
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everyday")
    (folder / "card.csv").write_text(CARD)
    with Memory(folder / "memory.db", timezone="UTC") as memory:

        def put(kind, **fields):
            return memory.store([{"entity_type": kind, **fields}]).entities[0].id

        memory.import_file(folder / "card.csv")
        put("contact", name="Ines Duarte", phone="+351 912 000 111", role="Vet")
        put("contact", name="Tomas Berg", phone="+46 70 000 22 33", relation="husband", nickname="Tom")
        put("contact", name="Lea Novak", company="Alder Labs", observed_at="2020-09-01")
        put("contact", name="Lea Novak", company="Birch Works", observed_at="2021-01-10")
        landlord = put("contact", name="Mats Lindqvist")
        put("pet", name="Pepper", species="dog", vet="Ines Duarte")
        put("lease", name="Flat rent", paid_to="Mats Lindqvist")
        for day, km in (("02-27", 4), ("03-02", 5.5), ("03-09", 10)):
            put("ride", name="Lake loop", date=f"2021-{day}", distance_km=km)
        put("paper", name="Permit 1", status="pending")
        put("paper", name="Permit 2", status="closed")
        put("invoice", number="A-1", status="open", date="2021-01-05", observed_at="2021-01-05")
        put("invoice", number="A-1", status="paid", observed_at="2021-02-20")
        put("task", title="Oil the chain", status="open", observed_at="2021-02-01")
        put("task", title="Oil the chain", status="done", observed_at="2021-03-09")
        put("task", title="Patch the tube", status="done", observed_at="2021-03-10")
        for name, premium, since, until, said in (
            ("Car cover", 400, "2020-04-01", "2021-03-31", "2020-04-01"),
            ("Car cover", 450, "2021-04-01", "2022-03-31", "2021-03-01"),
            ("Flat cover", 90, "2020-09-01", "2021-08-31", "2020-09-01"),
        ):
            put("policy", name=name, premium=premium, valid_from=since, valid_until=until, observed_at=said)
        for day, boxes, status, total in (
            ("01-09", 2, "sent", 30),
            ("01-19", 3, "cancelled", 70),
            ("02-09", 4, "sent", 20),
        ):
            put("sale", name="Stall", date=f"2021-{day}", boxes=boxes, status=status, takings=total)
        put("invoice", number="B-1", status="open", amount=60, client="Lea Novak", due_date="2021-03-01")
        put("invoice", number="B-2", status="open", amount=25, client="Tomas Berg", due_date="2021-04-01")
        put("invoice", number="C-1", status="open", amount=11, issuer="Ines Duarte")
        put("event", title="Choir", start="2021-01-12T18:00", time_zone="Europe/Lisbon")
        put("event", title="Fair", start="2021-01-14T18:00", time_zone="Europe/Lisbon", location="Lisbon")
        put("contact", name="Pia Berg", instrument="fiddle")
        put("event", title="Fiddle lesson", start="2021-01-07", attendees=["Pia Berg"])
        put("event", title="Sports day", start="2021-01-08", attendees=["Pia Berg"])
        put("event", title="Yoga", start="2021-02-02T18:00", recurrence="RRULE:FREQ=WEEKLY\nEXDATE:20210216T180000Z")
        put("event", title="Lunch with Lea Novak", start="2021-02-03")
        put("event", title="Tea", start="2021-02-10", attendees=["Lea Novak"], status="cancelled")
        for card in memory.review.pending(limit=None).items:
            if card.kind in ("type", "field"):
                memory.review.approve(card.id)
        memory.filing_rules.add("transaction", where=["description~LINDQVIST"], set={"counterparty": landlord})
        yield lambda question: memory.recall(question, now="2021-03-17")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many km did I ride in March?", "## 15.5 (distance_km), in 2 rides"),
        ("average distance of my rides", "## Average 6.50"),
        ("Which permits are pending?", "## 1 paper"),
        ("What was my longest ride?", "## Largest: 10"),
        ("How much did I fork out at Grey Heron in January?", "## 10.00 EUR paid out, in 2 payments"),
        ("When did I last pay the rent?", "## Last: 2021-03-16, -700.00 EUR"),
        ("my husband's phone", "phone: +46 70 000 22 33."),
        ("What's Tom's number?", "phone: +46 70 000 22 33."),
        ("How do I ring the dog's vet?", "phone: +351 912 000 111. Through Pepper."),
        ("Where did Lea work in October?", "On 2020-10-31: company: Alder Labs."),
        ("What is Tom's birthday?", "no birthday is recorded."),
        ("Which invoices were unpaid on 15 February?", "## 1 invoice: as it was on 2021-02-15"),
        ("When is my next yoga class?", "## Next: 2021-03-23 18:00"),
        ("How many times did I go to yoga in February?", "## 3 times"),
        ("How much did I spend at Grey Heron in January and March?", "Together 16.00 EUR paid out. 10.00 EUR"),
        ("Did I ride more km in February or March?", "4 (distance_km), in 1 ride: from 2021-02-01 to 2021-02-28. 15.5"),
        ("When did I finish oiling the chain?", "Recorded as done on 2021-03-09."),
        ("Which tasks did I finish last week?", "## 1 task"),
        ("Which tasks did I finish last week?", "Not counted: 1 first recorded as closed."),
        ("total premium of my policies", "## 490 (premium), in 2 policies: as in force on 2021-03-17"),
        ("total premium of my policies", "From 2021-04-01, Car cover has premium: 450."),
        ("What will my premiums add up to in May?", "## 540 (premium)"),
        ("What was my total premium in June 2020?", "## 400 (premium), in 1 policy: as in force on 2020-06-30"),
        ("What expires in the next 30 days?", "Total: 1."),
        ("How much did I earn from sales?", "## 50 (takings), in 2 sales\nNot counted: 1 cancelled."),
        ("total of my sales", "Other sums: takings 50."),
        ("How many km did I walk?", '## Not known, unless "walk" means these'),
        ("How many meetings did I have in Lisbon?", "## 1 event"),
        ("how many rides in November", "from 2020-11-01 to 2020-11-30"),
        ("How much am I owed?", "## 85"),
        ("How much do I owe?", "## 11"),
        ("Which client has the most invoices?", "By client:"),
        ("How much is the rent?", "## Last: 2021-03-16, -700.00 EUR"),
        ("average spending per month", "## Average 708.00 EUR a month, over 2 months"),
        ("Grey Heron in February?", "## Not known"),
        ("average Grey Heron bill", "## Average 5.33 EUR"),
        ("Who is the client whose invoice is overdue?", "Lea Novak"),
        ("How much does Grey Heron cost me a month?", "## Average 8.00 EUR a month"),
        ("How much did Grey Heron pastries cost?", '## Ignoring "pastries": 16.00 EUR'),
        ("How many fiddle lessons were there?", "## 1 event: fiddle"),
        ("Were there more rides in February or March?", "1 ride: from 2021-02-01 to 2021-02-28. 2 rides"),
        ("meetings with Lea", "## 1 event: Lea Novak\nNot counted: 1 cancelled."),
    ],
)
def test_first_lines_answer_the_question(ask, question, answer):
    assert answer in "\n".join(ask(question).text.splitlines()[:2])


def test_one_near_match_mends_a_typo_and_the_answer_says_so(ask):
    found = ask("Ines Duatre phone")
    assert found.text.startswith('Read "duatre" as "duarte".')
    assert found.notices[0].details == {"typed": "duatre", "read_as": "duarte"}
    assert "912 000 111" in found.text


def test_total_names_the_month_that_no_statement_covers(ask):
    found = ask("How much did I spend at Grey Heron this year?")
    assert "No statement covers February 2021." in found.text
    assert [one.details["months"] for one in found.notices if "months" in one.details] == [["2021-02"]]
    assert ask("How much did I spend in February?").text.startswith("## Not known")


def test_word_that_is_not_understood_gives_no_total_or_is_named(ask):
    unknown = ask("How much did I spend on petrol?")
    assert (unknown.query, unknown.notices[0].details) == (None, {"words": ["petrol"]})
    assert 'Not understood, and so not applied: "pastries".' in ask("How much did Grey Heron pastries cost?").text


def test_bookkeeping_never_appears_and_the_text_is_never_empty(ask):
    assert "external_id" not in ask("payments in March").text
    assert "RRULE" not in ask("Yoga").text
    assert ask("What is my blood type?").text == "No evidence was found."


def test_sum_names_a_member_that_may_be_stored_twice(tmp_path):
    with Memory(tmp_path / "memory.db") as memory:
        memory.store([{"entity_type": "company", "name": name} for name in ("Alder Labs", "Birch Works")])
        bill = {"entity_type": "invoice", "number": "7", "amount": 40}
        memory.store([{**bill, "issuer": "Alder Labs"}, {**bill, "issuer": "Birch Works"}])
        assert "more than once" not in memory.recall("total of my invoices").text
        memory.store([{**bill, "status": "paid"}])
        assert "Stored more than once, so perhaps counted wrongly: 7." in memory.recall("total of my invoices").text


@pytest.mark.parametrize(
    "question", ["How many rides did Lea do?", "How many rides did I miss?", "How much did Mats spend at Grey Heron?"]
)
def test_no_figure_is_given_for_something_else_than_was_asked(ask, question):
    assert ask(question).query is None


def test_what_is_overdue_may_be_of_any_type(ask):
    assert "B-1" in ask("What is overdue?").text
