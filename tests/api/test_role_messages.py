import pytest

from neotoma_core import NeotomaError

PICTURE = {"type": "image_url", "image_url": {"url": "tiles.png"}}


@pytest.mark.parametrize(
    ("given", "fields", "preserved"),
    [
        ({"role": "user", "content": "Hi"}, {"speaker": "user", "text": "Hi"}, {}),
        ({"entity_type": "Message", "role": "Human", "text": "Hi"}, {"speaker": "user", "text": "Hi"}, {}),
        (
            {"role": "assistant", "content": [{"type": "text", "text": "One"}, PICTURE, "Two"], "model": "m"},
            {"speaker": "assistant", "text": "One\n\nTwo"},
            {"other_content": [PICTURE], "model": "m"},
        ),
        ({"role": "assistant", "content": None, "tool_calls": [1]}, {"speaker": "assistant"}, {"tool_calls": [1]}),
        ({"role": "user", "speaker": "Ana", "content": "Hi"}, {"speaker": "Ana", "text": "Hi"}, {"role": "user"}),
    ],
)
def test_a_role_and_content_are_a_message(memory, given, fields, preserved):
    message = memory.get(memory.store(given).entities[0].id)
    assert (message.type, message.fields, message.preserved) == ("message", fields, preserved)


def test_another_kind_of_role_makes_no_message(memory):
    memory.store({"entity_type": "contact", "name": "Ana", "role": "user", "content": "Yes"})
    memory.store({"entity_id": "Ana", "role": "assistant", "content": "No"})
    assert memory.get("Ana").fields["role"] == "assistant"
    with pytest.raises(NeotomaError, match="no entity_type"):
        memory.store({"role": "Tiler", "content": "Ana"})


def test_a_message_without_a_time_sorts_by_when_it_was_observed(memory):
    memory.store({"entity_type": "conversation", "title": "Kitchen", "observed_at": "2024-01-01"})
    said = [
        ("fifth", {}),
        ("sixth", {}),
        ("fourth", {"sent_at": "2024-01-02T12:00Z", "observed_at": "2024-01-02T12:00Z"}),
        ("third", {"observed_at": "2024-01-02T11:00Z"}),
        ("second", {"sent_at": "2024-01-02T10:00Z", "observed_at": "2024-01-02T10:00Z"}),
        ("first", {"observed_at": "2024-01-02T09:00Z"}),
    ]
    chat = {"role": "user", "conversation": "Kitchen"}
    ids = [one.id for one in memory.store([chat | {"content": f"Grout {n}"} | at for n, at in said]).entities]
    in_order = [*ids[:1:-1], *ids[:2]]
    memory.correct(in_order[0], "text", "Grout first of all")
    assert [one.id for one in memory.find("message", ["conversation=Kitchen"], sort="sent_at").items] == in_order
    assert [one.id for one in memory.find("message", sort="sent_at").items] == in_order
    assert [one.id for one in memory.find("message", sort="-sent_at", offset=2).items] == in_order[3::-1]
    assert list(dict.fromkeys(one.entity_id for one in memory.timeline(entity_type="message").items)) == in_order
    for question in ("grout", "Show the conversation Kitchen"):
        assert [one.entity_id for one in memory.recall(question).pieces if one.entity_id in ids] == in_order
