import pytest

from neotoma_core import NeotomaError
from neotoma_core.recall.embeddings.embedder import DEFAULT_MODEL

ANA, BO = "Ana Ruiz", "Bo Lind"


def turns(one, ours, other, theirs):
    return [{one: value} for value in ours] + [{other: value} for value in theirs]


@pytest.fixture(autouse=True)
def _known(memory):
    memory.store([{"entity_type": "contact", "name": name} for name in (ANA, BO)])


@pytest.mark.parametrize(
    "records",
    [
        turns("price", [40], "cost", ["900.50"]),
        turns("renews_on", ["2031-01-05"], "renewal_date", ["2031-04-01"]),
        turns("preis", [40, 65], "kosten", [52]),
        turns("kunde", [ANA, BO], "auftraggeber", [ANA]),
        turns("matricula", ["4821-KLM"], "placa", ["9930-BCD"]),
        turns("lugar", ["Shed", "Loft"], "sitio", ["Shed"]),
        turns("staerke", ["5 mg", "20 mg"], "menge", ["2.5 mg"]),
        turns("thing_number", ["AB-12345", "C-9912"], "thingnummer", ["7001-22-X"]),
        turns("gemessen", ["2024-01-05", "2024-02-05"], "abgelesen", ["2024-03-05"]),
    ],
    ids=lambda records: next(iter(records[0])),
)
def test_two_fields_that_take_turns_and_mean_the_same_are_one(memory, write, records):
    write("thing", *records)
    assert memory.review.get("thing").folds == {next(iter(records[-1])): next(iter(records[0]))}


@pytest.mark.parametrize(
    "records",
    [
        [{"price": 40, "cost": 30}, {"price": 50}, {"cost": 35}],
        turns("lent_to", [ANA, BO], "borrowed_from", [ANA]),
        turns("debit", [40, 65], "credit", [52, 45]),
        turns("weight_kg", [40, 65], "weight_lb", [90, 88]),
        turns("deposit", [40, 65], "discount", [52, 45]),
        turns("preis", [40, 65], "kosten", [52_000, 48_000]),
        turns("gemessen", ["2024-01-05", "2024-02-05"], "ablauf", ["2039-03-05"]),
        turns("ends", ["2039-01-05", "2039-02-05"], "valid_from", ["2039-03-05"]),
        turns("kunde", [ANA], "helfer", [ANA]) + [{"x": 1}] * 3,
        turns("farbe", ["red", "blue"], "form", ["round", "flat"]),
    ],
    ids=lambda records: next(iter(records[0])),
)
def test_fields_that_only_look_alike_stay_two(memory, write, records):
    write("thing", *records)
    assert memory.review.get("thing").folds == {}


def test_two_columns_of_one_file_stay_two(memory):
    memory.import_file("t.csv", "entry", content=b"name,soll,haben\nA,40,\nB,,45\nC,50,\nD,,52\n")
    assert memory.review.get("entry").folds == {}


def test_two_new_fields_of_a_known_type_are_one_card_unless_kept_apart(memory, write):
    write("project", *turns("price", [40, 50], "cost", [45]))
    [card] = memory.review.pending().items
    assert (card.field, card.folds, card.impact) == ("price", {"cost": "price"}, 3)
    with pytest.raises(NeotomaError) as refusal:
        memory.find("project", ["cost>1"])
    assert memory.review.get(refusal.value.details["suggestion_id"]).id == card.id
    with pytest.raises(NeotomaError, match=r"does not join .fee.+It joins cost"):
        memory.review.approve(card.id, apart=["fee"])
    memory.review.approve(card.id, apart=["cost"])
    assert memory.schemas.show("project").definition.fields["price"].aliases == []
    assert memory.review.get("cost").onto == "price"


def test_a_new_field_joins_a_built_in_one_on_the_evidence_of_its_values(memory, write):
    write("task", *turns("assignee", [ANA, BO, ANA], "zustaendig", [BO, ANA]))
    assert memory.review.get("zustaendig").onto == "assignee"


