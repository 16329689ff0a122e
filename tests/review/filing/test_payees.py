import pytest

PHONE_BILL = [(f"DD NORVIK MOBILE {n}4417702", -19.99) for n in range(1, 4)]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("Norvik", ["NORVIK 0412 ELMSTEAD", "NORVIK-7731", "Norvik 0412 REF 99812345"]),
        ("Grey Heron", ["GREY HERON 12", "GREY-HERON 14", "THE GREY HERON", "GREYHERON 7788"]),
        ("Kestrel Bicycle Works", ["KESTREL BICYCLE WORKS", "SQ *KESTREL BICYCLE WO", "KESTREL BICYCLE WORKS 88"]),
        ("Bäckerei Lößner", ["Bäckerei Lößner 12", "BAECKEREI LOESSNER 12", "BACKEREI LOSSNER"]),
        ("Norvik", ["POS NORVIK #412", "POS NORVIK #773", "POS DEBIT NORVIK #412"]),
        ("Boltbox", ["WWW.BOLTBOX.COM 4410", "BOLTBOX DIRECT 991234", "BOLTBOX DIR LTD"]),
        ("Norvik", [f"NORVIK {kind} {n}41" for kind in ("MARKET", "EXPRESS") for n in (1, 2, 3)]),
    ],
)
def test_spellings_of_one_firm_make_one_card_with_a_clean_name(pay, cards, filed, name, lines):
    ids = pay(*lines)
    assert [one.filing.new_company for one in cards()] == [name]
    assert filed(ids) == [name] * len(lines)


@pytest.mark.parametrize(
    ("ones", "others"),
    [
        (["NORVIK 0412", "NORVIK 7731"], PHONE_BILL),
        (["ALBA VERDE 0412", "ALBA VERDE 7731"], [("ALBA VERDE MOVIL 55512345", -12.99)] * 3),
        (["ELMSTEAD KEY CUTTING", "ELMSTEADKEYS"], ["ELMSTEAD VETS", "ELMSTEAD VETERINARY"]),
        (["WREN VALLEY MEATS"] * 2, ["WREN VALLEY GARDENS"] * 2),
        (["POSTO AURORA 12", "POSTOAURORA"], ["POSTO MIRANTE 310", "POSTO MIRANTE"]),
        (["ORBIT 12", "ORBIT 14"], ["ORBITAL 12", "ORBITAL 14"]),
    ],
)
def test_firms_that_start_alike_stay_two(pay, filed, ones, others):
    names = filed(pay(*ones, *others))
    first, second = set(names[: len(ones)]), set(names[len(ones) :])
    assert len(first) == len(second) == 1
    assert len((first | second) - {None}) == 2


def test_a_prefix_is_known_by_the_many_payees_that_follow_it(pay, filed):
    shops = {"Norvik": 61, "Lumo": 4, "Boltbox": 140, "Fjellsport": 380, "Tindra": 18}
    lines = [(f"Varekjøp kort {name.upper()} {n}41", -price - n / 7) for name, price in shops.items() for n in (1, 2)]
    assert filed(pay(*lines)) == [name for name in shops for _ in (1, 2)]


def test_a_closing_date_and_a_prefix_do_not_make_a_branch_a_sister_firm(put, pay, filed):
    branch = [f"{code} NORVIK OSTLEY 412752*8841 {day}" for code, day in (("POS", "03 Jan"), ("EFTPOS", "17 Feb"))]
    assert set(filed(pay("POS NORVIK", "POS NORVIK", *branch))) == {"Norvik"}


def test_a_prefix_that_starts_like_a_known_one_is_left_out_of_names(put, pay, filed):
    put("company", name="Kestrel Works")
    lines = [("MAGTAPE CREDIT KESTREL WORKS", 900), ("MAGTAPE DEBIT LUMO", -19), ("MAGTAPE DEBIT WREN HEALTH", -70)]
    assert filed(pay(*lines * 2))[:3] == ["Kestrel Works", "Lumo", "Wren Health"]


def test_the_towns_of_a_chain_are_no_payees(pay, filed):
    towns = ("ELMSTEAD", "WRENBURY", "OSTLEY", "KIRKHOLM", "DUNMERE", "ASHCOMBE")
    assert set(filed(pay(*(f"NORVIK {n}410 {town}" for n, town in enumerate(towns * 2))))) == {"Norvik"}


def test_an_existing_company_takes_even_one_line_and_a_new_one_needs_two(put, pay, filed):
    put("company", name="Kestrel Bicycle Works Ltd")
    assert filed(pay("KESTREL BICYCLE WOR 12", "KESTREL CINEMA")) == ["Kestrel Bicycle Works Ltd", None]


def test_a_company_of_one_word_does_not_take_its_sister_firm(put, pay, filed):
    put("company", name="NorVik")
    assert filed(pay("NORVIK MARKET 12", "NORVIK MARKET 14", *PHONE_BILL))[1:3] == ["NorVik", "Norvik Mobile"]


def test_a_payee_column_is_read_before_the_description(memory, put, pay, filed):
    ids = pay("NORVIK 0412", "NORVIK 7731")
    ids += [put("transaction", description=f"Norvik run {n}", counterparty=f"LUMO GMBH {n}0") for n in (1, 2)]
    assert filed(ids) == ["Norvik", "Norvik", "Lumo", "Lumo"]


