import pytest

from neotoma_core.model.values.phrases import holds, phrases_of


@pytest.mark.parametrize(
    ("pattern", "fitting", "others"),
    [
        ("grey heron", ["PAY_*GREY HERON", "GREY-HERON", "GREYHERON", "Grey Heron12"], ["HERON GREY", "GREY HERONRY"]),
        ("shell", ["Shell 12", "SHELLFISH SHELL"], ["SHELLFISH", "NUTSHELL"]),
        ("corner groc*", ["CORNER GROC", "CornerGrocers"], ["CORNER GRO", "XCORNER GROCERS"]),
        ("cafe zoe|o'hara", ["CAFÉ ZOË", "OHARA'S"], ["CAFE", "HARA"]),
        ("strasse", ["Straße 4"], ["Hauptstraße"]),
        ("山田", ["株式会社山田商店"], ["山本"]),
    ],
)
def test_words_are_found_on_their_boundaries_however_they_are_spelt(pattern, fitting, others):
    assert [text for text in fitting + others if holds(text, phrases_of(pattern))] == fitting


CONDITIONS = {
    "description:grey heron": "ac",
    "description:shell|heron": "abc",
    "description!:grey heron": "bd",
    "description~hell": "bd",
    "description!~hell": "ac",
    "description:shell*": "bd",
    "description=shell ~": "b",
    "description~~": "b",
    "amount<-4": "ab",
    "amount!=-5": "bcd",
    "amount=": "d",
    "amount!=": "abc",
    "counterparty=Ana Ruiz": "a",
    "counterparty!=Ana Ruiz": "bcd",
    "counterparty:ana ruiz": "ab",
    "counterparty~ruiz": "ab",
    "counterparty=ANA-RUIZ 7": "b",
    "counterparty=": "cd",
    "booked=2027-01-02": "ab",
    "booked>2027-01-02": "c",
    "booked<=2027-01-02": "ab",
    "booked>=2027-01-02T09:00": "bc",
    "booked<2027-01-02T09:00": "a",
    "helpline:555 01*": "a",
}


def test_find_and_a_rule_read_a_condition_alike(memory, rules, pay, put):
    for name, kind in (("booked", "datetime"), ("helpline", "phone")):
        memory.schemas.apply(memory.schemas.plan_add("transaction", name, field_type=kind))
    ana = put("contact", name="Ana Ruiz")
    lines = {
        pay("SQ *GREY HERON", amount=-5, counterparty=ana, booked="2027-01-02", helpline="+1 555 0100"): "a",
        pay("Shell ~", amount=-40, counterparty="ANA-RUIZ 7", booked="2027-01-02T10:00"): "b",
        pay("words " * 40 + "grey heron", amount="lots", booked="2027-01-03T00:00"): "c",
        pay("SHELLFISH", amount=None): "d",
    }

    def found(condition):
        return "".join(lines[one.id] for one in memory.find("transaction", [condition]).items)

    assert {condition: found(condition) for condition in CONDITIONS} == CONDITIONS
    rule = rules.add("transaction", ["amount>0"], {"account": "filed"}).rule_id
    for condition in CONDITIONS:
        rules.edit(rule, [condition])
        assert (condition, found("account=filed")) == (condition, CONDITIONS[condition])


def test_a_condition_reads_a_preserved_value(memory, rules, pay):
    line = pay("Cash", **{"Booking Text": "Standing order"})
    rules.add("transaction", ["booking_text:standing order"], {"category": "Bills"})
    assert memory.get(line).fields["category"] == "Bills"


def test_the_conditions_like_a_record_leave_out_its_numbers_and_prefixes(rules, pay, put):
    proposed = {
        pay("CORNER GROCER 12 LYON"): "description:corner grocer",
        pay("KARTE 9921 CORNER GROCER 14"): "description:corner grocer",
        pay("POS 77 CORNER MARKET", amount=-7): "description:corner market",
        pay("SQ *Grey Heron"): "description:grey heron",
        pay("ORLO 12 LYON"): "description:orlo",
        pay("Transfer", counterparty="O'Hara Roofing 7"): "counterparty:o'hara roofing",
        put("message", speaker="Jo", text="Hi"): "speaker=jo",
    }
    assert {one: rules.conditions_like(one)[0].lower() for one in proposed} == proposed
    assert rules.conditions_like(pay("12 34")) == []


def test_a_line_that_was_filed_by_hand_has_the_conditions_of_its_payee(memory, rules, pay, put):
    line, _ = pay("SQ *GREY HERON 12"), pay("GREY-HERON 7")
    memory.correct(line, "counterparty", put("company", name="The Pub"))
    assert rules.conditions_like(line) == ["description:GREY HERON"]
