"""Questions of someone who both earns and spends, where a near miss would give a confident wrong figure."""

import pytest

from neotoma_core import Memory


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("trade") / "memory.db", timezone="UTC") as memory:

        def put(kind, **fields):
            return memory.store([{"entity_type": kind, **fields}]).entities[0].id

        put("contact", name="Ines Duarte", phone="+351 912 000 111", notes="met at chess club")
        put("contact", name="Lea Novak", phone="+46 70 000 22 33")
        put("contact", name="Omar Said", role="Dentist", company=put("company", name="Wren Dental"))
        put("event", title="Dentist", start="2021-01-05")
        put("event", title="Chess club", start="2021-01-12", attendees=["Lea Novak"])
        put("event", title="Lunch", start="2021-02-03", attendees=["Ines Duarte"])
        put("invoice", number="A-1", status="paid", amount=60, client="Ines Duarte")
        put("invoice", number="A-2", status="open", amount=25, client="Lea Novak")
        for day, quantity, takings, weight in (("01-09", 11, 2750, 78.4), ("02-13", 15, 12600, 76.9)):
            put("market_sale", product="candles", date=f"2021-{day}", quantity=quantity, takings=takings)
            put("check_up", date=f"2021-{day}", weight_kg=weight)
        put("commission", name="Altar lamp", client="Lea Novak", price=300, stage="delivered")
        put("commission", name="Lantern", client="Ines Duarte", price=120, stage="started")
        put("commission", name="Sconce", client="Lea Novak", stage="started")
        put("tariff", name="Hourly labour", amount=38)
        for payee, amounts in {
            "Norvik Ostley": (-31, -44),
            "Norvik Elmstead": (-25, -50),
            "Lumo Market": (-21, -34),
            "Lumo Mobile": (-19, -19),
            "Wren Dental": (-80,),
        }.items():
            company = put("company", name=payee)
            for month, amount in enumerate(amounts, 1):
                put("transaction", date=f"2021-0{month}-0{len(payee) % 9 + 1}", amount=amount, counterparty=company)
        for card in memory.review.pending(limit=None).items:
            if card.kind in ("type", "field"):
                memory.review.approve(card.id)
        yield lambda question: memory.recall(question, now="2021-03-17")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many candles have I sold?", "## 26 (quantity), in 2 market sales"),
        ("market sales over R10 000", "## 1 market sale"),
        ("How much did I spend at Norvik?", "## 150.00 paid out, in 4 payments"),
        ("How much did I spend at Lumo?", "The name fits 2"),
        ("How much did the dentist cost?", "## 80.00 paid out"),
        ("How many people came to chess club?", "## 1 contact: Chess club"),
        ("When was the last chess club?", "## Last: 2021-01-12"),
        ("phone of the client who hasn't paid", "## Lea Novak"),
        ("What work have I done for Ines?", "## 1 commission: Ines Duarte"),
        ("How many commissions does Lea have?", "## 2 commissions"),
        ("Which commissions are open?", "## 2 commissions"),
        ("total price of the Sconce commission", "## Not known"),
        ("What do I charge per hour?", "## Hourly labour"),
        ("What is my weight?", "## weight_kg (check_up)\nThe last up to 2021-03-17 is of 2021-02-13"),
    ],
)
def test_the_first_line_is_what_was_asked(ask, question, answer):
    assert ask(question).text.startswith(answer)


@pytest.mark.parametrize(
    "question",
    [
        "How much did I spend on candles?",
        "How much did I spend on commissions?",
        "How much weight have I lost?",
        "How much did Lumo Mobile go up?",
        "How many days was I at chess club?",
    ],
)
def test_no_sum_of_something_else_is_given(ask, question):
    assert ask(question).query is None


def test_a_period_with_no_payment_adds_nothing_to_the_sum_of_two(ask):
    assert ask("What did I spend at Wren Dental in February and January?").together == "Together 80.00 paid out"