@pytest.fixture
def fleet(write):
    write("fahrzeug", {"name": "Golf", "kennzeichen": "HH-AB 123", "halter": ANA}, {"name": "Bus", "halter": BO})
    return lambda: write("wagen", {"name": "Golf", "halter": ANA, "kennzeichen": "HH-AB 123", "sitze": 5})


@pytest.mark.parametrize("is_late", [False, True])
def test_two_types_with_the_same_things_end_as_one_whenever_the_second_comes(memory, fleet, settle, is_late):
    if is_late:
        settle()
    fleet()
    assert memory.review.preview("wagen").joined == 1
    settle()
    schema = memory.schemas.show("wagen").definition
    assert (schema.name, set(schema.fields)) == ("fahrzeug", {"name", "kennzeichen", "halter", "sitze"})
    assert (memory.find("fahrzeug").total, memory.get("Golf").fields["sitze"]) == (2, 5)


def test_a_type_that_is_kept_apart_or_left_by_a_rejection_has_its_own_card(memory, fleet):
    fleet()
    receipt = memory.review.approve("fahrzeug", apart=["wagen"])
    assert memory.schemas.show("fahrzeug").definition.aliases == []
    memory.undo(receipt.change_id)
    memory.review.reject("fahrzeug")
    assert [card.title for card in memory.review.pending().items] == ["Add the type wagen"]


@pytest.mark.parametrize(
    ("one", "ours", "other", "theirs", "is_one"),
    [
        ("permis", {"holder": ANA, "numero": "AB-1234", "niveau": "B"}, "brevet", None, True),
        ("car", {"colour": "red"}, "vehicle", {"color": "blue"}, True),
        ("income", {"party": ANA, "ledger": "farm", "vat": 7}, "expense_item", None, False),
        ("book", {"genre": "crime", "shelf": "hall", "lent": ANA}, "film", None, False),
        ("dog", {"name": "Rex", "breed": "pug"}, "checkup", {"name": "Rex", "date": "2024-01-05", "kg": 8}, False),
        ("herb", {"name": "Basil", "notes": "sun"}, "cat", {"name": "Basil", "notes": "shy"}, False),
        ("rent", {"amount": 5, "currency": "EUR", "notes": "a"}, "pocket_money", None, False),
    ],
)
def test_types_are_one_only_on_evidence(memory, write, one, ours, other, theirs, is_one):
    write(one, ours)
    write(other, theirs or ours)
    assert (memory.review.get(one).folds.get(other) == one) == is_one


def test_a_type_joins_a_built_in_one_that_has_its_things(memory, write):
    write("kunde", {"name": ANA, "phone": "+34 600 123 456"})
    write("gift_idea", {"name": BO, "notes": "socks"})
    assert [memory.review.get(name).onto for name in ("kunde", "gift_idea")] == ["contact", None]


@pytest.mark.parametrize(("other", "folds"), [("precipitation", {"precipitation": "rainfall"}), ("windspeed", {})])
def test_embeddings_tell_which_names_mean_the_same_where_the_values_are_too_few(
    memory, write, embedding_model, other, folds
):
    write("thing", *turns("rainfall", [12], other, [15]))
    assert memory.review.get("thing").folds == {}
    memory.settings.update(embeddings=DEFAULT_MODEL)
    assert {frozenset(pair) for pair in memory.review.get("thing").folds.items()} == set(map(frozenset, folds.items()))


def test_a_folded_type_finds_the_card_that_folds_it(memory, write):
    write("vehicle", {"plate": "AB-1234"}, {"plate": "CD-5678"})
    write("car", {"plate": "EF-9012"})
    [card] = memory.review.pending().items
    assert [memory.review.pending(entity_type=name).items for name in ("vehicle", "car")] == [[card], [card]]