def test_rules_catch_later_lines_and_not_those_of_a_sister_firm(pay, cards, filed):
    filed(pay("NORVIK 0412", "NORVIK 7731", "NORVIK MOBILE TOPUP", *PHONE_BILL))
    later = pay("CARD 12 NORVIK 9001 OSTLEY", ("DD NORVIK MOBILE 70000001", -19.99))
    assert not cards()
    assert filed(later) == ["Norvik", "Norvik Mobile"]


@pytest.mark.parametrize(
    "line",
    [
        "FP JUERGEN LINDQVIST RENT",
        "LINDQVIST, JURGEN",
        "TRF LINDQVIST J 0327",
        "MR J. LINDQVIST",
        "SO DR JÜRGEN LINDQ",
        "TO JOGI LINDQVIST",
        "PP *JUERGENLINDQVIST",
        "JURGEN A LINDQVIST",
    ],
)
def test_a_line_names_a_contact_in_any_order_and_spelling(put, pay, filed, line):
    put("contact", name="Jürgen Lindqvist", nickname="Jogi")
    put("contact", name="Petra Lindqvist")
    assert filed(pay(line)) == ["Jürgen Lindqvist"]


@pytest.mark.parametrize("line", ["DANIEL MORENO RUIZ", "DANIELA MORENO VIDAL", "DANIELA SOFIA RUIZ", "DANIELA RUIS"])
def test_a_lookalike_is_asked_about(put, pay, cards, line):
    daniela = put("contact", name="Daniela Moreno Ruiz")
    pay(line)
    assert [(one.filing.target, list(one.filing.labels)) for one in cards()] == [(None, [daniela])]


def test_a_firms_name_tells_namesakes_apart(memory, put, pay, filed):
    firms = ("Ostley Timber", "Quill Accounts")
    both = [put("contact", name="Ian Roe", email=f"{n}@example.org", company=firm) for n, firm in enumerate(firms)]
    ids = pay("OSTLEY TIMBER I ROE", "I ROE QUILL FEES", "I ROE THANKS")
    filed(ids)
    assert [memory.get(one).fields.get("counterparty") for one in ids] == [*both, None]


def test_the_owner_and_a_person_named_after_a_firm_are_not_the_payee(memory, put, pay, filed):
    memory.settings.update(owner_id=put("contact", name="Ada Quist"))
    put("contact", name="Finn Quist")
    put("company", name="Ostley School")
    assert filed(pay("OSTLEY SCHOOL FINN QUIST", "REFUND ADA QUIST")) == ["Ostley School", None]


def test_a_firm_that_sends_mail_is_not_a_person(memory, put, pay, cards):
    put("contact", name="Wren Energy", email="noreply@wrenenergy.example.com")
    pay("WREN ENERGY 1234567", "WREN ENERGY 7654321")
    assert [(one.filing.target, one.filing.new_company) for one in cards()] == [(None, "Wren Energy")]


def test_a_label_ends_a_name_and_shows_where_the_payee_of_a_rare_kind_of_line_starts(pay, filed):
    bills = {"Norvik": 61, "Lumo": 4, "Boltbox": 140, "Tindra": 18}
    lines = [(f"DEBIT {n}441770 FROM: {name} ID: X{n}9912", -price) for name, price in bills.items() for n in (1, 2)]
    lines += [(f"INCOMING {n}441770 FROM: KESTREL WORKS ID: X{n}9912", 900) for n in (1, 2)]
    assert filed(pay(*lines)) == [name for name in (*bills, "Kestrel Works") for _ in (1, 2)]


def test_a_name_with_an_initial_takes_its_branches(pay, filed):
    assert set(filed(pay("J.MARLOWE", "J MARLOWE ELMSTEAD", "J MARLOWE DRIVE 0412"))) == {"J Marlowe"}


def test_two_payees_that_were_filed_apart_are_not_offered_as_duplicates(memory, pay, filed):
    assert len(set(filed(pay(*[("NORVIK MUTUAL", -61)] * 2, *[("NORDVIK MUTUAL", -22)] * 2)))) == 2
    assert memory.review.pending(kind="duplicate").items == []


def test_a_rule_keeps_the_whole_of_a_surname_that_comes_first(put, pay, cards):
    put("contact", name="Omar Ait Said")
    pay("AIT SAID OMAR")
    assert [rule.where for card in cards() for rule in card.filing.rules] == [["description:AIT SAID OMAR"]]


def test_a_contact_in_the_reference_of_a_payment_to_another_is_not_its_payee(put, pay, filed):
    names = ["Ana Ruiz", "Omar Said", "Joanna Reid"]
    for name in names:
        put("contact", name=name)
    lines = [f"SENT TO: {name} REF: lunch" for name in names] + ["SENT TO: ELMSTEAD SCHOOL REF: ANA RUIZ"] * 2
    assert filed(pay(*lines)) == [*names, "Elmstead School", "Elmstead School"]


def test_the_payees_that_filing_adds_are_no_part_of_the_day(memory, put, pay, filed):
    assert filed(pay("NORVIK 12", "NORVIK 14")) == ["Norvik", "Norvik"]
    put("company", name="Lumo")
    today = memory.changes().items[0].recorded_at.astimezone(memory.timezone).date()
    assert [one.entity.name for one in memory.day(today).items if one.entity.type == "company"] == ["Lumo"]
