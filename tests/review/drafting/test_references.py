import pytest


@pytest.fixture(autouse=True)
def _known(write):
    write("contact", {"name": "Ana Ruiz"}, {"name": "Florence Adeyemi"}, {"name": "Jon Berg"}, {"name": "Jon Moreau"})
    write("contact", {"name": "Katarzyna Nowak", "nickname": "Kasia"})
    write("company", {"name": "Nordlys Marine Services Ltd"})


@pytest.mark.parametrize(
    ("key", "values", "targets"),
    [
        ("kunde", ["Ana Ruiz"], ["contact"]),
        ("kunde", ["Ana", "Kasia"], ["contact"]),
        ("checked_by", ["Dr Nowak"], ["contact"]),
        ("crew", [["Ana Ruiz", "Jon Berg"]], ["contact"]),
        ("built_by", ["Nordlys Marine"], ["company"]),
        ("kunde", ["Ana Ruiz", "Someone Else"], ["company", "contact"]),
        ("city", ["Florence"], None),
        ("city", ["Florence", "Lyon", "Porto"], None),
        ("kunde", ["Ana Ruiz", "One", "Two", "Three"], None),
    ],
)
def test_a_field_whose_values_name_entities_is_a_ref(memory, write, key, values, targets):
    write("project", *({key: value} for value in values))
    field = memory.review.get(key).definition
    assert (field.targets if field.type == "ref" else None) == targets


def test_a_name_of_the_entity_itself_is_no_ref(memory, write):
    write("contact", {"name": "Ana Ruiz", "given": "Ana"}, {"name": "Florence Adeyemi", "given": "Florence"})
    assert [memory.review.get(key).field_type for key in ("given", "nickname")] == ["text", "text"]


def test_short_names_are_linked_as_previewed_and_start_nobody(memory, write):
    write("boat", *({"name": f"Of {who}", "owner": who} for who in ("Ana", "Kasia", "Jon")))
    before, preview = memory.digest(), memory.review.preview("boat")
    assert (preview.created, [one.value for one in preview.failures]) == (0, ["Jon"])
    receipt = memory.review.approve("boat")
    assert memory.get("Of Kasia").fields["owner"] == memory.get("Katarzyna Nowak").id
    assert (memory.get("Of Jon").preserved, memory.find("contact").total) == ({"owner": "Jon"}, 5)
    memory.undo(receipt.change_id)
    assert memory.digest() == before


@pytest.mark.parametrize("place", [0, -1])
def test_a_ref_leads_to_a_type_without_a_schema_in_either_order(memory, write, settle, place):
    write("hive", {"name": "Linden", "frames": 10}, {"name": "Clover", "frames": 8})
    write("inspection", {"colony": "Linden"})
    settle(place)
    [inspection] = memory.find("inspection").items
    assert (inspection.fields["colony"], memory.find("hive").total) == (memory.get("Linden").id, 2)


def test_a_card_becomes_a_ref_once_its_values_name_someone(memory, write):
    write("project", {"architect": "Ines Duarte"})
    assert memory.review.get("architect").field_type == "text"
    write("contact", {"name": "Ines Duarte"})
    assert memory.review.get("architect").field_type == "ref"


def test_a_text_field_is_offered_as_a_ref_only_if_its_entities_came_later(memory, write, settle):
    write("project", {"architect": "Ines", "built_by": "Ines", "payer": "Ana Ruiz"})
    memory.review.approve({"built_by": {}, "architect": {}, "payer": {"field_type": "text"}})
    write("contact", {"name": "Ines Duarte"})
    assert [card.field for card in memory.review.pending(kind="retype").items] == ["built_by"]
    settle()
    assert memory.find("project").items[0].fields["built_by"] == memory.get("Ines Duarte").id
